// Where a word was seen, drawn over the photo from a grid of ones and zeros.

import { $, fill, svg } from "./dom.js";

/** Outline the ones, and shade the rest. */
export function drawOutline(grid, caption) {
  fill($("region-name"), grid && caption);
  if (!grid) return fill($("regions"));
  const [rows, columns] = [grid.length, grid[0].length];
  const frame = `M0 0H${columns}V${rows}H0Z`;
  const shape = outline(grid);
  $("regions").setAttribute("viewBox", `0 0 ${columns} ${rows}`);
  fill(
    $("regions"),
    svg("path", { class: "shade", d: frame + shape }),
    svg("path", { class: "halo", d: shape }),
    svg("path", { class: "chosen", d: shape }),
  );
}

/** A path round the ones, with its corners rounded except along the photo's edge. */
function outline(grid) {
  const inside = (x, y) => grid[y]?.[x] === 1;
  const edges = [];
  grid.forEach((row, y) =>
    row.forEach((_, x) => {
      if (!inside(x, y)) return;
      if (!inside(x, y - 1)) edges.push([x, y, x + 1, y]);
      if (!inside(x + 1, y)) edges.push([x + 1, y, x + 1, y + 1]);
      if (!inside(x, y + 1)) edges.push([x + 1, y + 1, x, y + 1]);
      if (!inside(x - 1, y)) edges.push([x, y + 1, x, y]);
    }),
  );
  const onEdge = (x, y) => x % grid[0].length === 0 || y % grid.length === 0;
  const middle = ([x1, y1, x2, y2]) => `${(x1 + x2) / 2} ${(y1 + y2) / 2}`;
  let path = "";
  while (edges.length) {
    const loop = [edges.pop()];
    for (let at; (at = edges.findIndex(([x, y]) => x === loop.at(-1)[2] && y === loop.at(-1)[3])) >= 0; ) {
      loop.push(...edges.splice(at, 1));
    }
    const corners = loop.map((edge) => `${onEdge(edge[0], edge[1]) ? "L" : "Q"}${edge[0]} ${edge[1]} ${middle(edge)}`);
    path += `M${middle(loop.at(-1))}${corners.join("")}Z`;
  }
  return path;
}
