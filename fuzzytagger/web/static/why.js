// The explanation of one word in one photo.

import { call } from "./api.js";
import { $, el, fill, prose, quoted } from "./dom.js";
import { drawRegions } from "./regions.js";
import { link, route } from "./route.js";

let shown = [];

export async function explain(photo, word) {
  if (shown[0] === photo && shown[1] === word) return;
  if (shown[0]?.id !== photo.id || !word) drawRegions(null);
  const mine = (shown = [photo, word]);
  $("why").ariaBusy = word ? true : null;
  if (!word) return fill($("why"), el("p", { class: "faint" }, "Choose a keyword to see why it was given, and where."));
  const answer = await call("explain", { id: photo.id, word }).catch((error) => ({ words: [{ verdict: error.message }] }));
  if (shown !== mine) return;
  const { given, verdict, region, reasons = [] } = answer.words[0];
  const point = (at) => drawRegions(answer.layout, at ?? region);
  point();
  $("why").ariaBusy = null;
  fill(
    $("why"),
    el("h3", {}, given === false ? "Why not " : "Why ", el("bdi", {}, quoted(word))),
    el("p", {}, prose(verdict)),
    el("ul", {}, reasons.map((each) => reason(each, point))),
    el("a", { href: link({ teach: word }) }, `Teach ${quoted(word)}`),
  );
}

/** Pointing at a reason, or tabbing to it, draws its region. */
function reason({ text, weight, region, photos }, point) {
  const [enter, leave] = [() => point(region), () => point()];
  const pointing = region !== null && { tabindex: 0, onmouseenter: enter, onfocus: enter, onmouseleave: leave, onblur: leave };
  const example = (each) =>
    el("a", { href: link({ ...route(), photo: each.id }) }, el("img", { src: each.thumbnail, alt: each.file }));
  return el(
    "li",
    { class: weight < 0 ? "against" : "", ...pointing },
    text[0].toUpperCase() + text.slice(1),
    photos.length > 0 && el("div", { class: "examples" }, photos.map(example)),
  );
}
