// The sidebar is a column on a wide screen, and a drawer on a narrow one.
import { preference, Store } from "./store.js";

/** The same width as in shell.css. */
const wide = matchMedia("(width >= 860px)");

/** Whether the drawer is out. */
export const drawer = new Store(false);

/** "shown" or "hidden" */
export const column = preference("sidebar", "shown");

wide.addEventListener("change", () => drawer.set(false));

/** The button that was pressed goes away, so focus moves to its opposite. @param {boolean} shown */
export function showSidebar(shown) {
  if (wide.matches) column.set(shown ? "shown" : "hidden");
  else drawer.set(shown);
  requestAnimationFrame(() => document.getElementById(shown ? "close-sidebar" : "open-sidebar")?.focus());
}
