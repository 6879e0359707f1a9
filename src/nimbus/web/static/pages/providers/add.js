// The three ways to get a model: a key, a server, or a download. The wizard shows them too.
import { api } from "../../lib/api.js";
import { useData, usePolling } from "../../lib/data.js";
import { bytes } from "../../lib/format.js";
import { html, useEffect, useState } from "../../lib/html.js";
import { Badge, Button, complain, Item, List, loaded, Notice, Progress, Tabs } from "../../ui/index.js";
import { addProvider } from "./connecting.js";
import { WithKey } from "./with-key.js";
import { WithServer } from "./with-server.js";

/** @typedef {{ known: import("./connecting.js").Known[], onAdded: (news: string) => void }} Props */

/** @param {Props} props */
function WithDownload({ onAdded }) {
  /**
   * @type {import("../../lib/data.js").Data<{ state: string, model: string, step: string, done: number, total: number,
   *   error: string, warning: string, installed: boolean, choices: { name: string, note: string, size: number, here: boolean }[] }>}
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
    ({ installed, choices, state, model, step, done, total, error, warning }) => html`
    ${
      !installed &&
      html`<${Notice} tone="warn">
      This needs the local runtime: <code>pip install "nimbus-orchestrator[local]"</code>
    <//>`
    }
    ${state === "failed" && html`<${Notice} tone="bad">${error}<//>`}
    ${warning && html`<${Notice} tone="warn">${warning}<//>`}
    <${List}>${choices.map(({ name, note, size, here }) => {
      const mine = fetching && model === name;
      const action = html`<${Button} small icon=${!here && "download"} disabled=${!installed || (fetching && (!mine || chosen))}
        onClick=${() => download(name)}>${here || (mine && !chosen) ? "Use" : "Download"}<span class="unseen"> ${name}</span><//>`;
      return html`<${Item} title=${name} about=${note} badges=${html`<${Badge}>${bytes(size)}<//>`} actions=${action}>
        ${
          mine &&
          html`<${Progress} label="Downloading ${name}" value=${done} max=${total || 1} />
          <span class="hint">${total ? `${step}: ${bytes(done)} of ${bytes(total)}` : `${step || "Starting"}…`}</span>`
        }
      <//>`;
    })}<//>`,
  );
}

/** @type {Record<string, import("../../lib/html.js").View>} */
const WAYS = { "API key": WithKey, "Own server": WithServer, "Local model": WithDownload };

/** @param {Pick<Props, "onAdded">} props */
export function AddProvider({ onAdded }) {
  /** @type {import("../../lib/data.js").Data<{ providers: Props["known"] }>} */
  const known = useData("/api/providers/known");
  const [way, setWay] = useState("API key");
  return html`<div class="stack">
    <${Tabs} label="Kind of provider" value=${way} options=${Object.keys(WAYS)} onChange=${setWay} />
    ${loaded(known, ({ providers }) => html`<${WAYS[way]} known=${providers} onAdded=${onAdded} />`)}
  </div>`;
}
