import { ApprovalCard } from "../chat/approval.js";
import { chatHref } from "../chat/chats.js";
import { approvals } from "../chat/live.js";
import { api } from "../lib/api.js";
import { useData, usePages } from "../lib/data.js";
import { useReloadOn } from "../lib/events.js";
import { cost, dateTime, dotted, fromNow, plural, zone } from "../lib/format.js";
import { html } from "../lib/html.js";
import { go } from "../lib/router.js";
import {
  Badge,
  Button,
  Card,
  Code,
  confirmRemoval,
  Empty,
  Item,
  List,
  loaded,
  Menu,
  Page,
  show,
  toast,
} from "../ui/index.js";
import { showAnatomy } from "./parts/anatomy-dialog.js";
import { editRoutine } from "./parts/routine-form.js";
import { SettingsCard, useSettings } from "./parts/settings.js";

/** @import { Routine } from "./parts/routine-form.js" */

/** @type {Record<string, string>} */
const TONES = { active: "good", waiting: "warn", ok: "good", failed: "bad" };
const LIMITS = [
  { name: "nightly_turn", type: "switch", label: "Tidy the memory with a model each night" },
  { name: "daily_firings", type: "number", label: "Runs a day, for each routine" },
  { name: "daily_tokens", type: "number", label: "Tokens a day, for each routine" },
  { name: "daily_tokens_in_all", type: "number", label: "Tokens a day, for all of them" },
];

/** @param {{ id: number }} props */
function Runs({ id }) {
  /** @type {import("../lib/data.js").Data<{ runs: { turn: string, at: number, late: boolean, deleted: boolean, outcome: import("../chat/types.js").Outcome | null }[] }>} */
  const data = useData(`/api/loops/${id}/runs`);
  useReloadOn(data, "done");
  return loaded(
    data,
    ({ runs }) => html`<${List} empty=${html`<${Empty} icon="clock" title="It has not run yet" />`}>
    ${runs.map(
      ({ turn, at, late, deleted, outcome }) => html`<${Item} title=${dateTime(at)}
        badges=${html`<${Badge} tone=${TONES[outcome?.status ?? ""]}>${outcome?.status ?? (deleted ? "deleted with its chat" : "running")}<//>`}
        about=${dotted(late && "late", outcome && cost(outcome.usage), outcome?.reply.slice(0, 200))}
        actions=${!deleted && html`<${Button} small icon="scan-search" onClick=${() => showAnatomy(turn)}>Anatomy<//>`} />`,
    )}
  <//>`,
  );
}

/** @param {{ warning?: string }} saved */
const warn = ({ warning }) => warning && toast(warning, "bad");

/** @param {number} id @param {() => unknown} reload */
async function makeWebhook(id, reload) {
  const { url, secret } = await api.post(`/api/loops/${id}/webhook`);
  reload();
  show(
    "Its webhook",
    html`<p>The secret is shown only now. What you post is given to the routine as data.</p>
      <${Code} wrap title="Example" text=${`curl ${url} -H "Authorization: Bearer ${secret}" -d "Hello"`} />`,
  );
}

/** A routine that waits for its webhook is given one. @param {Routine & { warning?: string }} saved @param {() => unknown} reload */
function afterSaving(saved, reload) {
  warn(saved);
  return lacksWebhook(saved) ? makeWebhook(saved.id, reload) : reload();
}

/** @param {Routine} routine */
const lacksWebhook = ({ schedule, webhook }) => schedule.kind === "webhook" && !webhook;

/** @param {{ routine: Routine, reload: () => unknown }} props */
function Entry({ routine, reload }) {
  const { id, name, state, kind, due, failures, webhook } = routine;
  const path = `/api/loops/${id}`;
  const change = (/** @type {object} */ fields) => api.patch(path, fields).then(warn).then(reload);
  const save = (/** @type {object} */ fields) =>
    api.patch(path, fields).then((saved) => afterSaving(saved, reload));
  const open = state === "active" || state === "paused";

  /** @param {string} action @param {() => unknown} run */
  const confirmBreaking = (action, run) =>
    confirmRemoval(`${action} the secret?`, "Whatever uses the present secret stops working.", run, action);
  const replaceSecret = () => confirmBreaking("Replace", () => makeWebhook(id, reload));
  const remove = () =>
    confirmRemoval(
      "Delete the routine?",
      `“${name}” will not run again, and a run that has not ended is stopped.`,
      () => api.delete(path).then(reload),
    );
  const items = [
    open && { label: "Edit", icon: "pencil", run: () => editRoutine(routine, save) },
    open && {
      label: state === "paused" ? "Resume" : "Pause",
      icon: state === "paused" ? "play" : "pause",
      run: () => change({ paused: state !== "paused" }),
    },
    kind !== "reminder" && {
      label: "Past runs",
      icon: "clock",
      run: () => show(`Runs of ${name}`, html`<${Runs} id=${id} />`, { wide: true }),
    },
    { label: "Open its chat", icon: "message-circle", run: () => go(chatHref(routine.chat)) },
    open &&
      kind === "routine" && {
        label: webhook ? "Replace the webhook's secret" : "Add a webhook",
        icon: "link",
        run: webhook ? replaceSecret : () => makeWebhook(id, reload),
      },
    webhook && {
      label: "Remove the webhook",
      icon: "ban",
      run: () => confirmBreaking("Remove", () => api.delete(`${path}/webhook`).then(reload)),
    },
    { label: "Delete", icon: "trash-2", danger: true, run: remove },
  ];
  const runNow = () =>
    api.post(`${path}/run`).then(() => toast(`${name} has started. It answers in its chat.`));
  return html`<${Item} icon=${kind === "routine" ? "calendar-clock" : "clock"} title=${name}
    badges=${html`<${Badge} tone=${TONES[state]}>${state}<//>${failures > 0 && html`<${Badge} tone="bad">${plural(failures, "failure")}<//>`}`}
    about=${html`${dotted(kind !== "routine" && kind, lacksWebhook(routine) ? "it has no webhook yet" : routine.when, due && `next ${dateTime(due)} (${fromNow(due)})`, routine.model)}<span class="summary">${routine.prompt}</span>`}
    actions=${html`${open && html`<${Button} small icon="play" onClick=${runNow}>Run now<//>`}<${Menu} label="Actions for ${name}" items=${items} />`} />`;
}

export default function Routines() {
  const data = usePages("/api/loops?", "loops", (/** @type {Routine} */ routine) => routine.id);
  useReloadOn(data, "done", "approval", "message");
  const add = () =>
    editRoutine(undefined, (fields) =>
      api.post("/api/loops", fields).then((saved) => afterSaving(saved, data.reload)),
    );
  const empty = html`<${Empty} icon="calendar-clock" title="No routines yet">Make one here, or ask in a chat: “every weekday at 8, tell me the weather”.<//>`;
  return html`<${Page} title="Routines" about="Work that runs by itself, and reminders. Times are in ${zone()}."
    actions=${html`<${Button} kind="primary" icon="plus" onClick=${add}>New routine<//>`}>
    ${approvals
      .use()
      .filter(({ tool }) => tool === "loop.create")
      .map((approval) => html`<${ApprovalCard} key=${approval.id} approval=${approval} />`)}
    <${Card}>
      ${loaded(
        data,
        (routines) => html`<${List} empty=${empty}>
        ${routines.map((routine) => html`<${Entry} key=${routine.id} routine=${routine} reload=${data.reload} />`)}
      <//>`,
      )}
      ${data.more && html`<${Button} small onClick=${data.more}>Show older ones<//>`}
    <//>
    <${SettingsCard} settings=${useSettings().value} section="routines" title="Limits" fields=${LIMITS} />
  <//>`;
}
