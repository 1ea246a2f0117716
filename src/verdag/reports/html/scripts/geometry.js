// Turns the columns and rows of `layout.py` into pixels, for the groups that are folded now.

const HEIGHT = 40;
const ROW = HEIGHT + 14;
const BETWEEN_COLUMNS = 40;
const BETWEEN_CELLS = 22;
const PADDING = 12;
const GUTTER = 26; // around a line of columns, for the edges that lead to the next line

const outwards = (box) => (box ? [box, ...outwards(box.parent)] : []);
const middleOf = (box) => box.y + box.height / 2;
const largest = (items, size) => items.reduce((most, item) => Math.max(most, size(item)), -Infinity);
const sortedGroups = (items, key) => [...Map.groupBy(items, key)].sort(([a], [b]) => a - b).map(([, own]) => own);

// Gives each box its `x`, `y`, `width` and `height`. A box has `members`, a `parent`, and the `labelWidth` of its node.
// Columns that would pass `widest` go on in a new line, as words do.
function place(boxes, widest) {
  for (const box of boxes.toReversed()) measure(box, widest);
  for (const box of boxes) {
    const { parent } = box;
    box.x = (parent?.x ?? 0) + (box.dx ?? 0);
    box.y = (parent?.y ?? 0) + (box.dy ?? 0);
    box.shownAs = parent && (parent.folded || parent.shownAs !== parent) ? parent.shownAs : box;
  }
}

function measure(box, widest) {
  if (box.kind === "bend") Object.assign(box, { width: 0, height: 0 });
  else if (box.kind === "task" || box.folded) Object.assign(box, { width: box.labelWidth, height: HEIGHT });
  else if (box.kind === "group") measureGroup(box, widest - outwards(box.parent).length * 2 * (PADDING + GUTTER));
  else measureBlock(box);
}

function measureBlock(block) {
  const width = largest(block.members, (cell) => cell.width);
  for (const cell of block.members) {
    Object.assign(cell, { width, dx: PADDING + cell.column * (width + BETWEEN_CELLS), dy: PADDING + cell.row * ROW });
  }
  enclose(block);
}

function measureGroup(group, widest) {
  let top = group.parent ? HEIGHT + 2 : PADDING;
  for (const part of sortedGroups(group.members, (box) => box.part)) {
    spreadColumns(part, widest);
    for (const line of sortedGroups(part, (box) => box.line)) {
      if (line[0].line) top += GUTTER / 2;
      for (const box of line) box.lineTop = top;
      spreadRows(line, top);
      top = largest(line, (box) => box.dy + box.height) + ROW - HEIGHT;
    }
  }
  enclose(group);
  if (group.members.some((box) => box.line)) group.width += GUTTER - PADDING;
}

function enclose(box) {
  box.width = Math.max(largest(box.members, (each) => each.dx + each.width) + PADDING, box.labelWidth ?? 0);
  box.height = Math.max(largest(box.members, (each) => each.dy + each.height) + PADDING, 0);
}

function spreadColumns(part, widest) {
  let [line, left] = [0, PADDING];
  sortedGroups(part, (box) => box.column).forEach((column, at) => {
    const width = largest(column, (box) => box.width);
    if (at && left + width + GUTTER > widest) [line, left] = [line + 1, PADDING + GUTTER];
    column.toSorted((a, b) => a.row - b.row).forEach((box, lane) => {
      const slack = (width - box.width) / 2;
      Object.assign(box, { line, lane, slack, dx: left + slack });
    });
    left += width + BETWEEN_COLUMNS;
  });
}

// The layout takes all boxes to be of one height, so a row moves down as far as the taller ones above it need.
function spreadRows(part, top) {
  const bottoms = new Map();
  let pushed = 0;
  for (const row of sortedGroups(part, (box) => box.row)) {
    const wanted = row[0].row * ROW + pushed;
    const needed = largest(row, (box) => (bottoms.get(box.column) ?? -Infinity) + gapAround(box) + box.height / 2);
    const middle = Math.max(wanted, needed);
    pushed += middle - wanted;
    for (const box of row) {
      box.dy = middle - box.height / 2;
      bottoms.set(box.column, box.dy + box.height + gapAround(box));
    }
  }
  const shift = top + largest(part, (box) => -box.dy);
  for (const box of part) box.dy += shift;
}

const gapAround = (box) => (box.kind === "bend" ? 2 : (ROW - HEIGHT) / 2);

// The SVG path through an edge's boxes, or null if a folded group hides all of it.
function edgePath(boxes) {
  const stops = [...new Set(boxes.map((box) => box.shownAs))];
  if (stops.length < 2) return null;
  let path = `M${stops[0].x + stops[0].width} ${middleOf(stops[0])}`;
  stops.slice(1).forEach((to, at) => {
    // It only bends between two columns of the group that holds both ends, where nothing is in its way.
    const [up, down] = [outwards(stops[at]), outwards(to)];
    const [left, right] = [up.findLast((box) => !down.includes(box)), down.findLast((box) => !up.includes(box))];
    const [x1, y1] = [left.x + left.width + left.slack, middleOf(stops[at])];
    const [x2, y2] = [right.x - right.slack, middleOf(to)];
    if (right.line > left.line) {
      const away = GUTTER - 6 - 4 * (left.lane % 4); // so that edges from different boxes stay apart
      const gutter = right.parent.y + right.lineTop - GUTTER + away;
      path += `H${x1 + away}V${gutter}H${x2 - GUTTER - PADDING + away}V${y2}H${to.x}`;
    } else if (x2 <= x1) {
      // Back into a group that an earlier task has left.
      const below = largest([left, right], (box) => box.y + box.height) + PADDING / 2;
      path += `H${x1 + PADDING / 2}V${below}H${x2 - PADDING / 2}V${y2}H${to.x}`;
    } else {
      path += `H${x1}C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}${to.x > x2 ? `H${to.x}` : ""}`;
    }
  });
  return path;
}

// The paths from each task of a chain to the next.
function chainPaths({ members }) {
  return members.slice(1).map((to, at) => {
    const from = members[at];
    if (from.y !== to.y) return `M${from.x + from.width / 2} ${from.y + HEIGHT}V${to.y}`;
    const [x1, x2] = from.x < to.x ? [from.x + from.width, to.x] : [from.x, to.x + to.width];
    return `M${x1} ${from.y + HEIGHT / 2}H${x2}`;
  });
}
