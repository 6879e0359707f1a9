import { chats, titleOf } from "../../chat/chats.js";
import { ModelField } from "../../chat/models.js";
import { zone } from "../../lib/format.js";
import { html, useState } from "../../lib/html.js";
import { Field, openForm } from "../../ui/index.js";

/** @typedef {{ kind: string, at?: string, days?: string[], every_seconds?: number, expr?: string }} Schedule */

/**
 * @typedef {{ id: number, kind: string, name: string, prompt: string, chat: string, model: string, state: string,
 *   failures: number, schedule: Schedule, when: string, due: number | null, webhook: boolean }} Routine
 */

const DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const KINDS = [
  ["daily", "Every day"],
  ["weekly", "On some days"],
  ["interval", "At an interval"],
  ["once", "Once"],
  ["cron", "Cron expression"],
  ["webhook", "When its webhook is called"],
];

/** A one-time routine's moment in the assistant's zone, as a date field takes it. @param {Routine} [routine] */
function wallClock(routine) {
  if (routine?.schedule.kind !== "once") return undefined;
  const at = routine.schedule.at ?? "";
  const hasOffset = /(Z|[-+]\d\d:\d\d)$/.test(at);
  if (!routine.due && !hasOffset) return at.slice(0, 16);
  const moment = new Date(routine.due ? routine.due * 1000 : at);
  // Sweden writes dates and times in the ISO order.
  const written = moment.toLocaleString("sv-SE", { timeZone: zone() });
  return written.slice(0, 16).replace(" ", "T");
}

/** @param {{ routine?: Routine }} props */
function ScheduleFields({ routine }) {
  const schedule = routine?.schedule ?? { kind: "daily" };
  const [kind, setKind] = useState(schedule.kind);
  const {
    at,
    expr,
    every_seconds: seconds = 3600,
    days = DAYS.slice(0, 5),
  } = kind === schedule.kind ? schedule : /** @type {Schedule} */ ({});
  const time = {
    label: "Time",
    name: "at",
    value: at ?? "08:00",
    type: /^\d\d:\d\d$/.test(at ?? "08:00") ? "time" : "text",
  };
  const field = {
    daily: time,
    weekly: time,
    interval: {
      label: "Minutes between runs",
      name: "minutes",
      type: "number",
      min: 5,
      step: "any",
      value: seconds / 60,
    },
    once: { label: "Date and time", name: "at", type: "datetime-local", value: wallClock(routine) },
    cron: { label: "Expression", name: "expr", value: expr, placeholder: "0 8 * * 1-5" },
  }[kind];
  return html`<div class="fields">
      <${Field} label="Runs" name="kind" value=${schedule.kind} options=${KINDS}
        onChange=${(/** @type {{ currentTarget: HTMLSelectElement }} */ event) => setKind(event.currentTarget.value)} />
      ${field && html`<${Field} key=${kind} required hint=${kind !== "interval" && `In ${zone()}`} ...${field} />`}
    </div>
    ${
      kind === "weekly" &&
      html`<div class="row days" role="group" aria-label="Days">
      ${DAYS.map(
        (day) =>
          html`<label><input type="checkbox" name=${day} defaultChecked=${days.some((given) => given.toLowerCase().startsWith(day))} />${day}</label>`,
      )}
    </div>`
    }`;
}

/** @param {Record<string, any>} values @returns {Schedule} */
const scheduleOf = (values) => ({
  kind: values.kind,
  at: values.at,
  expr: values.expr,
  every_seconds: values.minutes && Math.round(values.minutes * 60),
  days: values.kind === "weekly" ? DAYS.filter((day) => values[day]) : undefined,
});

/** @param {Routine | undefined} routine @param {(fields: object) => unknown} onSave */
export function editRoutine(routine, onSave) {
  const chat = routine?.chat ?? "main";
  const places = new Map([[chat, chat]]);
  for (const known of chats.value.list ?? []) places.set(known.id, titleOf(known));
  openForm({
    title: routine ? "Edit the routine" : "New routine",
    wide: true,
    body: html`<${Field} label="Name" name="name" value=${routine?.name} maxlength="200" required placeholder="Morning briefing" />
      <${Field} label="What to do" name="prompt" rows="4" value=${routine?.prompt} required />
      <${ScheduleFields} routine=${routine} />
      <div class="fields">
        <${Field} label="Answers in the chat" name="chat" value=${chat} options=${[...places]} />
        <${ModelField} usual value=${routine?.model} />
      </div>`,
    onSubmit: (values) =>
      onSave({
        name: values.name,
        prompt: values.prompt,
        chat: values.chat,
        model: values.model,
        // A time that was not touched keeps its seconds.
        schedule: values.kind === "once" && values.at === wallClock(routine) ? undefined : scheduleOf(values),
      }),
  });
}
