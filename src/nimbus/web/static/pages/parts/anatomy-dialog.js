import { html } from "../../lib/html.js";
import { show } from "../../ui/index.js";
import { Lazy } from "../../ui/lazy.js";

const load = () => import("../../anatomy/anatomy.js");

/** @param {string} turn the id of a turn, or the tag of a sub-agent */
export const showAnatomy = (turn) =>
  show("Turn anatomy", html`<${Lazy} load=${load} styles="anatomy" turn=${turn} />`, { wide: true });
