import { html } from "../lib/html.js";

/** One of the icons that scripts/icons.txt names. @param {{ name: string }} props */
export const Icon = ({ name }) =>
  html`<svg class="icon" aria-hidden="true"><use href="/static/vendor/icons.svg#${name}" /></svg>`;

export const Spinner = () => html`<span class="spinner" aria-hidden="true" />`;
