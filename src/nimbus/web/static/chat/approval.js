import { ApiError, api } from "../lib/api.js";
import { fromNow, pretty } from "../lib/format.js";
import { html } from "../lib/html.js";
import { route } from "../lib/router.js";
import { Button, Field, Icon, openForm } from "../ui/index.js";
import { chatHref } from "./chats.js";
import { approvals } from "./live.js";

/** @typedef {import("./types.js").Approval & { title: string, always: string, asked_by: string, own_chat: boolean }} Listed */

/** Says nothing inside the chat that asked, unless a routine did. @param {{ approval: Listed & { routine?: number } }} props */
function Asker({ approval: { asked_by, own_chat, chat, routine } }) {
  const here = own_chat && route.value.parts[0] === chat;
  if (here && !routine) return null;
  return html`<p class="muted">Asked by ${own_chat && !here ? html`<a href=${chatHref(chat)}>${asked_by}</a>` : asked_by}.</p>`;
}

/** A request for a yes or no, with exactly what would be done. @param {{ approval: Listed }} props */
export function ApprovalCard({ approval }) {
  /** @param {{ approve: boolean, always?: boolean, reason?: string }} verdict */
  async function decide(verdict) {
    const dismiss = () => approvals.set(approvals.value.filter((other) => other.id !== approval.id));
    try {
      await api.post(`/api/approvals/${approval.id}`, verdict);
    } catch (error) {
      if (error instanceof ApiError && ["not_found", "conflict"].includes(error.code)) dismiss();
      throw error;
    }
    dismiss();
  }

  const refuse = () =>
    openForm({
      title: "Refuse this request",
      body: html`<${Field} label="Reason" name="reason" maxlength="1000" hint="Optional. The model is told." />`,
      submit: "Refuse",
      onSubmit: ({ reason }) => decide({ approve: false, reason }),
    });

  return html`<div class="approval" role="group" aria-label="Approval of ${approval.tool}">
    <strong><${Icon} name="shield-question-mark" /><span>${approval.title}</span></strong>
    <${Asker} approval=${approval} />
    <p class="muted">${approval.why}</p>
    ${
      Object.keys(approval.arguments).length > 0 &&
      html`<dl tabindex="0">
      ${Object.entries(approval.arguments).map(
        ([name, value]) =>
          html`<dt>${name}</dt><dd>${typeof value === "string" ? value : pretty(value)}</dd>`,
      )}
    </dl>`
    }
    ${approval.always && html`<p class="muted">“Always allow” covers ${approval.always}.</p>`}
    <div class="row">
      <${Button} small kind="primary" onClick=${() => decide({ approve: true })}>Approve<//>
      ${approval.always && html`<${Button} small onClick=${() => decide({ approve: true, always: true })}>Always allow<//>`}
      <${Button} small onClick=${refuse}>Refuse<//>
      <span class="hint">Expires ${fromNow(approval.expires)}</span>
    </div>
  </div>`;
}
