// The list of a server's DAGs: a row's proof is put into the page when the row is opened.

function fillRow(row) {
  const template = row.querySelector(":scope > template");
  if (!row.open || !template) return;
  template.replaceWith(template.content);
  writeTimes(row);
  const proof = row.querySelector(".proof");
  if (proof) enableScenes(proof, new Graph(proof.querySelector(".graph")));
}

function openNamedRow() {
  const row = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (row?.matches(".dag")) row.open = true;
}

function enableDagList() {
  const rows = [...document.querySelectorAll(".dag")];
  for (const row of rows) row.ontoggle = () => fillRow(row);
  rows.forEach(fillRow);
  document.querySelector(".dag-filter").oninput = ({ target }) => {
    const wanted = target.value.trim().toLowerCase();
    for (const row of rows) row.hidden = !row.dataset.name.toLowerCase().includes(wanted);
  };
  addEventListener("hashchange", openNamedRow);
  openNamedRow();
}
