import { url } from "../lib/api.js";
import { useData } from "../lib/data.js";
import { plural } from "../lib/format.js";
import { html } from "../lib/html.js";
import { Empty, loaded } from "../ui/index.js";
import { diff } from "./diff.js";

/** @import { Trace } from "./types.js" */

const TAGS = { " ": "span", "+": "ins", "-": "del" };

/** Changed lines, each with its neighbours. @param {{ title: string, before: string, after: string }} props */
function Difference({ title, before, after }) {
  const lines = diff(before, after);
  const shown = [];
  let skipped = 0;
  for (const [index, { mark, text }] of lines.entries()) {
    if (lines.slice(Math.max(index - 1, 0), index + 2).every((line) => line.mark === " ")) {
      skipped++;
      continue;
    }
    if (skipped) shown.push(html`<span class="skipped">${plural(skipped, "line")} unchanged</span>`);
    skipped = 0;
    shown.push(html`<${TAGS[mark]}>${mark} ${text}<//>`);
  }
  if (skipped) shown.push(html`<span class="skipped">${plural(skipped, "line")} unchanged</span>`);
  return html`<section><h3>${title}</h3><div class="diff">${shown}</div></section>`;
}

/** The messages that a small model reads before the input. @param {Trace} trace */
export const earlierText = ({ earlier = [] }) =>
  earlier.map(({ role, text }) => `[${role}]\n${text}`).join("\n\n");

/** This turn's prompt against the previous turn's. @param {{ trace: Trace }} props */
export function Changes({ trace }) {
  /** @type {import("../lib/data.js").Data<Trace>} */
  const data = useData(trace.previous && url`/api/trace?format=json&turn=${trace.previous}`);
  if (!trace.previous) {
    return html`<${Empty} icon="layers" title="Nothing to compare with">No earlier turn of this chat has a trace.<//>`;
  }
  return loaded(
    data,
    (previous) => html`
    <p class="hint">How the prompt differs from that of the previous turn, <code>${previous.turn}</code>.</p>
    <${Difference} title="Instructions" before=${previous.system} after=${trace.system} />
    ${Boolean(trace.earlier?.length) && html`<${Difference} title="Earlier messages" before=${earlierText(previous)} after=${earlierText(trace)} />`}
    <${Difference} title="Input" before=${previous.input} after=${trace.input} />`,
  );
}
