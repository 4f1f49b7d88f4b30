// The photos that the page has fetched, by id.

import { call } from "./api.js";

const KEPT = 5000;
const photos = new Map(); // null for one that has left the library
const listeners = [];

export const photo = (id) => photos.get(id);
export const onPhotos = (listener) => listeners.push(listener);
export const forgetPhotos = () => photos.clear();

export function remember(fetched) {
  for (const each of fetched) {
    photos.delete(each.id);
    photos.set(each.id, each);
  }
  for (const id of photos.keys()) {
    if (photos.size <= KEPT) break;
    photos.delete(id);
  }
  for (const listener of listeners) listener();
}

export async function load(ids) {
  const missing = ids.filter((id) => !photos.has(id));
  if (!missing.length) return;
  const answer = await call("photos", { ids: missing });
  const fresh = answer.photos.filter((each) => !photos.has(each.id)); // a correction may have overtaken this
  for (const id of missing) if (!photos.has(id)) photos.set(id, null);
  remember(fresh);
}

/** How a word stands with a photo: "owner", "predicted", "rejected" or "absent", and the keyword if it has it. */
export function standing(photo, word) {
  const keyword = photo.keywords.find((each) => each.name === word.name);
  if (keyword) return { ...keyword, state: keyword.source };
  return { ...word, state: photo.rejected.some((each) => each.name === word.name) ? "rejected" : "absent" };
}

/** A photo's keywords, with those that only came as another's parent at the end. */
export function specificFirst(photo) {
  const parents = new Set(photo.keywords.flatMap((keyword) => keyword.hierarchy.slice(0, -1)));
  const implied = (keyword) => keyword.source === "predicted" && parents.has(keyword.word);
  return photo.keywords.toSorted((one, other) => implied(one) - implied(other));
}
