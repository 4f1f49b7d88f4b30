// The view of a search's results.

import { call } from "./api.js";
import { $, counted, el, icon, message, note, number, onSubmit, prose, quoted } from "./dom.js";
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
  const { ids, word, hints, reading, more } = found;
  const order = like ? `, most like ${quoted(like)} first` : example ? ", most alike first" : "";
  const ranked = Boolean(query || like || example);
  return {
    ...found,
    title: counted(ids.length, "photo") + order,
    actions: [
      photo(example) && likeness(photo(example), { query, like }),
      more && ids.length > 0 && el("button", { onclick: () => $("more").scrollIntoView() }, `${number(more.count)} more below`),
      word && ids.length > 0 && el("a", { class: "button", href: link({ teach: word.word }) }, `Teach ${quoted(word.word)}`),
    ],
    notes: ids.length ? hints.map(note) : [],
    empty: !ids.length && !more && (ranked ? nothing(query, reading, hints) : welcome()),
    secondGroup: more && secondGroup(more),
  };
}

/** It stands outside the grid, so that no key and no "Select all" reaches photos that lack the keyword. */
function secondGroup({ query, count, photos }) {
  const picture = (each) =>
    el("a", { href: link({ query, photo: each.id }), title: `${each.folder}/${each.file}` }, el("img", { src: each.thumbnail, alt: each.file, loading: "lazy" }));
  return [
    el("h2", {}, `${counted(count, "more photo")} with that in a name or text`),
    el("a", { class: "button", href: link({ query }) }, "Show both groups together"),
    el("div", {}, photos.map(picture)),
  ];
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

function nothing(query, reading, hints) {
  const describe = el("a", { class: "button primary", href: link({ like: query }) }, "Search for it as a description");
  return message("No photo matches", hints.map((hint) => el("p", {}, hint)), query && !reading.includes("description “") && describe);
}

function welcome() {
  return message("No photos yet", el("p", {}, prose("Run `tagger tag ~/Pictures` in a terminal, then reload this page.")));
}

function submit() {
  go({ query: $("query").value.trim(), like: $("like").value.trim(), similar: route().similar });
}

onSubmit($("search"), submit);
$("search").addEventListener("search", ({ target }) => target.value || submit()); // the box's own clear button
