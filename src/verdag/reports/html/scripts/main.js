// Puts the parts to work.

// The task that was clicked last. `:target` would forget a row that has moved.
function showSelection() {
  for (const element of document.querySelectorAll("tr[id], .node")) {
    const anchor = element.id || `task-${element.dataset.task}`;
    element.classList.toggle("selected", `#${encodeURI(anchor)}` === location.hash);
  }
}

followTheme(); // before anything is painted
addEventListener("hashchange", showSelection);
addEventListener("DOMContentLoaded", () => {
  writeTimes(document);
  enableCopying();
  openLinksInUi();
  showSelection();
  if (document.querySelector(".dag-list")) return enableDagList(); // it draws each graph when that is needed
  const graphs = [...document.querySelectorAll(".graph")].map((figure) => new Graph(figure));
  document.querySelectorAll(".proof").forEach((proof, at) => enableScenes(proof, graphs[at]));
  const served = document.querySelector("main[data-fingerprint]");
  const redraw = () => {
    graphs[0].read();
    graphs[0].draw();
    showSelection();
  };
  if (served) new Follower(served, redraw).run();
});
