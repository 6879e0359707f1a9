import { api } from "../lib/api.js";
import { useData } from "../lib/data.js";
import { html } from "../lib/html.js";
import { session } from "../lib/session.js";
import { Button, Card, Code, Item, List, Page, show } from "../ui/index.js";
import { pairTelegram } from "./parts/pairing.js";

async function showLink() {
  const { link } = await api.post("/api/session/link");
  show(
    "Sign in elsewhere",
    html`<p>Open this on the other device. It works once, within 15 minutes.</p>
    <${Code} wrap title="Link" text=${link} />
    <p class="hint">That device must be able to reach this address. <code>nimbus serve --host</code> sets where Nimbus listens.</p>`,
  );
}

export default function Devices() {
  const { person } = session.use();
  const bot = useData("/api/telegram").value?.bot;
  return html`<${Page} title="Your devices" about="You are signed in as ${person?.name}.">
    <${Card}><${List}>
      <${Item} icon="link" title="Another browser" about="Sign in on a phone or a second computer."
        actions=${html`<${Button} small onClick=${showLink}>Make a link<//>`} />
      <${Item} icon="send" title="Telegram" about=${bot ? `Talk to @${bot} as yourself.` : "No bot is connected. An admin can add one under People & Telegram."}
        actions=${html`<${Button} small disabled=${!bot} onClick=${() => person && pairTelegram(person)}>Pair<//>`} />
      <${Item} icon="download" title="Home screen" about="Choose Install, or Add to Home Screen, in the browser's menu. It needs HTTPS or localhost." />
    <//><//>
  <//>`;
}
