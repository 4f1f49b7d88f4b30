// One line at the foot of the page, which says what was done.

import { $, el, fill } from "./dom.js";

let timer;

export function toast(text, { action, error = false, lasting = false } = {}) {
  clearTimeout(timer);
  const button = action && el("button", { onclick: action.run }, action.label);
  fill($("toast"), el("p", { class: error ? "error" : "" }, el("span", {}, text), button));
  if (!lasting) timer = setTimeout(dismiss, error ? 12000 : 6000);
}

export const dismiss = () => fill($("toast"));
export const complain = (error) => toast(error.message, { error: true });
