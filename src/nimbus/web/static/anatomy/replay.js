import { saidIn } from "../chat/live.js";
import { ModelField } from "../chat/models.js";
import { api } from "../lib/api.js";
import { compact, dollars, dotted, plural } from "../lib/format.js";
import { html, useEffect, useRef, useState } from "../lib/html.js";
import { Form, Markdown, Notice } from "../ui/index.js";

/** @import { Outcome } from "../chat/types.js" */

/** @param {Outcome | null} outcome */
const hostOf = (outcome) =>
  outcome?.served_by ? `${outcome.served_by.provider}/${outcome.served_by.model}` : "";

/** @param {{ title: string, outcome: Outcome }} props */
function Answer({ title, outcome }) {
  const { usage, tool_calls: calls } = outcome;
  const cost = dotted(
    plural(calls, "tool call"),
    `${compact(usage.input_tokens + usage.output_tokens)} tokens`,
    dollars(usage.dollars),
  );
  return html`<div class="answer" role="group" aria-label=${title}>
    <div><h3>${title}</h3><span class="hint">${hostOf(outcome)}</span></div>
    ${outcome.status === "failed" ? html`<${Notice} tone="bad"><${Markdown} text=${outcome.reply} /><//>` : html`<${Markdown} text=${saidIn(outcome)} />`}
    <span class="hint">${cost}</span>
  </div>`;
}

/** @param {{ trace: import("./types.js").Trace }} props */
export function Replay({ trace }) {
  const [replayed, setReplayed] = useState(/** @type {Outcome | undefined} */ (undefined));
  const answers = useRef(/** @type {HTMLElement | null} */ (null));
  // On a phone the replay is under the original, out of sight.
  useEffect(() => void answers.current?.children[1]?.scrollIntoView({ block: "nearest" }), [replayed]);
  /** @param {Record<string, string>} values */
  const run = async ({ model }) =>
    setReplayed((await api.post("/api/replay", { turn: trace.turn, model })).replay);
  const hint =
    "It gets the same prompt and the recorded tool results. No tool runs, and nothing changes but the spend.";
  return html`<${Form} submit="Replay the turn" onSubmit=${run}>
      <${ModelField} except=${hostOf(trace.outcome)} hint=${hint} />
    <//>
    <div class="answers" aria-live="polite" ref=${answers}>
      <${Answer} title="Original" outcome=${trace.outcome} />
      ${replayed && html`<${Answer} title="Replay" outcome=${replayed} />`}
    </div>`;
}
