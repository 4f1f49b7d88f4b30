// A photo's regions, drawn over it from their layout: a grid of region numbers.

import { $, fill, svg } from "./dom.js";

/** Outline one region, and shade the rest. Region 0 is the whole photo. */
export function drawRegions(layout, chosen) {
  const drawn = chosen === 0 || Boolean(layout?.flat().includes(chosen));
  fill($("region-name"), drawn && (chosen ? `Region ${chosen}` : "The whole photo"));
  if (!drawn) return fill($("regions"));
  const [rows, columns] = [layout.length, layout[0].length];
  const frame = `M0 0H${columns}V${rows}H0Z`;
  const shape = chosen ? outline(layout, chosen) : frame;
  $("regions").setAttribute("viewBox", `0 0 ${columns} ${rows}`);
  fill(
    $("regions"),
    svg("path", { class: "shade", d: frame + shape }),
    svg("path", { class: "halo", d: shape }),
    svg("path", { class: "chosen", d: shape }),
  );
}

/** A path round a region's cells, with its corners rounded except along the photo's edge. */
function outline(layout, region) {
  const inside = (x, y) => layout[y]?.[x] === region;
  const edges = [];
  layout.forEach((row, y) =>
    row.forEach((_, x) => {
      if (!inside(x, y)) return;
      if (!inside(x, y - 1)) edges.push([x, y, x + 1, y]);
      if (!inside(x + 1, y)) edges.push([x + 1, y, x + 1, y + 1]);
      if (!inside(x, y + 1)) edges.push([x + 1, y + 1, x, y + 1]);
      if (!inside(x - 1, y)) edges.push([x, y + 1, x, y]);
    }),
  );
  const onEdge = (x, y) => x % layout[0].length === 0 || y % layout.length === 0;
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
