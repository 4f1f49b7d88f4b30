// Calls to the server. The token is kept in local storage, which, unlike a cookie, belongs to this port alone.

let token = null;

/** Take the token out of the address, so that it is not bookmarked or copied along with a search. */
export function acceptToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!given) return false;
  history.replaceState(null, "", "/");
  localStorage.setItem("token", (token = given));
  return true;
}

export async function call(name, body = {}) {
  const headers = {
    Authorization: `Bearer ${token ?? localStorage.getItem("token")}`,
    "Content-Type": "application/json",
  };
  const response = await fetch(`/api/${name}`, { method: "POST", headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The page’s server has stopped. Start it again in the terminal.");
  });
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw Object.assign(new Error(answer.error), { position: answer.position, status: response.status });
  return answer;
}
