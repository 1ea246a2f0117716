// The window onto a graph: its zoom, and where it is scrolled to.

const SMALLEST_READABLE = 0.92; // labels of 11 px
const LARGEST_SCALE = 3;
const DRAG_FROM = 4; // pixels

const centreOf = ({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 });

class Viewport {
  constructor(canvas) {
    this.canvas = canvas;
    this.svg = canvas.querySelector("svg");
    this.scale = 1;
    this.size = { width: 0, height: 0 };
    this.enableDragging();
    canvas.addEventListener("wheel", (event) => this.zoomByWheel(event), { passive: false });
  }

  resize({ width, height }) {
    this.size = { width, height };
    this.svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    this.svg.setAttribute("width", width * this.scale);
  }

  get room() {
    return { width: this.canvas.offsetWidth - 2, height: parseFloat(getComputedStyle(this.canvas).maxHeight) - 2 };
  }

  // The scale at which all of it shows.
  fitting({ width, height } = this.size) {
    return Math.min(1, this.room.width / width, this.room.height / height);
  }

  // What is at `point` on the screen stays there. By default that is the centre.
  zoom(scale, point = null) {
    const anchor = () => point ?? this.centre;
    const [before, from] = [this.svg.getBoundingClientRect(), anchor()];
    const spot = { x: (from.x - before.x) / this.scale, y: (from.y - before.y) / this.scale };
    this.scale = Math.min(Math.max(scale, this.fitting() / 2, 0.001), LARGEST_SCALE);
    this.resize(this.size);
    const [after, to] = [this.svg.getBoundingClientRect(), anchor()];
    this.canvas.scrollBy(after.x + spot.x * this.scale - to.x, after.y + spot.y * this.scale - to.y);
  }

  zoomByWheel(event) {
    if (!event.ctrlKey) return; // which is also set by a pinch
    event.preventDefault();
    this.zoom(this.scale * Math.exp(-event.deltaY / 300), { x: event.clientX, y: event.clientY });
  }

  get centre() {
    const { x, y } = this.canvas.getBoundingClientRect();
    return centreOf({ x, y, width: this.canvas.clientWidth, height: this.canvas.clientHeight });
  }

  centreOn(element) {
    const [from, to] = [centreOf(element.getBoundingClientRect()), this.centre];
    this.canvas.scrollBy(from.x - to.x, from.y - to.y);
  }

  // The element stays where it is on the screen, as far as the canvas can scroll.
  holding(element, change) {
    const before = element.getBoundingClientRect();
    change();
    const after = element.getBoundingClientRect();
    this.canvas.scrollBy(after.x - before.x, after.y - before.y);
  }

  enableDragging() {
    const { canvas } = this;
    let grip = null;
    let dragged = false;
    canvas.ondragstart = (event) => event.preventDefault(); // or the browser would drag a task as a link
    canvas.onpointerdown = ({ pointerType, button, clientX, clientY, target, offsetX, offsetY }) => {
      const onScrollbar = target === canvas && (offsetX >= canvas.clientWidth || offsetY >= canvas.clientHeight);
      const grips = pointerType === "mouse" && button === 0 && !onScrollbar;
      grip = grips && { x: clientX, y: clientY, left: canvas.scrollLeft, top: canvas.scrollTop };
      dragged = false;
    };
    canvas.onpointermove = (event) => {
      if (!grip || !event.buttons) return;
      const [dx, dy] = [event.clientX - grip.x, event.clientY - grip.y];
      dragged ||= Math.hypot(dx, dy) > DRAG_FROM;
      if (!dragged) return;
      // From here on the pointer belongs to the canvas, so letting go is no click on what lies under it.
      canvas.setPointerCapture(event.pointerId);
      canvas.scrollTo(grip.left - dx, grip.top - dy);
    };
    canvas.onpointerup = () => (grip = null);
  }
}
