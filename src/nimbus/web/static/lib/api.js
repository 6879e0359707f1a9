import { Store } from "./store.js";

/** Turns true when the server stops accepting the cookie. */
export const signedOut = new Store(false);

/** The person whom this tab shows. The server refuses a request once the cookie is someone else's. */
export const shownPerson = new Store(0);

export class ApiError extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** What to tell a person about something that was thrown. @param {unknown} error */
export const explain = (error) => (error instanceof Error ? error.message : String(error));

/**
 * A path with its variable parts escaped: url`/api/chats/${chat}?q=${words}`.
 * @param {TemplateStringsArray} strings @param {(string | number | boolean)[]} values
 */
export const url = (strings, ...values) => String.raw(strings, ...values.map(encodeURIComponent));

/** @param {unknown} body @returns {RequestInit} */
function encode(body) {
  /** @type {Record<string, string>} */
  const headers = shownPerson.value ? { "Nimbus-Person": String(shownPerson.value) } : {};
  if (body === undefined || body instanceof Blob) return { body, headers };
  return { body: JSON.stringify(body), headers: { ...headers, "Content-Type": "application/json" } };
}

/**
 * Sends JSON, or a Blob as it is. Any failure is an ApiError.
 * @param {string} method @param {string} path @param {unknown} [body] @param {AbortSignal} [signal]
 */
export async function send(method, path, body, signal) {
  const response = await fetch(path, { method, signal, ...encode(body) }).catch(() => {
    throw new ApiError("offline", "Nimbus cannot be reached. Check that it is running.");
  });
  if (response.ok) return response;
  if (response.status === 401) signedOut.set(true);
  const { error } = await response.json().catch(() => ({}));
  throw new ApiError(error?.code ?? "http", error?.message ?? `The server answered ${response.status}.`);
}

/** @param {string} method @returns {(path: string, body?: unknown) => Promise<any>} */
const verb = (method) => async (path, body) => {
  const response = await send(method, path, body);
  return response.headers.get("Content-Type")?.includes("json") ? response.json() : response.text();
};

export const api = {
  get: verb("GET"),
  post: verb("POST"),
  put: verb("PUT"),
  patch: verb("PATCH"),
  delete: verb("DELETE"),
};
