// The bar that corrects all the selected photos at once.

import { correct } from "./corrections.js";
import { $, el, fill, icon, number, onSubmit } from "./dom.js";
import { grid } from "./grid.js";
import { onPhotos, photo } from "./photos.js";

const SHOWN = 12;

function draw() {
  const size = grid.selected.size;
  if (size && $("selection").hidden) $("selection-word").value = grid.word?.word ?? "";
  if (!size && $("selection").contains(document.activeElement)) grid.moveTo(grid.cursor);
  $("selection").hidden = !size;
  $("select-all").hidden = size === grid.ids.length;
  fill($("selected"), `${number(size)} selected`);
  fill($("shared"), shared().map(chip));
}

/** The commonest keywords of the selection, each with the photos that have it. None unless all are fetched. */
function shared() {
  const words = new Map();
  for (const id of grid.selected) {
    if (!photo(id)) return [];
    for (const { name, word } of photo(id).keywords) {
      if (!words.has(name)) words.set(name, { name, word, ids: new Set() });
      words.get(name).ids.add(id);
    }
  }
  return [...words.values()].sort((one, other) => other.ids.size - one.ids.size).slice(0, SHOWN);
}

function chip({ name, word, ids }) {
  const button = (kind, verb, action) => {
    const label = `${verb} ${word} in the ${number(ids.size)} selected that ${ids.size === 1 ? "has" : "have"} it`;
    const onclick = () => correct(action, word, [...ids]);
    return el("button", { class: kind, title: label, "aria-label": label, "data-key": kind + name, onclick }, icon(kind));
  };
  const buttons = el("span", { class: "verdict" }, button("yes", "Confirm", "add"), button("no", "Reject", "remove"));
  return el("span", { class: "chip" }, el("bdi", {}, word), el("span", { class: "faint" }, number(ids.size)), buttons);
}

/** Ask for a word to give the selection, or else the photo at the cursor. */
export function askForWord() {
  grid.select(grid.targets);
  $("selection-word").focus();
  $("selection-word").select();
}

grid.addEventListener("select", draw);
onPhotos(draw);
$("unselect").onclick = () => grid.select([]);
$("select-all").onclick = () => {
  grid.select(grid.ids);
  $("unselect").focus();
};
onSubmit($("selection-form"), async (action = "add") => {
  if (await correct(action, $("selection-word").value.trim(), grid.targets)) grid.moveTo(grid.cursor);
});
