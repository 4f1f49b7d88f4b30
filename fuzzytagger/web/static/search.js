// The view of a search's results.

import { call } from "./api.js";
import { $, counted, el, icon, message, note, onSubmit, prose, quoted } from "./dom.js";
import { load, photo } from "./photos.js";
import { go, link, route } from "./route.js";

export async function searchView({ query = "", like = "", similar }) {
  const example = Number(similar) || 0;
  let found;
  try {
    [found] = await Promise.all([call("search", { query, like, similar: example }), example && load([example])]);
  } catch (error) {
    if (error.position === undefined) throw error;
    return { title: "That search can’t be read", empty: mistake(query, error) };
  }
  const { ids, word, hints } = found;
  const order = like ? `, most like ${quoted(like)} first` : example ? ", most alike first" : "";
  const ranked = Boolean(query || like || example);
  return {
    ...found,
    title: counted(ids.length, "photo") + order,
    actions: [
      photo(example) && likeness(photo(example), { query, like }),
      word && ids.length > 0 && el("a", { class: "button", href: link({ teach: word.word }) }, `Teach ${quoted(word.word)}`),
    ],
    notes: ids.length ? hints.map(note) : [],
    empty: !ids.length && (ranked ? nothing(query, like, hints) : welcome()),
  };
}

function likeness(example, rest) {
  const attributes = { class: "button example", href: link(rest), "aria-label": `Stop looking for photos like ${example.file}` };
  return el("a", attributes, el("img", { src: example.thumbnail, alt: "" }), el("bdi", {}, `Like ${example.file}`), icon("no"));
}

function mistake(query, { position, message: cause }) {
  const letters = [...query]; // the server counts code points
  const marked = [letters.slice(0, position).join(""), el("mark", {}, letters[position] ?? " "), letters.slice(position + 1).join("")];
  return message(cause[0].toUpperCase() + cause.slice(1), el("p", {}, el("code", {}, marked)));
}

function nothing(query, like, hints) {
  const describe = el("a", { class: "button primary", href: link({ like: query }) }, "Search for it as a description");
  return message("No photo matches", hints.map((hint) => el("p", {}, hint)), query && !like && describe);
}

function welcome() {
  return message("No photos yet", el("p", {}, prose("Run `tagger tag ~/Pictures` in a terminal, then reload this page.")));
}

function submit() {
  go({ query: $("query").value.trim(), like: $("like").value.trim(), similar: route().similar });
}

onSubmit($("search"), submit);
$("search").addEventListener("search", ({ target }) => target.value || submit()); // the box's own clear button
