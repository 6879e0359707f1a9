import { api } from "../../lib/api.js";
import { useLoad } from "../../lib/data.js";
import { compact, plural } from "../../lib/format.js";
import { html, useState } from "../../lib/html.js";
import { Badge, Button, Card, loaded, SearchBox, Table } from "../../ui/index.js";
import { SIZES } from "./rules.js";

/** @import { Model } from "../../chat/models.js" */

const AT_FIRST = 10;

/** @type {import("../../ui/table.js").Column<Model>[]} */
const COLUMNS = [
  {
    title: "Model",
    cell: (model) =>
      html`<span class="item-title">${model.id}</span> ${!model.usable && html`<${Badge} tone="warn">unusable<//>`}`,
  },
  { title: "Provider", cell: (model) => model.provider },
  { title: "Roles", cell: (model) => model.roles.join(", ") },
  { title: "Size", cell: (model) => SIZES[model.size] },
  { title: "Context", numeric: true, cell: (model) => model.context_tokens && compact(model.context_tokens) },
];

/** @param {{ settings: unknown }} props */
export function Catalog({ settings }) {
  /** @type {import("../../lib/data.js").Data<{ models: Model[] }>} */
  const data = useLoad(() => api.get("/api/models?all=1"), settings);
  const [filter, setFilter] = useState("");
  const [all, setAll] = useState(false);
  const refresh = html`<${Button} small icon="refresh-cw" onClick=${() => api.get("/api/models?refresh=1").then(data.reload)}>Refresh<//>`;
  return html`<${Card} title="Catalog" about="The models that your keys and servers offer." actions=${refresh}>
    ${loaded(data, ({ models }) => {
      const matching = models.filter((model) =>
        [model.provider, model.id, ...model.roles, ...model.capabilities]
          .join(" ")
          .toLowerCase()
          .includes(filter.trim().toLowerCase()),
      );
      return html`
        ${models.length > 0 && html`<${SearchBox} label="Filter by name, role or capability" value=${filter} onInput=${setFilter} />`}
        <${Table} label="Models" columns=${COLUMNS} rows=${all ? matching : matching.slice(0, AT_FIRST)} empty=${html`<p class="muted">No models.</p>`} />
        ${!all && matching.length > AT_FIRST && html`<${Button} small onClick=${() => setAll(true)}>Show all ${plural(matching.length, "model")}<//>`}`;
    })}
  <//>`;
}
