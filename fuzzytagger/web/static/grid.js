// The grid holds every id, but has elements only for the rows in sight.

import { $, clamp } from "./dom.js";
import { load, onPhotos, photo } from "./photos.js";
import { go, route } from "./route.js";
import { Tile } from "./tile.js";
import { complain } from "./toast.js";

const TALLEST = 8_000_000; // pixels. Browsers cap an element's height, so past this the rows scroll faster
const SPARE_ROWS = 2; // above and below, once scrolling has begun

class Grid extends EventTarget {
  ids = [];
  word = null; // the one that a yes or a no is about
  selected = new Set();
  cursor = 0;
  #anchor = 0;
  #tiles = new Map();
  #fetching = false;
  #element = $("grid");

  constructor() {
    super();
    addEventListener("scroll", () => this.draw(), { passive: true });
    addEventListener("resize", () => this.draw());
    onPhotos(() => this.draw());
    this.#element.addEventListener("click", (event) => this.#click(event));
    this.#element.addEventListener("focusin", (event) => {
      this.cursor = indexOf(event.target);
      this.draw();
    });
  }

  get current() {
    return this.ids[this.cursor];
  }

  /** The photos that a key acts on. */
  get targets() {
    return this.selected.size ? [...this.selected] : this.ids.slice(this.cursor, this.cursor + 1);
  }

  get focused() {
    return this.#element.contains(document.activeElement);
  }

  show(ids, word = null) {
    for (const tile of this.#tiles.values()) tile.remove();
    this.#tiles.clear();
    Object.assign(this, { ids, word, cursor: 0 });
    this.#anchor = 0;
    this.#element.classList.toggle("judging", Boolean(word));
    scrollTo(0, 0);
    this.select([]);
  }

  select(ids) {
    this.selected = new Set(ids);
    this.#element.classList.toggle("selecting", this.selected.size > 0);
    this.draw();
    this.dispatchEvent(new Event("select"));
  }

  toggle(index = this.cursor) {
    this.#anchor = index;
    if (!this.ids.length) return;
    if (!this.selected.delete(this.ids[index])) this.selected.add(this.ids[index]);
    this.select(this.selected);
  }

  /** Move by photos, by rows and by screens. With `extend`, select what is passed over. */
  step({ photos = 0, rows = 0, screens = 0 }, extend = false) {
    const { columns, pitch } = this.#measure();
    const by = photos + columns * (rows + screens * Math.max(1, Math.floor(innerHeight / pitch) - 1));
    const from = this.cursor;
    if (rows < 0 && from + by < 0) return scrollTo(0, 0);
    this.moveTo(from + by);
    if (extend) this.#selectBetween(from, this.cursor);
  }

  moveTo(index) {
    if (!this.ids.length) return;
    this.cursor = clamp(index, 0, this.ids.length - 1);
    const { columns, pitch, top, shift, speed } = this.#measure();
    const y = Math.floor(this.cursor / columns) * pitch - shift + top;
    const [above, below] = [$("heading").getBoundingClientRect().bottom, innerHeight - $("selection").offsetHeight - 24];
    scrollBy(0, (y < above ? y - above : Math.max(0, y + pitch - below)) / speed);
    this.draw();
    this.#tiles.get(this.cursor).focus();
  }

  draw() {
    const { columns, width, height, gap, pitch, tall, top, shift } = this.#measure();
    const spare = scrollY > 0 ? SPARE_ROWS : 0;
    const first = Math.max(0, Math.floor((shift - top) / pitch) - spare) * columns;
    const end = Math.min(this.ids.length, (Math.ceil((shift - top + innerHeight) / pitch) + spare) * columns);
    const wanted = new Set(this.ids.length ? [this.cursor] : []); // it may have the focus
    for (let index = first; index < end; index++) wanted.add(index);

    this.#element.style.cssText = `height: ${tall}px; --width: ${width}px; --height: ${height}px`;
    for (const [index, tile] of this.#tiles) {
      if (!wanted.has(index) && this.#tiles.delete(index)) tile.remove();
    }
    for (const index of wanted) {
      const [tile, id] = [this.#tiles.get(index) ?? this.#add(index), this.ids[index]];
      tile.element.style.left = `${(index % columns) * (width + gap)}px`;
      tile.element.style.top = `${Math.floor(index / columns) * pitch - shift}px`;
      tile.draw(photo(id), this.word, this.selected.has(id), index === this.cursor);
    }
    this.#fetch([...wanted].map((index) => this.ids[index]).filter((id) => photo(id) === undefined));
  }

  #measure() {
    const style = getComputedStyle(this.#element);
    const [least, gap, caption] = ["--least", "--gap", "--caption"].map((name) => parseFloat(style.getPropertyValue(name)));
    const { top, width: room } = this.#element.getBoundingClientRect();
    const columns = Math.max(1, Math.floor((room + gap) / (least + gap)));
    const width = (room + gap) / columns - gap;
    const height = Math.round(width * 0.8);
    const pitch = height + caption + gap;
    const whole = Math.ceil(this.ids.length / columns) * pitch;
    const tall = Math.min(whole, TALLEST);
    const speed = 1 + (whole - tall) / Math.max(1, document.documentElement.scrollHeight - innerHeight);
    const shift = scrollY * (speed - 1);
    return { columns, width, height, gap, pitch, tall, top, shift, speed };
  }

  /** In the order of the ids, which is the order that a screen reader follows. */
  #add(index) {
    const tile = new Tile(index, this.ids.length);
    const after = [...this.#element.children].find((element) => indexOf(element) > index);
    this.#element.insertBefore(tile.element, after ?? null);
    this.#tiles.set(index, tile);
    return tile;
  }

  /** One request at a time: a drag of the scroll bar passes thousands of rows that nobody looks at. */
  async #fetch(ids) {
    if (this.#fetching || !ids.length) return;
    this.#fetching = true;
    const loaded = await load(ids.slice(0, 400)).then(() => true, complain);
    this.#fetching = false;
    if (loaded) this.draw();
  }

  #selectBetween(one, other) {
    this.select([...this.selected, ...this.ids.slice(Math.min(one, other), Math.max(one, other) + 1)]);
  }

  #click(event) {
    const button = event.target.closest(".open, .select");
    if (!button) return;
    const index = (this.cursor = indexOf(button));
    const picking = event.ctrlKey || event.metaKey || (this.selected.size && event.detail); // Enter has no detail
    if (event.shiftKey && this.selected.size) this.#selectBetween(this.#anchor, index);
    else if (picking || event.shiftKey || button.matches(".select")) this.toggle(index);
    else go({ ...route(), photo: this.ids[index] });
  }
}

const indexOf = (element) => Number(element.closest(".tile").dataset.index);

export const grid = new Grid();
