import { api } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { confirmRemoval, Fold, openForm, toast } from "../../ui/index.js";
import { changeSettings, patchOf, settingFields } from "../parts/settings.js";
import { KEYED, providerOf, titleOf, WIRES } from "./connecting.js";

/** @import { Section, Setting } from "../parts/settings.js" */

/** @type {Setting[]} */
const USUAL = [
  { name: "model", label: "Model", list: "provider-models", placeholder: "The provider's usual one" },
  {
    name: "subagent_model",
    label: "Model for sub-agents",
    list: "provider-models",
    placeholder: "The provider's usual one",
  },
  { name: "monthly_dollars", label: "Monthly budget in dollars", type: "number", placeholder: "No limit" },
  { name: "monthly_tokens", label: "Monthly budget in tokens", type: "number", placeholder: "No limit" },
];
/** @type {Setting[]} */
const CONNECTION = [
  { name: "api_key", label: "API key", type: "password", hint: "Type a new one to replace it." },
  { name: "base_url", label: "Address", type: "url", placeholder: "The provider's usual one" },
];
/** @type {Setting[]} */
const RARE = [
  { name: "context_tokens", label: "Context window in tokens", type: "number" },
  { name: "connect_timeout", label: "Seconds to connect", type: "number" },
  { name: "first_token_timeout", label: "Seconds to the first token", type: "number" },
  { name: "idle_timeout", label: "Seconds of silence allowed", type: "number" },
];

/** @param {string} name @param {Section} section */
export async function editProvider(name, section) {
  /** @type {import("../../chat/models.js").Model[]} */
  const models = (await api.get("/api/models")).models;
  const wire = name in KEYED ? [] : [{ name: "wire", label: "Protocol", options: WIRES }];
  const main = name === "local" ? USUAL : [...USUAL, ...CONNECTION, ...wire];
  openForm({
    title: `Edit ${titleOf(name)}`,
    wide: true,
    body: html`<div class="fields">${settingFields(main, section)}</div>
      <datalist id="provider-models">
        ${models.filter((model) => model.provider === name && model.roles.includes("subagent")).map(({ id }) => html`<option value=${id} />`)}
      </datalist>
      <${Fold} summary="Window and timeouts"><div class="fields">${settingFields(RARE, section)}</div><//>`,
    onSubmit(values) {
      const shown = [...main, ...RARE].filter((field) => field.name in values);
      return changeSettings({ providers: { [name]: patchOf(shown, section, values) } });
    },
  });
}

/** @param {string} name @param {Section} routing */
export function removeProvider(name, routing) {
  const without = (/** @type {string[]} */ targets) =>
    targets.filter((target) => providerOf(target) !== name);
  confirmRemoval(
    `Remove ${titleOf(name)}?`,
    "Its key and settings are deleted. Chats and traces stay.",
    async () => {
      const lists = {
        priority: without(routing.priority),
        subagent_priority: without(routing.subagent_priority),
      };
      await changeSettings({ providers: { [name]: null }, routing: lists });
      if (name in (await api.get("/api/orch")).providers)
        toast("It is still set up, by the environment or by --local.", "bad");
    },
    "Remove",
  );
}
