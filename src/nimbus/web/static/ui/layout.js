import { classes, html, useEffect, useState } from "../lib/html.js";
import { useAssistantName } from "../lib/session.js";
import { showSidebar } from "../lib/sidebar-state.js";
import { Button } from "./button.js";
import { Icon, Spinner } from "./icon.js";

/** @typedef {import("../lib/html.js").Children} Children */
/** @typedef {"good" | "warn" | "bad" | "accent"} Tone */

/** The strip at the top of every view. It also names the browser's tab. @param {{ title: string, children?: Children }} props */
export function TopBar({ title, children }) {
  const assistant = useAssistantName();
  useEffect(() => {
    document.title = `${title} · ${assistant}`;
  }, [title, assistant]);
  return html`<header class="top-bar">
    <${Button} id="open-sidebar" class="without-sidebar" icon="menu" label="Open the sidebar" onClick=${() => showSidebar(true)} />
    <h1 dir="auto">${title}</h1>
    <div class="row">${children}</div>
  </header>`;
}

/** @param {{ title: string, about?: Children, actions?: Children, children?: Children }} props */
export const Page = ({ title, about, actions, children }) => html`<div class="page">
  <${TopBar} title=${title}>${actions}<//>
  <div class="page-body">${about && html`<p class="muted">${about}</p>`}${children}</div>
</div>`;

/** @param {{ title?: string, about?: Children, actions?: Children, children?: Children }} props */
export const Card = ({ title, about, actions, children }) => html`<section class="card">
  ${
    title &&
    html`<header>
    <div><h2>${title}</h2>${about && html`<p class="hint">${about}</p>`}</div>
    ${actions && html`<div class="row">${actions}</div>`}
  </header>`
  }
  ${children}
</section>`;

/** The items, or `empty` when there are none. @param {{ empty?: Children, children: Children[] }} props */
export const List = ({ empty, children }) =>
  children.length ? html`<ul class="plain-list items">${children}</ul>` : empty;

/** One thing in a List. @param {{ icon?: string, title: Children, badges?: Children, about?: Children, actions?: Children, children?: Children }} props */
export const Item = ({ icon, title, badges, about, actions, children }) => html`<li class="item">
  ${icon && html`<span class="item-icon"><${Icon} name=${icon} /></span>`}
  <div class="item-text">
    <div class="row"><span class="item-title" dir="auto">${title}</span>${badges}</div>
    ${about && html`<p class="hint">${about}</p>`}
  </div>
  ${actions && html`<div class="row item-actions">${actions}</div>`}
  ${children && html`<div class="item-more">${children}</div>`}
</li>`;

/** What is inside is drawn only while it is open. @param {{ summary: Children, class?: string, open?: boolean, children?: Children }} props */
export function Fold({ summary, class: extra, open = false, children }) {
  const [shown, setShown] = useState(open);
  return html`<details class=${classes("fold", extra)} open=${shown}
    onToggle=${(/** @type {ToggleEvent} */ event) => setShown(event.newState === "open")}>
    <summary><${Icon} name="chevron-right" />${summary}</summary>
    ${shown && html`<div class="fold-body">${children}</div>`}
  </details>`;
}

/** @param {{ icon: string, title: string, action?: Children, children?: Children }} props */
export const Empty = ({ icon, title, action, children }) => html`<div class="empty">
  <span class="empty-icon"><${Icon} name=${icon} /></span>
  <strong>${title}</strong>
  ${children && html`<p class="muted">${children}</p>`}${action}
</div>`;

/** @param {{ tone?: Tone, icon?: string, children?: Children }} props */
export const Badge = ({ tone, icon, children }) =>
  html`<span class=${classes("badge", tone)}>${icon && html`<${Icon} name=${icon} />`}${children}</span>`;

const NOTICE_ICONS = { good: "circle-check", warn: "triangle-alert", bad: "circle-alert", accent: "info" };

/** @param {{ tone?: Tone, icon?: string, action?: Children, children?: Children }} props */
export const Notice = ({ tone = "accent", icon, action, children }) =>
  html`<div class="notice ${tone}" role=${tone === "bad" ? "alert" : undefined}>
    <${Icon} name=${icon ?? NOTICE_ICONS[tone]} /><div>${children}</div>${action}
  </div>`;

/** A bar that is `value` of `max` full. @param {{ label: string, value?: number, max?: number, tone?: Tone }} props */
export const Progress = ({ label, value, max = 1, tone = "accent" }) =>
  html`<progress class="progress ${tone}" aria-label=${label} value=${value} max=${max} />`;

/** Figures side by side. @param {{ items: [label: string, value: Children, note?: Children][] }} props */
export const Stats = ({ items }) => html`<dl class="stats">
  ${items.map(
    ([label, value, note]) =>
      html`<div><dt>${label}</dt><dd>${value}</dd>${note && html`<dd class="hint">${note}</dd>`}</div>`,
  )}
</dl>`;

/** One choice of a few. @param {{ label: string, value: string, options: string[], onChange: (value: string) => void }} props */
export const Tabs = ({
  label,
  value,
  options,
  onChange,
}) => html`<div class="tabs" role="group" aria-label=${label}>
  ${options.map(
    (name) =>
      html`<button type="button" aria-pressed=${name === value} onClick=${() => onChange(name)}>${name}</button>`,
  )}
</div>`;

export const Loading = () =>
  html`<div class="loading" role="status" aria-label="Loading"><${Spinner} /></div>`;

/**
 * `draw(value)` once the data is there; until then a spinner, or the error with a way to try again.
 * @template T
 * @param {import("../lib/data.js").Data<T>} data @param {(value: T) => Children} draw
 */
export function loaded(data, draw) {
  if (data.error) {
    const again = html`<${Button} small onClick=${data.reload}>Try again<//>`;
    return html`<${Notice} tone="bad" action=${again}>${data.error.message}<//>`;
  }
  return data.value === undefined ? html`<${Loading} />` : draw(data.value);
}
