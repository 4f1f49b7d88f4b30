// The view for teaching one word: mark the photos that the model is least sure of, retrain, see what changed.

import { call } from "./api.js";
import { inTurn } from "./corrections.js";
import { counted, el, fill, message, note, number, onSubmit, prose, quoted } from "./dom.js";
import { forgetPhotos, onPhotos, photo, standing } from "./photos.js";
import { go, link, route } from "./route.js";
import { dismiss, toast } from "./toast.js";

const tally = el("span", { class: "faint" });
const button = el("button", { class: "primary", title: "Learn from your keywords (R)", onclick: retrain }, "Retrain");

let asked = { ids: [] }; // the photos that wait for a yes or a no
let lesson = null; // what the last retraining did, and for which `word`

export async function teachView({ teach: word, show }) {
  if (!word) return { title: "Teach a word", empty: chooser() };
  if (lesson?.word !== word) lesson = null;
  const changed = lesson && ["gained", "lost"].includes(show);
  const found = changed ? { ids: lesson[show], word: asked.word } : await call("questions", { word });
  asked = found;
  count();
  const advice = "Mark each photo with a yes or a no, as many as you like, and then retrain.";
  const spelled = quoted(found.word.word);
  return {
    ...found,
    title: changed ? `Photos that ${show} ${spelled}` : `Is this ${spelled}?`,
    actions: [tally, button],
    notes: lesson ? [outcome(), tabs(word, changed ? show : undefined)] : found.ids.length > 0 && el("p", { class: "faint" }, advice),
    empty: !found.ids.length && (changed ? message(`No photo ${show} it`) : unknown(word)),
  };
}

export async function retrain() {
  const word = route().teach;
  if (!word || button.ariaDisabled) return;
  button.ariaDisabled = true;
  fill(button, "Retraining…");
  await inTurn(async () => {
    toast("Learning from your keywords…", { lasting: true });
    lesson = { ...(await call("retrain", { word })), word };
    dismiss();
    forgetPhotos();
    dispatchEvent(new Event("corrected"));
    go(route().teach === word ? { teach: word, show: ["gained", "lost"].find((change) => lesson[change].length) } : route());
  });
  button.ariaDisabled = null;
  fill(button, "Retrain");
}

function count() {
  const states = asked.ids.filter(photo).map((id) => standing(photo(id), asked.word).state);
  const [yes, no] = ["owner", "rejected"].map((wanted) => states.filter((state) => state === wanted).length);
  fill(tally, yes + no > 0 && `${yes} yes, ${no} no`);
}

function chooser() {
  const input = el("input", { list: "vocabulary", "aria-label": "Word to teach", placeholder: "A word or a name", required: "", autocomplete: "off" });
  const form = el("form", {}, input, el("button", { class: "primary" }, "Teach"));
  onSubmit(form, () => go({ teach: input.value.trim() }));
  const text = "Choose a keyword that goes wrong, or a new one such as a pet’s name. You will see the photos that the model is least sure of.";
  return message("What should it learn?", el("p", {}, text), form);
}

function unknown(word) {
  return message(
    "There is nothing to ask",
    el("p", {}, `If ${quoted(word)} is a new word, find a few photos that show it, select them and add it. Then come back here.`),
    el("a", { class: "button primary", href: link({}) }, "Find photos"),
  );
}

function tabs(word, shown) {
  const tab = (show, label) => el("a", { href: link({ teach: word, show }), "aria-current": show === shown || undefined }, label);
  if (!lesson.gained.length && !lesson.lost.length) return null;
  return el(
    "nav",
    { class: "tabs", "aria-label": "After retraining" },
    tab("gained", `Gained ${number(lesson.gained.length)}`),
    tab("lost", `Lost ${number(lesson.lost.length)}`),
    tab(undefined, "Ask me more"),
  );
}

function outcome() {
  const own = lesson.words.find((each) => each.name === asked.word.name);
  const cells = (tag, ...texts) => el("tr", {}, texts.map((text) => el(tag, {}, text)));
  const row = (each) =>
    cells("td", el("bdi", {}, each.word), ...[each.examples, each.rejections, each.gained, each.lost].map(number), each.note);
  const table = el("table", {}, cells("th", "Keyword", "Yes", "No", "Gained", "Lost", "Note"), lesson.words.map(row));
  const [word, gained, lost] = [quoted(asked.word.word), lesson.gained.length, lesson.lost.length];
  const changes =
    gained + lost
      ? `${counted(gained, "photo")} gained ${word} and ${lost ? number(lost) : "none"} lost it.`
      : `No other photo gained or lost ${word}. More answers may change that.`;
  const held = `The new keywords of ${counted(lesson.held, "photo")} are in the index alone. \`tagger tag\` writes them into the files.`;
  return el(
    "section",
    { class: "lesson", "aria-label": "What changed" },
    el("p", {}, el("strong", {}, "Retrained. "), changes),
    own?.note && el("p", { class: "faint" }, `${own.word}: ${own.note}`),
    lesson.held > 0 && note(prose(held)),
    lesson.errors.slice(0, 3).map(note),
    el("details", {}, el("summary", {}, `All keywords: ${counted(lesson.changed, "photo")} changed`), table),
  );
}

onPhotos(count);
