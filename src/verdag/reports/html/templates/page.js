"use strict";
const theme = new URLSearchParams(location.search).get("theme");
if (theme) document.documentElement.dataset.theme = theme;

const SMALLEST_READABLE = 0.62;

function centreOn(canvas, node) {
  if (!node) return;
  const inner = node.getBoundingClientRect();
  const outer = canvas.getBoundingClientRect();
  canvas.scrollBy(
    inner.x + inner.width / 2 - outer.x - outer.width / 2,
    inner.y + inner.height / 2 - outer.y - outer.height / 2,
  );
}

for (const figure of document.querySelectorAll(".graph")) {
  const canvas = figure.querySelector(".canvas");
  const svg = figure.querySelector("svg");
  const { width, height } = svg.viewBox.baseVal;
  const fitting = () => Math.min(1, (canvas.clientWidth - 4) / width, (innerHeight * 0.68 - 46) / height);
  let scale;
  const zoom = (to) => svg.setAttribute("width", width * (scale = to));
  zoom(Math.max(fitting(), Math.min(0.85, (canvas.clientWidth - 24) / width), SMALLEST_READABLE));
  centreOn(canvas, svg.querySelector(".centre"));
  figure.querySelector(".zoom").onclick = ({ target }) => {
    zoom({ in: scale * 1.25, out: scale / 1.25, fit: fitting() }[target.dataset.zoom] ?? scale);
  };
  canvas.onpointermove = (event) => {
    if (event.buttons && event.pointerType === "mouse") canvas.scrollBy(-event.movementX, -event.movementY);
  };
}

// A sentence whose `quoted` parts are code.
function prose(text) {
  const element = (part, at) => Object.assign(document.createElement(at % 2 ? "code" : "span"), { textContent: part });
  return text.split("`").map(element);
}

// A proof: each finding's scenario is coloured on the graph of its DAG.
for (const proof of document.querySelectorAll(".proof")) {
  const { states, scenes } = JSON.parse(proof.querySelector("script").textContent);
  const nodes = [...proof.querySelectorAll(".node")];
  const show = (cause) => {
    const option = cause.querySelector("select").selectedOptions[0];
    const scene = scenes[option.value];
    nodes.forEach((node, at) => {
      node.dataset.state = states[scene.states[at]];
      node.classList.toggle("marked", node.dataset.task === option.dataset.task);
      node.querySelector("title").textContent = `${node.dataset.task}: ${node.dataset.state}`;
    });
    if (cause.dataset.scene !== option.value) {
      cause.querySelector(".story").replaceChildren(...prose(scene.story));
      cause.querySelector(".command").textContent = scene.command;
    }
    cause.dataset.scene = option.value;
    for (const other of proof.querySelectorAll(".cause")) other.classList.toggle("shown", other === cause);
    centreOn(proof.querySelector(".canvas"), proof.querySelector(".marked"));
  };
  const causes = proof.querySelectorAll(".cause");
  for (const cause of causes) {
    cause.onchange = cause.onclick = () => show(cause);
  }
  if (causes.length) show(causes[0]);
}
