// What is shown stands in the address's fragment, so that Back, Reload and bookmarks work.

export const route = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function link(place) {
  const parts = Object.entries(place).filter(([name, value]) => value || (name === "teach" && value === ""));
  return `#${new URLSearchParams(parts)}`;
}

/** Going to the place that is shown already loads it afresh. */
export function go(place, { replace = false } = {}) {
  const again = link(place) === link(route());
  history[replace || again ? "replaceState" : "pushState"](replace ? history.state : { opened: true }, "", link(place));
  dispatchEvent(new CustomEvent("route", { detail: { again } }));
}

export function onRoute(show) {
  addEventListener("hashchange", () => show(false));
  addEventListener("route", (event) => show(event.detail.again));
}
