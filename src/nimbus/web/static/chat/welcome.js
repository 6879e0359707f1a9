import { html } from "../lib/html.js";
import { StatusRing } from "../shell/status-ring.js";
import { Button } from "../ui/index.js";

const OPENINGS = [
  ["sparkles", "What can you do?", "What can you do for me?"],
  ["brain", "Remember something", "Remember that "],
  ["clock", "Set a reminder", "/remind 30m "],
  ["calendar-clock", "Start a routine", "Every weekday at 8:00, "],
];

export function Greeting() {
  const hour = new Date().getHours();
  const part = hour < 5 || hour >= 18 ? "evening" : hour < 12 ? "morning" : "afternoon";
  return html`<div class="greeting">
    <${StatusRing} size=${56} />
    <h2>Good ${part}</h2>
    <p class="muted">Ask anything. Every reply shows which model answered and what it cost.</p>
  </div>`;
}

/** Beginnings of a message, for the person to finish. @param {{ onPick: (text: string) => void }} props */
export const Openings = ({ onPick }) => html`<div class="openings">
  ${OPENINGS.map(([icon, label, text]) => html`<${Button} icon=${icon} onClick=${() => onPick(text)}>${label}<//>`)}
</div>`;
