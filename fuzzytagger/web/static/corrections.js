// Confirming, rejecting and adding words, and taking that back. They run one at a time, in the order asked.

import { call } from "./api.js";
import { $, counted, el, icon, number, quoted } from "./dom.js";
import { remember, standing } from "./photos.js";
import { complain, toast } from "./toast.js";

const PART = 100; // photos in one request, so that a large selection shows progress and can be stopped
const ASK_ABOVE = 200;
const DONE = {
  add: (word, photos) => `Added ${word} to ${photos}`,
  remove: (word, photos) => `Rejected ${word} for ${photos}`,
  withdraw: (word, photos) => `Left ${word} to the model for ${photos}`,
};

const done = []; // each is a sentence and its entries in the journal
let queue = Promise.resolve();

/** Run a job after every correction that was asked for so far. */
export function inTurn(job) {
  queue = queue.then(job).catch(complain).finally(() => ($("undo").disabled = !done.length));
  return queue;
}

function report(text, errors, action) {
  const others = errors.length > 1 ? ` (and ${number(errors.length - 1)} more)` : "";
  toast(errors.length ? `${text}. ${errors[0]}${others}` : text, { action, error: errors.length > 0 });
  dispatchEvent(new Event("corrected"));
}

/** Resolves to true if the server took it. */
export function correct(action, word, ids) {
  const verb = action === "add" ? "Add" : "Reject";
  const question = `${verb} ${quoted(word)} for ${counted(ids.length, "photo")}? Their files will be rewritten.`;
  if (ids.length > ASK_ABOVE && !confirm(question)) return Promise.resolve(false);
  return inTurn(async () => {
    const entry = { steps: [] };
    const errors = [];
    let count = 0;
    let stopped = false;
    for (let start = 0; start < ids.length && !stopped; start += PART) {
      if (ids.length > PART) {
        const stop = { label: "Stop", run: () => (stopped = true) };
        toast(`${number(start)} of ${counted(ids.length, "photo")}…`, { action: stop, lasting: true });
      }
      const answer = await call("correct", { action, word, ids: ids.slice(start, start + PART) });
      if (answer.step && entry.steps.push(answer.step) === 1) done.push(entry);
      count += answer.count;
      entry.text = DONE[action](quoted(word), counted(count, "photo"));
      errors.push(...answer.errors, ...answer.notes);
      remember(answer.photos);
    }
    report(entry.text, errors, entry.steps.length ? { label: "Undo", run: undo } : undefined);
    return true;
  });
}

export function undo() {
  return inTurn(async () => {
    const entry = done.at(-1);
    if (!entry) return toast("There is nothing to undo.");
    const errors = [];
    while (entry.steps.length) {
      if (entry.steps.length > 1) toast("Undoing…", { lasting: true });
      const answer = await call("undo", { step: entry.steps.at(-1) }).catch((error) => {
        if (error.status === 422 && done.at(-1) === entry) done.pop(); // the journal no longer has it, or it is taken back
        throw error;
      });
      entry.steps.pop();
      errors.push(...answer.errors);
      remember(answer.photos);
    }
    done.pop();
    report(`${errors.length ? "Not wholly undone" : "Undone"}: ${entry.text[0].toLowerCase()}${entry.text.slice(1)}`, errors);
  });
}

/** A yes and a no for one word in one photo. Pressing the one that is down withdraws it. */
export function verdict(photo, word, tabindex) {
  const { state, taught, word: spelled } = standing(photo, word);
  const button = (kind, label, pressed, action) =>
    el(
      "button",
      {
        class: kind,
        tabindex,
        title: `${label} (${kind[0].toUpperCase()})`,
        "aria-label": `${label} ${spelled}`,
        "aria-pressed": pressed,
        "data-key": `${kind} ${word.name}`,
        onclick: () => action && correct(action, spelled, [photo.id]),
      },
      icon(kind),
    );
  return el(
    "span",
    { class: "verdict" },
    button("yes", "Confirm", state === "owner", state === "owner" ? taught && "withdraw" : "add"),
    button("no", "Reject", state === "rejected", state === "rejected" ? "withdraw" : "remove"),
  );
}

/** Who gave the word, in a word or two. */
export function source({ state, score }) {
  return { owner: "yours", predicted: `model ${score?.toFixed(2)}`, rejected: "rejected", absent: "not given" }[state];
}
