import { api, url } from "../lib/api.js";
import { useLoad, usePolling } from "../lib/data.js";
import { plural, pretty, words } from "../lib/format.js";
import { html } from "../lib/html.js";
import {
  Badge,
  Button,
  Card,
  Code,
  confirmRemoval,
  Empty,
  Field,
  Fold,
  Item,
  List,
  loaded,
  Menu,
  Notice,
  openForm,
  Page,
  Switch,
  show,
  toast,
} from "../ui/index.js";
import { editServer } from "./parts/mcp-form.js";
import { changeSettings, useSettings } from "./parts/settings.js";

/** @typedef {{ name: string, state: string, error: string, target: string, enabled: boolean, tools: string[], dropped: object, output: string[] }} Server */

/** @type {Record<string, string>} */
const TONES = { ready: "good", failed: "bad", starting: "accent", reconnecting: "warn", sign_in: "warn" };
const UNSETTLED = ["starting", "reconnecting", "sign_in"];

/** @param {() => unknown} reload */
function importServers(reload) {
  openForm({
    title: "Import servers",
    wide: true,
    submit: "Import",
    body: html`<${Field} label="Another client's settings, as JSON, YAML or TOML" name="text" rows="10" class="input mono" required />`,
    async onSubmit({ text }) {
      const { added, skipped, notes } = await api.post("/api/mcp/import", { text });
      const remarks = [
        ...Object.entries(skipped).map(([name, why]) => `${name} was skipped: ${why}`),
        ...Object.entries(notes).map(([name, said]) => `${name}: ${said.join(" ")}`),
      ];
      if (!added.length) throw new Error(remarks.join(" ")); // which keeps the text in the form
      await reload();
      const title = `${plural(added.length, "server")} added`;
      if (remarks.length)
        show(
          title,
          remarks.map((remark) => html`<${Notice} tone="warn">${remark}<//>`),
        );
      else toast(`${title}.`);
    },
  });
}

/** @param {{ server: Server, onEdit: () => void, reload: () => unknown }} props */
function Entry({ server: { name, state, error, target, enabled, tools, dropped, output }, onEdit, reload }) {
  const path = url`/api/mcp/${name}`;
  async function signIn() {
    const address = new URL((await api.post(`${path}/sign-in`)).url);
    if (!/^https?:$/.test(address.protocol)) throw new Error("The server gave no web address to sign in at.");
    show(
      `Sign in to ${name}`,
      html`<${Button} kind="primary" icon="external-link" href=${address.href} target="_blank" rel="noreferrer">Continue at ${address.host}<//>`,
    );
  }
  const remove = () =>
    confirmRemoval(
      `Remove ${name}?`,
      "Its tools and its sign-in go with it.",
      () => api.delete(path).then(reload),
      "Remove",
    );
  const items = [
    { label: "Edit", icon: "pencil", run: onEdit },
    enabled && { label: "Restart", icon: "refresh-cw", run: () => api.post(`${path}/restart`).then(reload) },
    { label: "Remove", icon: "trash-2", danger: true, run: remove },
  ];
  const actions = html`
    ${state === "sign_in" && html`<${Button} small kind="primary" onClick=${signIn}>Sign in<//>`}
    <${Switch} hideLabel label="Use ${name}" checked=${enabled} onChange=${(/** @type {boolean} */ on) => changeSettings({ mcp: { [name]: { enabled: on } } })} />
    <${Menu} label="Actions for ${name}" items=${items} />`;
  return html`<${Item} icon="plug" title=${name} badges=${html`<${Badge} tone=${TONES[state]}>${words(state)}<//>`} about=${target} actions=${actions}>
    ${error && html`<${Notice} tone="warn">${error}<//>`}
    ${tools.length > 0 && html`<${Fold} summary=${plural(tools.length, "tool")}><p class="mono muted">${tools.join(", ")}</p><//>`}
    ${Object.keys(dropped).length > 0 && html`<${Fold} summary="Tools left out"><${Code} wrap text=${pretty(dropped)} /><//>`}
    ${output.length > 0 && html`<${Fold} summary="Its output"><${Code} wrap text=${output.join("\n")} /><//>`}
  <//>`;
}

export default function Mcp() {
  const settings = useSettings();
  /** @type {import("../lib/data.js").Data<{ servers: Server[] }>} */
  const data = useLoad(() => api.get("/api/mcp"), settings.value);
  usePolling(
    data,
    data.value?.servers.some(({ state }) => UNSETTLED.includes(state)),
  );
  const known = settings.value?.mcp ?? {};
  const actions = html`<${Button} onClick=${() => importServers(settings.reload)}>Import<//>
    <${Button} kind="primary" icon="plus" onClick=${() => editServer(known)}><span>Add<span class="wide-only"> a server</span></span><//>`;
  const empty = html`<${Empty} icon="plug" title="No servers yet">Add one, or import the list from another client.<//>`;
  return html`<${Page} title="MCP servers" about="Each server gives the assistant more tools." actions=${actions}>
    <${Card}>${loaded(settings, () =>
      loaded(
        data,
        ({ servers }) => html`<${List} empty=${empty}>
      ${servers.map((server) => html`<${Entry} key=${server.name} server=${server} reload=${settings.reload} onEdit=${() => editServer(known, server.name)} />`)}
    <//>`,
      ),
    )}<//>
  <//>`;
}
