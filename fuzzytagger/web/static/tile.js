// One photo in the grid.

import { source, verdict } from "./corrections.js";
import { el, fill, icon } from "./dom.js";
import { specificFirst, standing } from "./photos.js";

export class Tile {
  #drawn = [];
  #image = el("img", { alt: "", decoding: "async", draggable: false });
  #open = el("button", { class: "open" }, this.#image);
  #select = el("button", { class: "select", role: "checkbox", tabindex: -1 }, icon("yes"));
  #caption = el("div", { class: "caption" });

  constructor(index, count) {
    const position = { role: "listitem", "aria-posinset": index + 1, "aria-setsize": count };
    this.element = el("div", { class: "tile", "data-index": index, ...position }, this.#open, this.#select, this.#caption);
    this.#image.onload = () => this.element.classList.add("loaded");
    this.#image.onerror = () => this.element.classList.add("broken");
  }

  /** `photo` is undefined until it is fetched. Only the current tile is a stop for the Tab key. */
  draw(photo, word, selected, current) {
    const state = [photo, word, selected, current];
    if (state.every((value, at) => value === this.#drawn[at])) return;
    const [photoBefore, wordBefore] = this.#drawn;
    this.#drawn = state;
    this.element.classList.toggle("selected", selected);
    this.#select.ariaChecked = selected;
    if (photo === null) this.element.classList.add("broken");
    if (photo && (photo !== photoBefore || word !== wordBefore)) this.#describe(photo, word);
    for (const button of [this.#open, ...this.#caption.querySelectorAll("button")]) button.tabIndex = current ? 0 : -1;
    const about = photo ? `${photo.file}: ${wordsOf(photo)}` : "Photo";
    this.#open.ariaLabel = selected ? `${about} (selected)` : about;
  }

  focus() {
    this.#open.focus({ preventScroll: true });
  }

  remove() {
    this.#image.removeAttribute("src"); // gives up the download, which fast scrolling would otherwise queue
    this.element.remove();
  }

  #describe(photo, word) {
    if (this.#image.getAttribute("src") !== photo.thumbnail) this.#image.src = photo.thumbnail;
    this.#open.dataset.file = photo.offline ? `${photo.file}\nis offline` : `${photo.file}\ncan’t be shown`;
    this.#select.ariaLabel = `Select ${photo.file}`;
    const stands = word && standing(photo, word);
    this.element.dataset.state = stands?.state ?? "";
    const text = el("span", { title: wordsOf(photo) }, stands ? source(stands) : wordsOf(photo));
    fill(this.#caption, text, word && verdict(photo, word));
  }
}

const wordsOf = (photo) => specificFirst(photo).map((keyword) => keyword.word).join(", ") || "no keywords";
