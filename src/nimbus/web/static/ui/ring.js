import { html } from "../lib/html.js";

/** @typedef {{ mode: string, r: number, g: number, b: number, brightness: number }} Light */

/**
 * The assistant's face. `mode` is idle, off, solid, spinner, pulse, flash or rainbow.
 * Without a `light` it has the app's own colours; without a `label` it is decoration.
 * @param {{ mode?: string, light?: Light, size?: number, label?: string }} props
 */
export function Ring({ mode = "idle", light, size = 24, label }) {
  const style = {
    "--size": `${size}px`,
    "--light": light && `rgb(${light.r} ${light.g} ${light.b})`,
    "--brightness": light && String(0.35 + (0.65 * light.brightness) / 255),
  };
  const meaning = label ? { role: "img", "aria-label": label, title: label } : { "aria-hidden": true };
  return html`<span class="ring" data-mode=${light?.mode ?? mode} style=${style} ...${meaning} />`;
}
