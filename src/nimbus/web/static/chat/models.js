import { useData } from "../lib/data.js";
import { html } from "../lib/html.js";
import { Field, loaded } from "../ui/index.js";

/**
 * @typedef {{ provider: string, id: string, roles: string[], size: string, capabilities: string[],
 *   context_tokens: number | null, usable: boolean }} Model
 */

/**
 * A field named `model`, which chooses among those that can lead a turn.
 * @param {{ value?: string, usual?: boolean, hint?: string, except?: string }} props `usual` offers no choice in particular
 */
export function ModelField({ value = "", usual, hint, except }) {
  /** @type {import("../lib/data.js").Data<{ models: Model[] }>} */
  const catalog = useData("/api/models");
  return loaded(catalog, ({ models }) => {
    const names = models
      .filter((model) => model.roles.includes("orchestrator"))
      .map((model) => `${model.provider}/${model.id}`);
    const listed = [...new Set([...names, value])]
      .filter(Boolean)
      .sort((a, b) => Number(a === except) - Number(b === except));
    const options = usual ? [["", "Follow the priority order"], ...listed] : listed;
    return html`<${Field} label="Model" name="model" value=${value} options=${options} hint=${hint} />`;
  });
}
