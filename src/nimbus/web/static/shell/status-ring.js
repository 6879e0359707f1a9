import { approvals, live } from "../chat/live.js";
import { api } from "../lib/api.js";
import { onEvent, online } from "../lib/events.js";
import { html } from "../lib/html.js";
import { refreshSession } from "../lib/session.js";
import { Store } from "../lib/store.js";
import { theme } from "../lib/theme.js";
import { Ring } from "../ui/index.js";

/** @typedef {import("../ui/ring.js").Light} Light */

const AMBER = { mode: "pulse", r: 240, g: 160, b: 40, brightness: 255 };

/** The light that the model last asked for. */
const chosen = new Store(/** @type {Light | undefined} */ (undefined));

/** Until the model changes it, the ring has the app's own colours. @param {Light} light */
const isAsShipped = ({ mode, r, g, b, brightness }) =>
  [mode, r, g, b, brightness].join() === "solid,90,140,255,255";

/** @type {string | undefined} */
let chosenTheme;

onEvent(async ({ type }) => {
  if (type !== "device" && type !== "connected") return;
  const device = await api.get("/api/device").catch(() => undefined);
  if (!device) return;
  const light = device.lights === "off" ? { ...device.ring, mode: "off" } : device.ring;
  chosen.set(isAsShipped(light) ? undefined : light);
  if (type === "device") refreshSession(); // the model may have taken a new name
  if (type === "device" && device.theme !== chosenTheme) theme.set(device.theme);
  chosenTheme = device.theme;
});

/** Shows what the assistant is doing, and when it is doing nothing, the model's own light. @param {{ size: number }} props */
export function StatusRing({ size }) {
  const [connected, turns, waiting, light] = [online.use(), live.use(), approvals.use(), chosen.use()];
  let look = /** @type {object} */ ({ light, label: light ? `Ready; light: ${light.mode}` : "Ready" });
  if (waiting.length) look = { light: AMBER, label: "Waiting for your approval" };
  if ([...turns.values()].some((turn) => !turn.outcome)) look = { mode: "spinner", label: "Working" };
  if (!connected) look = { mode: "off", label: "Offline" };
  return html`<${Ring} size=${size} ...${look} />`;
}
