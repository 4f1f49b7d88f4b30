// From the address to what is shown.

import { acceptToken } from "./api.js";
import { $, el, fill, message, prose } from "./dom.js";
import { grid } from "./grid.js";
import "./keys.js";
import { forgetPhotos, remember } from "./photos.js";
import { link, onRoute, route } from "./route.js";
import { searchView } from "./search.js";
import { teachView } from "./teach.js";
import { viewer } from "./viewer.js";
import { drawWords, loadWords } from "./words.js";

let shown = null; // the link of the view under the open photo
let loading = null;

async function showView(place) {
  const teaching = place.teach !== undefined;
  $("query").value = place.query ?? "";
  $("like").value = place.like ?? "";
  $("to-photos").ariaCurrent = teaching ? null : "page";
  $("to-teach").ariaCurrent = teaching ? "page" : null;
  document.body.ariaBusy = true;
  drawWords();

  const mine = (loading = (teaching ? teachView(place) : searchView(place)).catch(failure));
  const view = await mine;
  if (loading !== mine) return;
  const typing = document.activeElement.matches("#search input") && $("query").value + $("like").value !== (place.query ?? "") + (place.like ?? "");
  document.body.ariaBusy = null;
  document.title = [place.teach || place.query || place.like, "fuzzytagger"].filter(Boolean).join(" · ");
  $("to-teach").href = link({ teach: view.word?.word ?? "" });
  $("grid").classList.toggle("teaching", teaching);
  fill($("title"), view.title);
  fill($("actions"), view.actions);
  fill($("reading"), view.reading && `Read as: ${view.reading}`);
  fill($("more"), view.secondGroup);
  fill($("notes"), view.notes);
  fill($("empty"), view.empty);
  grid.show([]); // or it would fetch the photos that are forgotten next
  forgetPhotos();
  remember(view.photos ?? []);
  grid.show(view.ids ?? [], view.word);
  if (typing || $("words").contains(document.activeElement)) return;
  $("empty").querySelector("input")?.focus();
  if (place.teach || place.query || place.like || place.similar) grid.moveTo(0);
}

function failure(error) {
  const title = error.status === 401 ? "This page is locked" : "That did not work";
  return { empty: message(title, el("p", {}, prose(error.message))) };
}

async function show(again) {
  const admitted = acceptToken();
  const first = admitted || shown === null;
  const { photo, ...place } = route();
  if (first || again || link(place) !== shown) {
    shown = link(place);
    viewer.show(null);
    await showView(place);
  }
  viewer.show(Number(route().photo) || null);
  if (first) picturesOrPause().then(loadWords);
}

/** Counting every keyword would hold up cached thumbnails. Ones that must be made are not waited for. */
function picturesOrPause() {
  const pictures = [...$("grid").querySelectorAll("img")].map(
    (image) => image.complete || new Promise((resolve) => image.addEventListener("load", resolve)),
  );
  return Promise.race([Promise.all(pictures), new Promise((resolve) => setTimeout(resolve, 300))]);
}

onRoute(show);
show();
