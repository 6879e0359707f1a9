import { ChatView } from "../chat/view.js";
import { connect, online } from "../lib/events.js";
import { html, useLayoutEffect, useRef } from "../lib/html.js";
import { route } from "../lib/router.js";
import { hasRole, refreshSession, session } from "../lib/session.js";
import { column, drawer } from "../lib/sidebar-state.js";
import { allowedPages } from "../pages/index.js";
import { Dialogs } from "../ui/dialog.js";
import { Button, Empty, Page, Spinner } from "../ui/index.js";
import { Lazy } from "../ui/lazy.js";
import { Toasts } from "../ui/toast.js";
import { Sidebar } from "./sidebar.js";
import { Overtaken, SignIn, SwitchPerson } from "./sign-in.js";

/** @typedef {import("../lib/router.js").Route} Route */

/** @param {{ route: Route }} props */
function View({ route }) {
  if (route.page === "chat") return html`<${ChatView} route=${route} />`;
  const entry = allowedPages().find(({ path }) => path === route.page);
  if (entry) return html`<${Lazy} key=${entry.path} load=${entry.load} styles="pages" route=${route} />`;
  return html`<${Page} title="Not found">
    <${Empty} icon="circle-help" title="There is no such page" action=${html`<${Button} href="#/">Start a chat<//>`} />
  <//>`;
}

function Workspace() {
  const current = route.use();
  const drawerIsOut = drawer.use();
  const main = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => drawer.set(false), [current]);
  return html`<div class="workspace" data-sidebar=${column.use()}>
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

const loadWizard = () => import("../wizard/wizard.js");

/** @param {{ person: import("../lib/session.js").Person }} props */
function SignedIn({ person }) {
  useLayoutEffect(() => connect(refreshSession), []);
  if (person.welcomed || !hasRole("admin")) return html`<${Workspace} />`;
  return html`<${Lazy} load=${loadWizard} styles="pages" />`;
}

function Screen() {
  const { person, problem, offer, overtaken } = session.use();
  if (person) return html`<${SignedIn} person=${person} />`;
  if (offer) return html`<${SwitchPerson} ...${offer} />`;
  if (overtaken) return html`<${Overtaken} />`;
  return problem !== undefined && html`<${SignIn} problem=${problem} />`;
}

export const App = () => html`<${Screen} /><${Dialogs} /><${Toasts} />`;
