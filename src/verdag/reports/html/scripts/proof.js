// A proof: each finding's scenario is coloured on the graph of its DAG.

// A sentence whose `quoted` parts are code.
function prose(text) {
  const element = (part, at) => Object.assign(document.createElement(at % 2 ? "code" : "span"), { textContent: part });
  return text.split("`").map(element);
}

function enableScenes(proof, graph) {
  const { states, scenes } = JSON.parse(proof.querySelector(".scenes").textContent);
  const nodes = [...proof.querySelectorAll(".node")];
  const causes = proof.querySelectorAll(".cause");
  // Two tasks matter: the one that the headline blames, and the one that the scenario is about.
  const show = (cause, centre) => {
    const option = cause.querySelector("select").selectedOptions[0];
    const scene = scenes[option.value];
    nodes.forEach((node, at) => {
      const { task } = node.dataset;
      node.dataset.state = states[scene.states[at]];
      node.classList.toggle("marked", task === option.dataset.task || task === cause.dataset.blames);
      node.classList.toggle("centre", task === centre);
      node.querySelector("title").textContent = `${task}: ${node.dataset.state}`;
    });
    for (const other of causes) other.classList.toggle("shown", other === cause);
    graph.revealCentre();
  };
  for (const cause of causes) {
    cause.onclick = ({ target }) => {
      if (target.closest("h2") || !cause.classList.contains("shown")) show(cause, cause.dataset.blames);
    };
    cause.onchange = ({ target }) => {
      cause.querySelector(".story").replaceChildren(...prose(scenes[target.value].story));
      cause.querySelector(".command")?.replaceChildren(scenes[target.value].command);
      show(cause, target.selectedOptions[0].dataset.task);
    };
  }
  if (causes.length) show(causes[0], causes[0].dataset.blames);
}
