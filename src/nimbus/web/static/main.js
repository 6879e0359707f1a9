import { html } from "./lib/html.js";
import { signInFromLink } from "./lib/session.js";
import { App } from "./shell/app.js";
import { render } from "./vendor/preact.js";

signInFromLink();
addEventListener("hashchange", signInFromLink);
render(html`<${App} />`, document.body);
