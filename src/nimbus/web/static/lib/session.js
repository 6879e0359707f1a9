import { ApiError, api, explain, signedOut } from "./api.js";
import { go } from "./router.js";
import { Store } from "./store.js";

/** @typedef {{ id: number, name: string, role: string, assistant: string, ready: boolean, welcomed: boolean }} Person */

/** Who is signed in. Neither field is set until the server has said. */
export const session = new Store(/** @type {{ person?: Person, problem?: string }} */ ({}));
signedOut.watch(() => session.value.person && session.set({ problem: "" }));

/** Reads the session again, as after a change of the assistant's name. */
export async function refreshSession() {
  try {
    session.set({ person: await api.get("/api/session") });
  } catch (error) {
    // Only a refusal signs out. A proxy's error while Nimbus restarts must leave the page as it is.
    if (error instanceof ApiError && error.code === "unauthorized") session.set({ problem: "" });
    else if (!session.value.person) session.set({ problem: explain(error) });
  }
}

/** @param {string} token */
export async function signIn(token) {
  await api.post("/api/session", { token });
  await refreshSession();
}

export async function signInFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return session.value.person ? undefined : refreshSession();
  go("#/", { replace: true }); // the token must not stay in the address bar or the history
  await signIn(token).catch((error) => session.set({ problem: explain(error) }));
}

export async function signOut() {
  await api.delete("/api/session");
  location.replace("/"); // a fresh page holds nothing of this person's
}

export const useAssistantName = () => session.use().person?.assistant ?? "Nimbus";

const ROLES = ["guest", "user", "admin"];

/** Whether this person has that role or a higher one. @param {string} role */
export const hasRole = (role) => ROLES.indexOf(session.value.person?.role ?? "") >= ROLES.indexOf(role);
