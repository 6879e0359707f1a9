import { bytes } from "../lib/format.js";
import { html } from "../lib/html.js";

/** @import { Block } from "./types.js" */

// A block keeps its colour from turn to turn.
const ORDER = [
  "role",
  "identity",
  "directive",
  "capabilities",
  "window",
  "input",
  "sessions",
  "summary",
  "running memory",
  "scratchpad",
  "memory guide",
  "memories",
  "tool definitions",
];

/** @param {string} name */
function colour(name) {
  const place = Math.max(ORDER.indexOf(name), 0);
  return `color-mix(in srgb, var(--series-${(place % 6) + 1}) ${place < 6 ? 100 : 50}%, var(--page))`;
}

/** The prompt's bytes by block, and what the budget dropped. @param {{ blocks: Block[] }} props */
export function PromptBar({ blocks }) {
  const total = blocks.reduce((sum, block) => sum + block.bytes, 0);
  const dropped = blocks.reduce((sum, block) => sum + block.dropped_bytes, 0);
  return html`<section>
    <div class="row">
      <h3 class="grow">Prompt</h3>
      <span class="hint">${bytes(total)} sent, ${dropped ? bytes(dropped) : "nothing"} dropped by the budget</span>
    </div>
    <div class="prompt-bar" aria-hidden="true">
      ${blocks
        .filter((block) => block.bytes)
        .map(
          (block) =>
            html`<span title=${block.name} style=${{ flexGrow: block.bytes, background: colour(block.name) }} />`,
        )}
      ${dropped > 0 && html`<span class="dropped" title="dropped" style=${{ flexGrow: Math.min(dropped, total) }} />`}
    </div>
    <ul class="plain-list legend">
      ${blocks.map(
        (block) => html`<li>
          <span class="dot" style=${{ background: colour(block.name) }} /><span class="grow">${block.name}</span>
          <span class="muted">${bytes(block.bytes)}</span>
          ${block.dropped_bytes > 0 && html`<span class="lost">${bytes(block.dropped_bytes)} dropped</span>`}
        </li>`,
      )}
    </ul>
  </section>`;
}
