import { api, url } from "../lib/api.js";
import { useData } from "../lib/data.js";
import { html, useState } from "../lib/html.js";
import { Badge, Button, Card, Empty, Item, List, loaded, Page, SearchBox, Tabs } from "../ui/index.js";
import { Folders } from "./parts/folders.js";
import { SettingsCard, useSettings } from "./parts/settings.js";

/** @typedef {{ name: string, description: string, read_only: boolean, obstacle: string, always_allowed: boolean }} Tool */

const VIEWS = ["All tools", "Web, folders and shell"];
const WEB = [
  { name: "fetch", type: "switch", label: "Let it read web pages" },
  {
    name: "search",
    label: "Search engine",
    options: [
      ["", "None"],
      ["tavily", "Tavily"],
      ["brave", "Brave"],
      ["searxng", "SearXNG"],
    ],
  },
  { name: "search_key", type: "password", label: "Key for Tavily or Brave" },
  { name: "search_url", type: "url", label: "Address of your SearXNG" },
  {
    name: "allow_hosts",
    type: "list",
    label: "Private hosts that it may read",
    hint: "One a line, such as nas.local:8080.",
  },
];
const SHELL = [
  { name: "enabled", type: "switch", label: "Let it run programs on this machine" },
  { name: "programs", type: "list", label: "Allowed commands", hint: "One a line, such as git status." },
  {
    name: "scripts",
    type: "list",
    label: "Allowed scripts of skills",
    hint: "One a line, as skill/path. * stands for any part.",
  },
  { name: "folder", label: "Working folder", placeholder: "The project named shell" },
  { name: "timeout", type: "number", label: "Seconds for a command" },
];

/** @param {{ tool: Tool, reload: () => unknown }} props */
function Entry({ tool: { name, description, read_only, obstacle, always_allowed }, reload }) {
  const askAgain = () => api.delete(url`/api/tools/${name}/allowance`).then(reload);
  const badges = html`
    ${read_only && html`<${Badge}>read-only<//>`}
    ${obstacle && html`<${Badge} tone="warn">unavailable<//>`}
    ${always_allowed && html`<${Badge} tone="accent">always allowed<//>`}`;
  return html`<${Item} title=${html`<code>${name}</code>`} badges=${badges} about=${html`${description}${obstacle && html`<span class="summary">${obstacle}</span>`}`}
    actions=${always_allowed && html`<${Button} small onClick=${askAgain}>Ask again<//>`} />`;
}

function AllTools() {
  /** @type {import("../lib/data.js").Data<{ tools: Tool[] }>} */
  const data = useData("/api/tools");
  const [filter, setFilter] = useState("");
  const empty = html`<${Empty} icon="search" title="No tool matches" />`;
  return html`<${SearchBox} label="Filter the tools" value=${filter} onInput=${setFilter} />
    <${Card}>${loaded(
      data,
      ({ tools }) => html`<${List} empty=${empty}>
      ${tools
        .filter((tool) =>
          `${tool.name} ${tool.description}`.toLowerCase().includes(filter.trim().toLowerCase()),
        )
        .toSorted(
          (a, b) => Number(b.always_allowed) - Number(a.always_allowed) || a.name.localeCompare(b.name),
        )
        .map((tool) => html`<${Entry} key=${tool.name} tool=${tool} reload=${data.reload} />`)}
    <//>`,
    )}<//>`;
}

export default function Tools() {
  const settings = useSettings().value;
  const [view, setView] = useState(VIEWS[0]);
  return html`<${Page} title="Tools" about="What the assistant can do. MCP servers add more.">
    ${settings && html`<${Tabs} label="Part of the page" value=${view} options=${VIEWS} onChange=${setView} />`}
    ${
      view === VIEWS[0]
        ? html`<${AllTools} />`
        : html`<${SettingsCard} settings=${settings} section="web" title="The web" fields=${WEB} />
        <${Folders} folders=${settings?.folders} />
        <${SettingsCard} settings=${settings} section="shell" title="Shell" fields=${SHELL} />`
    }
  <//>`;
}
