import { ChatView } from "../chat/view.js";
import { useLoad } from "../lib/data.js";
import { connect, online } from "../lib/events.js";
import { html, useEffect, useRef, useState } from "../lib/html.js";
import { route } from "../lib/router.js";
import { refreshSession, session } from "../lib/session.js";
import { firstRun, PAGES } from "../pages/index.js";
import { Dialogs } from "../ui/dialog.js";
import { Button, Empty, Loading, Notice, Page, Spinner } from "../ui/index.js";
import { drawer } from "../ui/layout.js";
import { Toasts } from "../ui/toast.js";
import { Sidebar } from "./sidebar.js";
import { SignIn } from "./sign-in.js";

/** @typedef {import("../lib/router.js").Route} Route */

/** @param {{ entry: import("../pages/index.js").PageEntry, route: Route }} props */
function LazyPage({ entry, route }) {
  const { value, error } = useLoad(entry.load, entry);
  if (value) return html`<${value.default} route=${route} />`;
  const reload = html`<${Button} small onClick=${() => location.reload()}>Reload<//>`;
  return html`<${Page} title=${entry.title}>
    ${error ? html`<${Notice} tone="bad" action=${reload}>This page could not be loaded.<//>` : html`<${Loading} />`}
  <//>`;
}

/** @param {{ route: Route }} props */
function View({ route }) {
  if (route.page === "chat") return html`<${ChatView} route=${route} />`;
  const entry = PAGES.find(({ path }) => path === route.page);
  if (entry) return html`<${LazyPage} key=${entry.path} entry=${entry} route=${route} />`;
  return html`<${Page} title="Not found">
    <${Empty} icon="circle-help" title="There is no such page" action=${html`<${Button} href="#/">Start a chat<//>`} />
  <//>`;
}

function Workspace() {
  const current = route.use();
  const drawerIsOut = drawer.use();
  const main = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => drawer.set(false), [current]);
  return html`<div class="workspace">
    <${Button} class="skip" onClick=${() => (main.current?.querySelector("textarea") ?? main.current)?.focus()}>
      Skip to the content
    <//>
    <${Sidebar} route=${current} />
    <main tabindex="-1" ref=${main} inert=${drawerIsOut}>
      <div role="status">
        ${!online.use() && html`<p class="offline"><${Spinner} />Connection lost. Reconnecting…</p>`}
      </div>
      <${View} route=${current} />
    </main>
  </div>`;
}

function SignedIn() {
  const wizard = useLoad(async () => (await firstRun()) ?? null, null);
  const [done, setDone] = useState(false);
  useEffect(() => connect(refreshSession), []);
  if (wizard.value === undefined && !wizard.error) return html`<${Loading} />`;
  if (!wizard.value || done) return html`<${Workspace} />`;
  return html`<${wizard.value} onDone=${() => refreshSession().then(() => setDone(true))} />`;
}

export function App() {
  const { person, problem } = session.use();
  return html`
    ${person ? html`<${SignedIn} />` : problem !== undefined && html`<${SignIn} problem=${problem} />`}
    <${Dialogs} />
    <${Toasts} />`;
}
