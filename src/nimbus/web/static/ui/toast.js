import { explain } from "../lib/api.js";
import { html, useLayoutEffect, useRef } from "../lib/html.js";
import { Store } from "../lib/store.js";
import { Icon } from "./icon.js";

/** @typedef {{ text: string, tone: "good" | "bad" }} Toast */
const toasts = new Store(/** @type {Toast[]} */ ([]));

/** @param {string} text @param {Toast["tone"]} tone */
export function toast(text, tone = "good") {
  const shown = { text, tone };
  toasts.set([...toasts.value.filter((other) => other.text !== text), shown]);
  setTimeout(() => toasts.set(toasts.value.filter((other) => other !== shown)), tone === "bad" ? 8000 : 3000);
}

/** Shows something that was thrown. @param {unknown} error */
export const complain = (error) => toast(explain(error), "bad");

export function Toasts() {
  const shown = toasts.use();
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    // Opening it again lifts it above any dialog that has opened since.
    box.current?.togglePopover(false);
    box.current?.togglePopover(true);
  }, [shown]);
  return html`<div class="toasts" role="status" popover="manual" ref=${box}>
    ${shown.map(
      ({ text, tone }) => html`<p class="toast ${tone}" key=${text}>
        <${Icon} name=${tone === "bad" ? "circle-alert" : "circle-check"} />${text}
      </p>`,
    )}
  </div>`;
}
