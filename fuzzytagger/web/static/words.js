// The library's keywords: the list beside the grid, and the suggestions under the text boxes.

import { call } from "./api.js";
import { $, el, fill, number } from "./dom.js";
import { link, route } from "./route.js";

const LISTED = 200;
const SUGGESTED = 12;

let used = []; // [word, count, the word as a query]
let known = [];
let timer;

const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

export async function loadWords() {
  const answer = await call("keywords").catch(() => null); // the search that came before it has said why
  if (!answer) return;
  used = answer.used;
  $("words").classList.toggle("unused", !used.length);
  known = [...new Set([...used.map(([word]) => word), ...answer.known])];
  drawWords();
}

export function drawWords() {
  const [{ query, teach }, filter] = [route(), folded($("word-filter").value.trim())];
  const matches = used.filter(([word]) => folded(word).includes(filter));
  const item = ([word, count, asQuery]) => {
    const href = link(teach === undefined ? { query: asQuery } : { teach: word });
    const current = (teach === undefined ? query === asQuery : teach === word) || undefined;
    const attributes = { href, tabindex: -1, "aria-current": current, "data-key": word };
    return el("li", {}, el("a", attributes, el("bdi", {}, word), " ", el("span", {}, number(count))));
  };
  const rest = matches.length - LISTED;
  const more = rest > 0 && el("li", { class: "faint" }, `${number(rest)} more: filter to find them`);
  fill($("word-list"), matches.slice(0, LISTED).map(item), more);
}

function suggest(list, values) {
  fill($(list), values.slice(0, SUGGESTED).map((value) => el("option", { value })));
}

addEventListener("input", ({ target }) => {
  if (target.list?.id === "vocabulary") {
    suggest("vocabulary", known.filter((word) => folded(word).startsWith(folded(target.value))));
  } else if (target.id === "query") {
    const [, before, last] = target.value.match(/^(.*?)([^\s()]*)$/s);
    const matches = last ? used.filter(([word]) => folded(word).startsWith(folded(last))) : [];
    suggest("completions", matches.map(([, , asQuery]) => before + asQuery));
  }
});

addEventListener("corrected", () => {
  clearTimeout(timer);
  timer = setTimeout(loadWords, 400);
});

$("word-filter").oninput = drawWords;

// The list is one stop for the Tab key, and the arrows move inside it.
$("words").onkeydown = (event) => {
  const stops = [$("word-filter"), ...$("word-list").querySelectorAll("a")];
  const at = stops.indexOf(event.target);
  const by = { ArrowDown: 1, ArrowUp: -1, ...(at > 0 && { ArrowRight: 1, ArrowLeft: -1 }) }[event.key];
  if (by) stops[at + by]?.focus();
  else if (event.key === "Enter" && at === 0) stops[1]?.click();
  else return;
  event.preventDefault();
};
