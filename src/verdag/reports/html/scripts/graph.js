// A DAG's graph, with what its reader has folded and searched for.

const FOLDED_FROM = 50; // tasks, from which groups begin folded
const ZOOM_STEP = 1.25;

function svgElement(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

class Graph {
  constructor(figure) {
    this.figure = figure;
    this.viewport = new Viewport(figure.querySelector(".canvas"));
    this.input = figure.querySelector("input");
    this.found = null; // the id of the match that the search is at
    this.read();
    this.folded = new Set(this.tasks.length >= FOLDED_FROM ? this.groups.map((group) => group.id) : []);
    this.unfoldTo(this.centreTask);
    this.draw();
    this.listen();
  }

  // Takes in the nodes and the layout that the server wrote.
  read() {
    const { boxes, edges, mostTellingFirst } = JSON.parse(this.figure.querySelector("script").textContent);
    const all = (kind) => [...this.figure.querySelectorAll(`[data-${kind}]`)];
    const byId = (kind) => new Map(all(kind).map((element) => [element.dataset[kind], element]));
    const elements = { task: byId("task"), group: byId("group") };
    for (const box of boxes) {
      Object.assign(box, { part: 0, column: 0, row: 0, ...box, members: [], parent: boxes[box.parent] });
      box.parent?.members.push(box);
      box.element = elements[box.kind]?.get(box.id);
      box.labelWidth = Number(box.element?.querySelector("rect").getAttribute("width") ?? 0);
    }
    Object.assign(this, { boxes, mostTellingFirst, edges: edges.map((edge) => edge.map((at) => boxes[at])) });
    this.tasks = boxes.filter((box) => box.kind === "task");
    this.groups = boxes.filter((box) => box.kind === "group" && box.parent);
  }

  listen() {
    const { figure, viewport, input } = this;
    input.oninput = () => this.search(0);
    input.onkeydown = (event) => event.key === "Enter" && this.search(event.shiftKey ? -1 : 1);
    figure.onclick = ({ target }) => {
      const { zoom, fold, group } = target.closest("button, .group")?.dataset ?? {};
      const { scale } = viewport;
      if (zoom) viewport.zoom({ in: scale * ZOOM_STEP, out: scale / ZOOM_STEP, fit: viewport.fitting() }[zoom]);
      if (fold) this.foldAll(fold === "all");
      if (group) this.toggle(group);
    };
    figure.onkeydown = (event) => {
      if (!event.target.dataset.group || !["Enter", " "].includes(event.key)) return;
      event.preventDefault();
      this.toggle(event.target.dataset.group);
    };
    // The tab's width settles only after it has loaded. Once the reader has taken over, the view is theirs.
    let width;
    const resizing = new ResizeObserver(() => width !== (width = figure.offsetWidth) && this.showCentre());
    resizing.observe(figure);
    for (const type of ["pointerdown", "wheel", "keydown", "input"]) {
      figure.addEventListener(type, () => resizing.disconnect(), { passive: true });
    }
  }

  get centreTask() {
    return this.tasks.find((task) => task.element.classList.contains("centre"));
  }

  get matches() {
    const wanted = this.input.value.trim().toLowerCase();
    return wanted ? this.tasks.filter((task) => task.id.toLowerCase().includes(wanted)) : [];
  }

  showCentre() {
    const { viewport, centreTask } = this;
    this.draw();
    viewport.zoom(Math.max(viewport.fitting(), SMALLEST_READABLE));
    const shown = centreTask ?? this.tasks.reduce((a, b) => (b.shownAs.x < a.shownAs.x ? b : a), this.tasks[0]);
    if (shown) viewport.centreOn(shown.shownAs.element);
  }

  // After the states or the centre have changed.
  revealCentre() {
    this.unfoldTo(this.centreTask);
    this.draw();
    if (this.centreTask) this.viewport.centreOn(this.centreTask.element);
  }

  unfoldTo(task) {
    for (const box of outwards(task?.parent)) this.folded.delete(box.id);
  }

  toggle(id) {
    const group = this.groups.find((each) => each.id === id);
    this.unfoldTo(this.tasks.find((task) => task.id === this.found));
    this.found = null;
    this.folded[group.folded ? "delete" : "add"](id);
    this.viewport.holding(group.element, () => this.draw());
  }

  foldAll(folded) {
    this.folded = new Set(folded ? this.groups.map((group) => group.id) : []);
    this.found = null;
    this.showCentre();
  }

  // Goes to the first match, or by `step` to another.
  search(step) {
    const { matches, viewport } = this;
    const at = step ? matches.findIndex((task) => task.id === this.found) + step : 0;
    const task = matches.at(at % matches.length);
    this.found = task?.id;
    this.draw();
    if (!task) return;
    viewport.zoom(Math.max(viewport.scale, SMALLEST_READABLE));
    viewport.centreOn(task.element);
  }

  draw() {
    // The groups around the search's match are open only while it is there.
    const opened = outwards(this.tasks.find((task) => task.id === this.found));
    for (const group of this.groups) group.folded = this.folded.has(group.id) && !opened.includes(group);
    this.arrange();
    this.drawLines();
    this.drawMatches();
    for (const box of [...this.tasks, ...this.groups]) {
      box.element.setAttribute("display", box.shownAs === box ? "inline" : "none");
      box.element.setAttribute("transform", `translate(${box.x} ${box.y})`);
      if (box.kind === "task") box.element.querySelector("rect").style.width = `${box.width}px`;
    }
    for (const group of this.groups) this.drawGroup(group);
  }

  // A graph is wrapped into lines only if that lets all of it be read at once.
  arrange() {
    const { viewport, boxes } = this;
    viewport.resize(viewport.size); // a newer page has no size, and measuring it so would lose the scroll
    const fits = (widest) => (place(boxes, widest), viewport.fitting(boxes[0]) >= SMALLEST_READABLE);
    if (!fits(Infinity) && !fits(viewport.room.width / SMALLEST_READABLE)) place(boxes, Infinity);
    viewport.resize(boxes[0]);
  }

  drawLines() {
    const open = this.boxes.filter((box) => box.parent && box.members.length && box.shownAs === box && !box.folded);
    const lines = document.createDocumentFragment();
    for (const { kind, x, y, width, height } of open) {
      lines.append(svgElement("rect", { class: `frame of-${kind}`, x, y, width, height, rx: 10 }));
    }
    const steps = open.filter((box) => box.kind === "chain").flatMap(chainPaths);
    for (const d of new Set([...this.edges.map(edgePath), ...steps])) {
      if (d) lines.append(svgElement("path", { class: "edge", d }));
    }
    this.figure.querySelector(".lines").replaceChildren(lines);
  }

  drawMatches() {
    const { matches } = this;
    const searching = Boolean(this.input.value.trim());
    const matching = new Set(matches.flatMap(outwards));
    for (const box of [...this.tasks, ...this.groups]) {
      box.element.classList.toggle("match", matching.has(box));
      box.element.classList.toggle("found", box.id === this.found);
    }
    const at = matches.findIndex((task) => task.id === this.found) + 1;
    const count = at ? `${at} of ${matches.length}` : `${matches.length || "None"} found`;
    this.figure.querySelector("output").textContent = searching ? count : "";
    this.figure.classList.toggle("searching", searching);
  }

  // A folded group stands for its tasks.
  drawGroup(group) {
    const within = (box) => (box.kind === "task" ? [box.element] : box.members.flatMap(within));
    const nodes = within(group);
    const states = new Set(nodes.map((node) => node.dataset.state));
    group.element.dataset.state = this.mostTellingFirst.find((state) => states.has(state));
    group.element.classList.toggle("marked", nodes.some((node) => node.classList.contains("marked")));
    group.element.setAttribute("aria-expanded", !group.folded);
  }
}
