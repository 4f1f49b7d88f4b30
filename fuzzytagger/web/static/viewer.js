// One photo, large, with its keywords and the reasons for them.

import { correct, source, verdict } from "./corrections.js";
import { $, clamp, el, fill, number, onSubmit } from "./dom.js";
import { grid } from "./grid.js";
import { load, onPhotos, photo, specificFirst, standing } from "./photos.js";
import { go, route } from "./route.js";
import { complain, toast } from "./toast.js";
import { explain } from "./why.js";

let id = null;
let drawn = null; // the photo as it was last drawn
let rows = []; // its words. They keep their places while it is open, so that no click lands on another
let chosen = null; // the word that is explained, and that a yes or a no is about

export const viewer = {
  get open() {
    return id !== null;
  },
  get id() {
    return id;
  },
  get word() {
    return chosen;
  },

  async show(wanted) {
    if (wanted === id) return;
    const index = grid.ids.indexOf(wanted ?? id);
    [id, drawn, rows, chosen] = [wanted, null, [], null];
    $("viewer").hidden = !this.open;
    $("page").inert = this.open;
    if (!this.open) return grid.moveTo(index < 0 ? grid.cursor : index);
    $("viewer").focus();
    $("previous").hidden = index <= 0;
    $("next").hidden = index < 0 || index === grid.ids.length - 1;
    fill($("position"), index >= 0 && `${number(index + 1)} of ${number(grid.ids.length)}`);
    await load([wanted, ...grid.ids.slice(Math.max(0, index - 1), index + 3)]).catch(complain);
    if (id !== wanted) return;
    if (!photo(id)) {
      if (photo(id) === null) toast("That photo is no longer in the library.", { error: true });
      return this.close();
    }
    draw();
  },

  close() {
    if (history.state?.opened) history.back();
    else go({ ...route(), photo: null }, { replace: true });
  },

  step(by) {
    const index = grid.ids.indexOf(id);
    if (index >= 0 && grid.ids[index + by]) go({ ...route(), photo: grid.ids[index + by] }, { replace: true });
  },

  stepWord(by) {
    if (!rows.length) return;
    const at = clamp(rows.findIndex((row) => row.name === chosen?.name) + by, 0, rows.length - 1);
    choose(rows[at]);
    $("keywords").children[at].querySelector("button").focus();
  },

  toggleRegions() {
    $("show-regions").ariaPressed = $("show-regions").ariaPressed !== "true";
  },
};

function choose(word) {
  chosen = word;
  $("frame").classList.add("studied");
  return drawWords(photo(id));
}

function draw() {
  const shown = photo(id);
  if (!shown || shown === drawn) return;
  if (!drawn) drawPicture(shown);
  drawn = shown;
  const taken = new Date(shown.taken);
  fill($("file"), shown.file);
  fill($("facts"), !isNaN(taken) && taken.toLocaleString(undefined, { dateStyle: "long", timeStyle: "short" }), [shown.folder, ...shown.about].map((text) => el("bdi", {}, text)));
  drawTrouble(shown);

  const words = [...specificFirst(shown), ...shown.rejected, ...(grid.word ? [grid.word] : [])];
  for (const { word, name } of words) if (!rows.some((row) => row.name === name)) rows.push({ word, name });
  chosen ??= grid.word;
  drawWords(shown);
}

function drawWords(shown) {
  const row = (word) => {
    const stands = standing(shown, word);
    const attributes = {
      class: "word",
      title: stands.hierarchy?.join(" › "),
      "aria-pressed": word.name === chosen?.name,
      "data-key": `word ${word.name}`,
      onclick: () => choose(word),
    };
    const button = el("button", attributes, el("bdi", {}, stands.word), " ", el("span", {}, source(stands)));
    return el("li", { "data-state": stands.state }, button, verdict(shown, word));
  };
  fill($("keywords"), rows.length ? rows.map(row) : el("li", { class: "faint" }, "None yet"));
  return explain(shown, chosen?.word);
}

function drawTrouble(shown) {
  const text = shown.offline
    ? "This photo is offline. Corrections reach its file when it is back."
    : shown.error
      ? `This file has a problem: ${shown.error}.`
      : $("frame").matches(".broken")
        ? "The file is missing, damaged or has changed since it was tagged."
        : shown.pending && "These keywords are in the index, but not yet in the file.";
  fill($("trouble"), text).hidden = !text;
}

/** The thumbnail stands in until the large picture has come, and for good if it can't. */
function drawPicture(shown) {
  const [image, large] = [$("large"), new Image()];
  $("frame").className = "waiting";
  image.alt = shown.file;
  image.onload = () => {
    $("frame").classList.remove("waiting");
    $("frame").style.setProperty("--ratio", image.naturalWidth / image.naturalHeight);
  };
  image.src = shown.thumbnail;
  large.onload = () => {
    if (id !== shown.id) return;
    image.src = shown.large;
    const next = photo(grid.ids[grid.ids.indexOf(id) + 1]);
    if (next) new Image().src = next.large;
  };
  large.onerror = () => {
    if (id !== shown.id) return;
    $("frame").classList.add("broken");
    drawTrouble(shown);
  };
  large.src = shown.large;
}

onPhotos(draw);
$("close").onclick = () => viewer.close();
$("previous").onclick = () => viewer.step(-1);
$("next").onclick = () => viewer.step(1);
$("show-regions").onclick = () => viewer.toggleRegions();
$("similar").onclick = () => go({ similar: id });
onSubmit($("add-form"), async (action = "add") => {
  const word = $("add-word").value.trim();
  if (action === "why") return choose({ word }).then(() => $("why").scrollIntoView({ block: "nearest" }));
  if (await correct("add", word, [id])) {
    $("add-word").value = "";
    $("viewer").focus();
  }
});
