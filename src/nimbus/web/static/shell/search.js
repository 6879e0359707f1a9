import { chatHref, chats, titleOf } from "../chat/chats.js";
import { url } from "../lib/api.js";
import { useData, useSettled } from "../lib/data.js";
import { fromNow } from "../lib/format.js";
import { html, useState } from "../lib/html.js";
import { Dialog, Empty, loaded, openDialog, SearchBox } from "../ui/index.js";

/** @typedef {import("../chat/types.js").Chat & { excerpt?: string, turn?: string }} Match */

/** Marks the words that were searched for. @param {string} text @param {string} query */
function marked(text, query) {
  const words = query.match(/[\p{L}\p{N}]+/gu);
  if (!words) return text;
  return text
    .split(new RegExp(`(${words.join("|")})`, "iu"))
    .map((part, index) => (index % 2 ? html`<mark>${part}</mark>` : part));
}

/** Arrows walk from the box through the results, and Enter in the box opens the first. @param {KeyboardEvent & { currentTarget: HTMLElement }} event */
function walk(event) {
  const stops = /** @type {HTMLElement[]} */ ([...event.currentTarget.querySelectorAll("input, a")]);
  const at = stops.indexOf(/** @type {HTMLElement} */ (event.target));
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) stops[at + step]?.focus();
  else if (event.key === "Enter" && at === 0) stops[1]?.click();
  else return;
  event.preventDefault();
}

/** @param {{ onClose: () => void }} props */
function Search({ onClose }) {
  const [typed, setTyped] = useState("");
  const query = useSettled(typed.trim(), 150);
  const found = useData(query ? url`/api/search?q=${query}` : null);

  /** @param {Match[]} matches */
  const results = (matches) => html`<ul class="plain-list search-results">
    ${matches.map(
      (match) => html`<li key=${match.turn || match.id}>
        <a href=${chatHref(match.id, match.turn ? { at: match.turn } : {})} onClick=${onClose}>
          <strong class="clip">${marked(titleOf(match), query)}</strong>
          <span class="hint">${fromNow(match.at)}</span>
          ${match.excerpt && html`<span class="hint excerpt">${marked(match.excerpt, query)}</span>`}
        </a>
      </li>`,
    )}
  </ul>`;

  return html`<${Dialog} title="Search chats" wide onClose=${onClose}>
    <div class="stack" onKeyDown=${walk}>
      <${SearchBox} label="Words in a message or a title" value=${typed} onInput=${setTyped} />
      ${
        query
          ? loaded(found, ({ matches }) =>
              matches.length
                ? results(matches)
                : html`<${Empty} icon="search" title="Nothing found">No chat has those words.<//>`,
            )
          : results(chats.value.list?.slice(0, 6) ?? [])
      }
    </div>
  <//>`;
}

export const openSearch = () => openDialog((close) => html`<${Search} onClose=${close} />`);
