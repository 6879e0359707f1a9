import { useData } from "../lib/data.js";
import { html } from "../lib/html.js";
import { Badge, Button, Card, Item, List, loaded, Notice, Page } from "../ui/index.js";

export default function Health() {
  /** @type {import("../lib/data.js").Data<{ checks: { name: string, ok: boolean, detail: string, fix: string, page: string }[] }>} */
  const data = useData("/api/doctor");
  return html`<${Page} title="Health" about="Everything that Nimbus depends on, and how to mend what is wrong."
    actions=${html`<${Button} icon="refresh-cw" onClick=${data.reload}>Check again<//>`}>
    <${Card}>${loaded(
      data,
      ({ checks }) => html`<${List}>
      ${checks.map(
        ({
          name,
          ok,
          detail,
          fix,
          page,
        }) => html`<${Item} title=${name[0].toUpperCase() + name.slice(1)} about=${detail} actions=${html`<${Badge} tone=${ok ? "good" : "bad"}>${ok ? "fine" : "problem"}<//>`}>
          ${fix && html`<${Notice} icon="lightbulb" action=${page && html`<${Button} small href="#/${page}">Go there<//>`}>${fix}<//>`}
        <//>`,
      )}
    <//>`,
    )}<//>
  <//>`;
}
