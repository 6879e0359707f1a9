// One turn: what started it, what was done, and the reply.
import { cost, dateTime, dotted, plural, tokens } from "../lib/format.js";
import { classes, html } from "../lib/html.js";
import { Badge, Button, CopyButton, Fold, Icon, Markdown, Notice, Ring } from "../ui/index.js";
import { ApprovalCard } from "./approval.js";
import { FileChip, fileUrl, isPicture } from "./attachments.js";
import { post, saidIn } from "./live.js";
import { SavedFiles } from "./saved-files.js";
import { speak, speaking, stopSpeaking } from "./speech.js";
import { RowText, Steps } from "./steps.js";

/** @import { Approval, FileRef, Outcome, Row } from "./types.js" */
/** @import { Turn } from "./turns.js" */

/** @param {FileRef} file */
const attachment = (file) =>
  isPicture(file.name)
    ? html`<a href=${fileUrl(file)} target="_blank"><img src=${fileUrl(file)} alt=${file.name} loading="lazy" /></a>`
    : html`<${FileChip} name=${file.name} href=${fileUrl(file)} />`;

/** @param {{ row: Row, onEdit: (text: string) => void }} props */
function Opener({ row, onEdit }) {
  if (row.kind === "trigger") {
    const [icon, cause] =
      row.origin === "routine" ? ["calendar-clock", "Routine"] : ["bot", "Sub-agents reported"];
    const summary = html`<${Icon} name=${icon} /><span class="step-name">${cause}</span>
      <span class="hint clip">${dotted(row.text.split("\n")[0].replace(/:$/, ""), dateTime(row.at))}</span>`;
    return html`<${Fold} class="trigger" summary=${summary}><${RowText} title="Message" row=${row} /><//>`;
  }
  return html`<div class="said">
    <span class=${row.speaker ? "hint" : "unseen"}>${row.speaker ?? "You said:"}</span>
    ${row.attachments && html`<div class="row">${row.attachments.map(attachment)}</div>`}
    ${
      row.text &&
      html`<p class="bubble as-typed" dir="auto">${row.text}</p>
      <div class="said-actions">
        <span class="hint">${dateTime(row.at)}</span>
        <${CopyButton} text=${row.text} label="Copy the message" />
        <${Button} small icon="pencil" label="Edit as a new message" onClick=${() => onEdit(row.text)} />
      </div>`
    }
  </div>`;
}

/** Who answered and what it cost. It opens Turn anatomy. @param {{ outcome: Outcome, href: string, open: boolean }} props */
function Chip({ outcome: { status, served_by: by, tool_calls: calls, usage }, href, open }) {
  const spent = dotted(calls && plural(calls, "tool call"), tokens(usage), cost(usage));
  const answered = by && status !== "failed";
  return html`<a class="chip" href=${href} aria-current=${open || undefined} title="Open Turn anatomy">
    <${Icon} name="scan-search" /><span class="unseen">Turn anatomy: </span>
    ${answered ? html`<span><strong>${by.provider}</strong> ${by.model}</span>` : html`<span>See what happened</span>`}
    ${by && html`<span>${spent}</span>`}
  </a>`;
}

/** What the turn really did, which comes from its journal and not from the model. @param {{ lines?: string[] }} props */
function Did({ lines = [] }) {
  if (!lines.length) return null;
  return html`<p class="aside did"><${Icon} name="wrench" /><span class="unseen">What was done: </span>${dotted(...lines)}</p>`;
}

/** @param {{ text: string }} props */
function SpeakButton({ text }) {
  return speaking.use() === text
    ? html`<${Button} key="stop" small icon="volume-x" label="Stop reading" onClick=${stopSpeaking} />`
    : html`<${Button} key="start" small icon="volume-2" label="Read aloud" onClick=${() => speak(text)} />`;
}

/** @param {{ turn: Turn }} props */
function Reply({ turn: { text, draft, running, outcome } }) {
  if (outcome?.status === "failed") return html`<${Notice} tone="bad"><${Markdown} text=${text} /><//>`;
  if (outcome?.status === "deferred") return html`<${Notice} icon="clock">${text}<//>`;
  if (outcome?.status === "waiting") return null; // its approvals say so
  return html`
    ${text && html`<div class=${classes(draft && "muted")}><${Markdown} text=${text} /></div>`}
    ${outcome?.ask && html`<div class="ask"><${Icon} name="circle-help" /><${Markdown} text=${outcome.ask} /></div>`}
    ${running && html`<${Ring} mode="spinner" size=${18} label="Working" />`}`;
}

/**
 * @param {{ chat: string, turn: Turn, waiting: Approval[], last: boolean, found: boolean,
 *   anatomy: { href: string, open: boolean }, onEdit: (text: string) => void }} props
 */
export function TurnView({ chat, turn, waiting, last, found, anatomy, onEdit }) {
  const { outcome, openers } = turn;
  const said = outcome ? saidIn(outcome) : turn.text;
  const typed = openers.filter((row) => row.kind === "message");
  const ended = !turn.running && outcome?.status !== "waiting" && outcome?.status !== "deferred";
  const isCommand = typed[0]?.text.startsWith("/") && !outcome?.served_by;
  const by = outcome?.served_by;
  const retry = () =>
    post({
      chat,
      text: typed.map((row) => row.text).join("\n\n"),
      attachments: typed.flatMap((row) => row.attachments ?? []),
    });

  return html`<article id=${turn.id} class=${classes("turn", found && "found")} aria-busy=${turn.running}>
    ${openers.map((row) => html`<${Opener} row=${row} onEdit=${onEdit} />`)}
    <div class="reply">
      <${Steps} turn=${turn} />
      ${turn.notices.map((text) => html`<p class="aside"><${Icon} name="arrow-right-left" />${text}</p>`)}
      <${Reply} turn=${turn} />
      <${Did} lines=${outcome?.did} />
      <${SavedFiles} steps=${turn.steps} />
      ${waiting.map((approval) => html`<${ApprovalCard} key=${approval.id} approval=${approval} />`)}
      ${
        ended &&
        html`<div class="row turn-foot">
        ${outcome && !isCommand && html`<${Chip} outcome=${outcome} ...${anatomy} />`}
        ${by?.fallback && outcome?.status !== "failed" && html`<${Badge} tone="warn">served by ${by.provider} ${by.model}<//>`}
        ${outcome?.status === "stopped" && html`<${Badge}>stopped<//>`}
        <span class="turn-actions">
          ${said && html`<${CopyButton} text=${said} label="Copy the reply" /><${SpeakButton} text=${said} />`}
          ${last && typed.length > 0 && html`<${Button} small icon="rotate-ccw" label="Retry" onClick=${retry} />`}
        </span>
      </div>`
      }
    </div>
  </article>`;
}
