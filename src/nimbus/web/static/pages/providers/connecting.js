// What the ways of adding a provider have in common.
import { api } from "../../lib/api.js";
import { changeSettings } from "../parts/settings.js";

/** @type {Record<string, string>} */
export const KEYED = {
  anthropic: "Anthropic",
  openai: "OpenAI",
  mistral: "Mistral",
  zai: "Z.ai",
  cumulo: "Cumulo",
};

export const WIRES = [
  ["chat", "OpenAI Chat Completions"],
  ["responses", "OpenAI Responses"],
  ["anthropic", "Anthropic Messages"],
];

/** @param {string} name */
export const titleOf = (name) => KEYED[name] ?? (name === "local" ? "Local model" : name);

/** The provider of `provider` or `provider/model`. @param {string} target */
export const providerOf = (target) => target.split("/")[0];

/** Leaves out what was not filled in. @param {Record<string, unknown>} values */
export const filledIn = (values) => Object.fromEntries(Object.entries(values).filter(([, value]) => value));

/** Tries the settings without saving them. @param {string} provider @param {object} settings @returns {Promise<string[]>} its models */
export const verify = async (provider, settings) =>
  (await api.post("/api/providers/verify", { provider, settings })).models;

/** @param {string} name @param {Record<string, unknown>} section */
export async function addProvider(name, section) {
  /** @type {{ providers: Record<string, { base_url: string }>, routing: { priority: string[] } }} */
  const {
    providers,
    routing: { priority },
  } = await api.get("/api/orch");
  // Merging would send the old server's key to the new address.
  if (!(name in KEYED) && name in providers && providers[name].base_url !== (section.base_url ?? "")) {
    throw new Error(`There is already a provider called ${name}. Give this one another name.`);
  }
  // A provider that a given priority list leaves out is never called.
  const unlisted = priority.length > 0 && !priority.some((target) => providerOf(target) === name);
  await changeSettings({
    providers: { [name]: section },
    ...(unlisted && { routing: { priority: [...priority, name] } }),
  });
}
