// The three ways to get a model: a key, a server, or a download. The wizard shows them too.
import { api } from "../../lib/api.js";
import { useData, usePolling } from "../../lib/data.js";
import { bytes, plural } from "../../lib/format.js";
import { html, useEffect, useState } from "../../lib/html.js";
import {
  Badge,
  Button,
  complain,
  Field,
  Fold,
  Form,
  Item,
  List,
  loaded,
  Notice,
  Progress,
  Tabs,
} from "../../ui/index.js";
import { addProvider, filledIn, KEYED, titleOf, verify, WIRES } from "./connecting.js";

/** @typedef {{ onAdded: (news: string) => void }} Props */

/** @param {Props} props */
function WithKey({ onAdded }) {
  /** @param {Record<string, string>} values */
  async function add({ provider, ...rest }) {
    const models = await verify(provider, filledIn(rest));
    await addProvider(provider, filledIn(rest));
    onAdded(`${titleOf(provider)} accepted the key, and offers ${plural(models.length, "model")}.`);
  }
  return html`<${Form} submit="Verify and save" onSubmit=${add}>
    <${Field} label="Provider" name="provider" options=${Object.entries(KEYED)} />
    <${Field} label="API key" name="api_key" type="password" autocomplete="new-password" required
      hint="It is kept on the machine that runs Nimbus, and never shown again." />
    <${Fold} summary="Use another address">
      <${Field} label="Address" name="base_url" type="url" hint="For a proxy or a region." />
    <//>
  <//>`;
}

/** @param {Props} props */
function WithServer({ onAdded }) {
  /** @type {import("../../lib/data.js").Data<{ servers: { name: string, base_url: string, models: string[] }[] }>} */
  const nearby = useData("/api/providers/nearby");

  /** @param {Record<string, string>} values */
  async function add({ name, ...rest }) {
    const model = rest.model || (await verify(name, filledIn(rest)))[0];
    if (!model) throw new Error("The server answered, but lists no model. Type the model's name.");
    await addProvider(name, filledIn({ ...rest, model }));
    onAdded(`${name} is set up, with ${model}.`);
  }

  return loaded(
    nearby,
    ({ servers }) => html`
    ${servers.map(
      ({ name, base_url, models }) => html`<div class="card">
        <${Form} submit="Use this server" onSubmit=${(/** @type {object} */ values) => add({ name, base_url, ...values })}>
          <div><strong>Found on this machine: ${name}</strong><span class="hint">${base_url}</span></div>
          <${Field} label="Model" name="model" options=${models} />
        <//>
      </div>`,
    )}
    ${
      !servers.length &&
      html`<${Notice} action=${html`<${Button} small onClick=${nearby.reload}>Look again<//>`}>
      No Ollama, llama.cpp, LM Studio or vLLM was found on this machine.
    <//>`
    }
    <${Fold} open=${!servers.length} summary="Enter an address">
      <${Form} submit="Connect" onSubmit=${add}>
        <${Field} label="Address" name="base_url" type="url" placeholder="http://localhost:11434/v1" required />
        <div class="fields">
          <${Field} label="Name" name="name" value="custom" maxlength="32" required />
          <${Field} label="Protocol" name="wire" options=${WIRES} />
          <${Field} label="Key, if it needs one" name="api_key" type="password" autocomplete="new-password" />
          <${Field} label="Model's name" name="model" placeholder="The first that it lists" />
        </div>
      <//>
    <//>`,
  );
}

/** @param {Props} props */
function WithDownload({ onAdded }) {
  /**
   * @type {import("../../lib/data.js").Data<{ state: string, model: string, step: string, done: number, total: number,
   *   error: string, installed: boolean, choices: { name: string, note: string, size: number, here: boolean }[] }>}
   */
  const local = useData("/api/local");
  const [chosen, setChosen] = useState("");
  const fetching = local.value?.state === "downloading";
  const arrived = local.value?.state === "ready" && local.value.model === chosen;
  usePolling(local, fetching, 500);
  useEffect(() => {
    if (arrived)
      addProvider("local", { model: chosen }).then(() => onAdded(`${chosen} is on this machine.`), complain);
  }, [arrived]);

  /** @param {string} model */
  async function download(model) {
    await api.post("/api/local", { model });
    await local.reload();
    setChosen(model);
  }

  return loaded(
    local,
    ({ installed, choices, state, model, step, done, total, error }) => html`
    ${
      !installed &&
      html`<${Notice} tone="warn">
      This needs the local runtime: <code>pip install "nimbus-orchestrator[local]"</code>
    <//>`
    }
    ${state === "failed" && html`<${Notice} tone="bad">${error}<//>`}
    <${List}>${choices.map(({ name, note, size, here }) => {
      const mine = fetching && model === name;
      const action = html`<${Button} small icon=${!here && "download"} disabled=${!installed || (fetching && (!mine || chosen))}
        onClick=${() => download(name)}>${here || (mine && !chosen) ? "Use" : "Download"}<span class="unseen"> ${name}</span><//>`;
      return html`<${Item} title=${name} about=${note} badges=${html`<${Badge}>${bytes(size)}<//>`} actions=${action}>
        ${
          mine &&
          html`<${Progress} label="Downloading ${name}" value=${done} max=${total || 1} />
          <span class="hint">${total ? `${step}: ${bytes(done)} of ${bytes(total)}` : "Starting…"}</span>`
        }
      <//>`;
    })}<//>`,
  );
}

/** @type {Record<string, import("../../lib/html.js").View>} */
const WAYS = { "API key": WithKey, "Own server": WithServer, "Local model": WithDownload };

/** @param {Props} props */
export function AddProvider({ onAdded }) {
  const [way, setWay] = useState("API key");
  return html`<div class="stack">
    <${Tabs} label="Kind of provider" value=${way} options=${Object.keys(WAYS)} onChange=${setWay} />
    <${WAYS[way]} onAdded=${onAdded} />
  </div>`;
}
