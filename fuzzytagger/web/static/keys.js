// The keyboard.

import { correct, undo } from "./corrections.js";
import { $ } from "./dom.js";
import { grid } from "./grid.js";
import { photo, standing } from "./photos.js";
import { go, route } from "./route.js";
import { askForWord } from "./selection.js";
import { retrain } from "./teach.js";
import { viewer } from "./viewer.js";

const MOVES = {
  ArrowLeft: { photos: -1 },
  ArrowRight: { photos: 1 },
  ArrowUp: { rows: -1 },
  ArrowDown: { rows: 1 },
  PageUp: { screens: -1 },
  PageDown: { screens: 1 },
  Home: { photos: -Infinity },
  End: { photos: Infinity },
};

function judge(action, word, ids) {
  const only = ids.length === 1 && photo(ids[0]);
  if (word && ids.length) correct(action, only ? standing(only, word).word : word.word, ids);
}

/** In the grid, an answer moves on to the next photo. */
function answer(action) {
  if (!grid.word) return askForWord();
  if (!grid.focused && !grid.selected.size) return grid.moveTo(grid.cursor); // show first which photo is meant
  judge(action, grid.word, grid.targets);
  if (grid.selected.size) grid.select([]);
  else grid.step({ photos: 1 });
}

function search(box) {
  if (viewer.open) go({ ...route(), photo: null }, { replace: true });
  $(box).focus();
  $(box).select();
}

const anywhere = {
  u: undo,
  "mod+z": undo,
  "/": () => search("query"),
  d: () => search("like"),
  t: () => go({ teach: (viewer.open ? viewer.word : grid.word)?.word ?? "" }),
  "?": () => $("keys").showModal(),
};

const inViewer = {
  ArrowLeft: () => viewer.step(-1),
  ArrowRight: () => viewer.step(1),
  ArrowUp: () => viewer.stepWord(-1),
  ArrowDown: () => viewer.stepWord(1),
  Escape: () => viewer.close(),
  y: () => judge("add", viewer.word, [viewer.id]),
  n: () => judge("remove", viewer.word, [viewer.id]),
  a: () => $("add-word").focus(),
  m: () => go({ similar: viewer.id }),
  r: () => viewer.toggleRegions(),
};

const inGrid = {
  Escape: () => grid.select([]),
  "mod+a": () => grid.select(grid.ids),
  y: () => answer("add"),
  n: () => answer("remove"),
  a: askForWord,
  m: () => grid.current && go({ similar: grid.current }),
  r: retrain,
};

function actionFor(event) {
  const key = (event.ctrlKey || event.metaKey ? "mod+" : "") + (event.key.length === 1 ? event.key.toLowerCase() : event.key);
  if (event.target.matches("input")) {
    const leaves = key === "Escape" || (key === "ArrowDown" && event.target.id === "like");
    return leaves && (() => (viewer.open ? $("viewer").focus() : grid.moveTo(grid.cursor)));
  }
  if (event.repeat && !(key in MOVES)) return null; // a key held down must not run through the photos
  if (viewer.open) return inViewer[key] ?? anywhere[key];
  if (key in MOVES && grid.ids.length) {
    const entering = !grid.focused && key.startsWith("Arrow");
    return () => (entering ? grid.moveTo(grid.cursor) : grid.step(MOVES[key], event.shiftKey));
  }
  if (key === " " && event.target.matches(".open")) return () => grid.toggle();
  return inGrid[key] ?? anywhere[key];
}

addEventListener("keydown", (event) => {
  if (!event.key || event.defaultPrevented || event.altKey || event.isComposing || $("keys").open) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});

// Firefox presses a button when the space bar comes up, even if its going down was handled.
addEventListener("keyup", (event) => event.key === " " && event.target.matches(".open") && event.preventDefault());

$("undo").onclick = undo;
$("show-keys").onclick = anywhere["?"];
