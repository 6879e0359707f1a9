import { api } from "../lib/api.js";
import { fromNow, pretty } from "../lib/format.js";
import { html } from "../lib/html.js";
import { Button, Field, Icon, openForm } from "../ui/index.js";
import { approvals } from "./live.js";

/** A request for a yes or no, with exactly what would be done. @param {{ approval: import("./types.js").Approval }} props */
export function ApprovalCard({ approval }) {
  /** @param {{ approve: boolean, always?: boolean, reason?: string }} verdict */
  async function decide(verdict) {
    await api.post(`/api/approvals/${approval.id}`, verdict);
    approvals.set(approvals.value.filter((other) => other.id !== approval.id));
  }

  const refuse = () =>
    openForm({
      title: `Refuse ${approval.tool}`,
      body: html`<${Field} label="Reason" name="reason" maxlength="1000" hint="Optional. The model is told." />`,
      submit: "Refuse",
      onSubmit: ({ reason }) => decide({ approve: false, reason }),
    });

  return html`<div class="approval" role="group" aria-label="Approval of ${approval.tool}">
    <strong><${Icon} name="shield-question-mark" /><span>Allow <code>${approval.tool}</code>?</span></strong>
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
    <div class="row">
      <${Button} small kind="primary" onClick=${() => decide({ approve: true })}>Approve<//>
      ${approval.kind === "call" && html`<${Button} small onClick=${() => decide({ approve: true, always: true })}>Always allow<//>`}
      <${Button} small onClick=${refuse}>Refuse<//>
      <span class="hint">Expires ${fromNow(approval.expires)}</span>
    </div>
  </div>`;
}
