// Makes an element like a newer one by changing only what differs. What stays keeps its scroll, focus and selection.

// What the reader has opened, and where the graph has put its nodes.
const KEPT_ATTRIBUTES = ["open", "transform", "display"];

function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  if (old.isEqualNode(fresh)) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (KEPT_ATTRIBUTES.includes(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  morphChildren(old, fresh);
}

// Children are matched by their `data-key`, and otherwise by their order among those of one tag.
function morphChildren(old, fresh) {
  const keyOf = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;
  const unused = Map.groupBy([...old.childNodes].reverse(), keyOf);
  const pairs = [...fresh.childNodes].map((node) => [unused.get(keyOf(node))?.pop(), node]);
  for (const node of [...unused.values()].flat()) node.remove();
  let next = old.firstChild;
  for (const [kept, node] of pairs) {
    if (kept) morph(kept, node);
    // An element loses its state when it is moved, so text that is in its way makes room.
    while (kept?.nodeType === Node.ELEMENT_NODE && next !== kept && next.nodeType !== Node.ELEMENT_NODE) {
      next = next.nextSibling;
      next.previousSibling.remove();
    }
    if (kept === next) next = next.nextSibling;
    else old.insertBefore(kept ?? node, next);
  }
}
