// The explanation of one word in one photo.

import { call } from "./api.js";
import { $, el, fill, prose, quoted } from "./dom.js";
import { drawOutline } from "./regions.js";
import { link, route } from "./route.js";

let shown = [];
let locating = Promise.resolve();

export async function explain(photo, word) {
  if (shown[0] === photo && shown[1] === word) return;
  drawOutline(null);
  const mine = (shown = [photo, word]);
  $("why").ariaBusy = word ? true : null;
  if (!word) return fill($("why"), el("p", { class: "faint" }, "Choose a keyword to see why it was given, and where."));
  const ask = (locate) => call("explain", { id: photo.id, word, locate }).then((answer) => answer.words[0]);
  const { given, verdict, reasons = [], figures = [] } = await ask(false).catch((error) => ({ verdict: error.message }));
  if (shown !== mine) return;
  $("why").ariaBusy = null;
  const listed = el("ul", {}, figures.map((text) => el("li", {}, capitalised(text))));
  fill(
    $("why"),
    el("h3", {}, given === false ? "Why not " : "Why ", el("bdi", {}, quoted(word))),
    el("p", {}, prose(verdict)),
    el("ul", {}, reasons.map(reason)),
    figures.length > 0 && el("details", {}, el("summary", {}, "Figures"), listed),
    el("a", { href: link({ teach: word }) }, `Teach ${quoted(word)}`),
  );
  // One at a time, so that leafing through photos leaves no queue of them to be looked at.
  locating = locating.then(async () => {
    const located = shown === mine && given !== undefined && (await ask(true).catch(() => null));
    if (located && shown === mine) drawOutline(located.outline, capitalised(`${word}, ${located.place}`));
  });
}

const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

function reason({ text, weight, photos }) {
  const example = (each) =>
    el("a", { href: link({ ...route(), photo: each.id }) }, el("img", { src: each.thumbnail, alt: each.file }));
  return el(
    "li",
    { class: weight < 0 ? "against" : "" },
    capitalised(text),
    photos.length > 0 && el("div", { class: "examples" }, photos.map(example)),
  );
}
