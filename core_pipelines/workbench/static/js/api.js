// Requests to the server, with the bearer token if there is one.

const TOKEN = "core-token";

/** Dispatches `locked` when the server wants a token. */
export const server = new EventTarget();

/** `mayPass` is true if the server said to try again. */
export class ApiError extends Error {
  constructor(message, status, mayPass = false) {
    super(message);
    Object.assign(this, { status, mayPass });
  }
}

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;

export const setToken = (token) => sessionStorage.setItem(TOKEN, token);

/** `path` with a query of the `values` that are set. */
export function withQuery(path, values) {
  return `${path}?${new URLSearchParams(Object.entries(values).filter(([, value]) => (value ?? "") !== ""))}`;
}

async function reasonOf(response) {
  const body = response.headers.get("Content-Type")?.includes("json") ? await response.json() : {};
  return body.error ?? `The server answered ${response.status} ${response.statusText}.`;
}

/** The response to a request that succeeded. Anything else throws an `ApiError`. */
export async function request(path, body) {
  const headers = new Headers(hasToken() ? { Authorization: `Bearer ${sessionStorage.getItem(TOKEN)}` } : {});
  if (body) headers.set("Content-Type", "application/json");
  const options = { method: body ? "POST" : "GET", headers, body: JSON.stringify(body), cache: "no-store" };
  const response = await fetch(path, options).catch(() => {
    throw new ApiError("The server cannot be reached. Check that `core serve` is running.", null);
  });
  if (response.status === 401) server.dispatchEvent(new Event("locked"));
  if (!response.ok) throw new ApiError(await reasonOf(response), response.status, response.headers.has("Retry-After"));
  return response;
}

/** GET `path`, or POST `body` to it, and read the JSON. */
export const call = async (path, body) => (await request(path, body)).json();
