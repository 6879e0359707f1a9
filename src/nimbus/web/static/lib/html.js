// Everything that a view needs from Preact, in one import.
import htm from "../vendor/htm.js";
import { h } from "../vendor/preact.js";

export { useEffect, useId, useLayoutEffect, useMemo, useRef, useState } from "../vendor/hooks.js";

/** @typedef {import("preact").ComponentChildren} Children */
/** @typedef {import("preact").ComponentType<any>} View */

/** @type {(strings: TemplateStringsArray, ...values: unknown[]) => Children} */
export const html = htm.bind(h);

/** Joins the class names that are not falsy. @param {unknown[]} names */
export const classes = (...names) => names.filter(Boolean).join(" ");
