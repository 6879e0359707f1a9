import { html } from "../lib/html.js";
import { refreshSession, signIn } from "../lib/session.js";
import { Button, Field, Form, Notice, Ring } from "../ui/index.js";

/** @param {{ problem: string }} props */
export function SignIn({ problem }) {
  /** People paste the whole link as often as the token. @param {Record<string, string>} values */
  const submit = ({ token }) => signIn(new URLSearchParams(token.split("#")[1]).get("token") ?? token);
  return html`<main class="sign-in">
    <${Ring} size=${56} />
    <h1>Sign in to Nimbus</h1>
    <p class="muted">Open the link that <code>nimbus</code> printed when it started, or paste it here.</p>
    ${problem && html`<${Notice} tone="bad">${problem}<//>`}
    <${Form} submit="Sign in" onSubmit=${submit}>
      <${Field} label="Sign-in link or token" name="token" type="password" autocomplete="current-password" required />
    <//>
  </main>`;
}

/** @param {{ token: string, text: string }} props */
export const SwitchPerson = ({ token, text }) => html`<main class="sign-in">
  <${Ring} size=${56} />
  <h1>Sign in as someone else?</h1>
  <p>${text} Switching signs every tab of this browser out. To only try the link, open it in a private window.</p>
  <${Form} submit="Switch" onSubmit=${() => signIn(token)} onCancel=${refreshSession} />
</main>`;

export const Overtaken = () => html`<main class="sign-in">
  <${Ring} size=${56} />
  <h1>You have been signed out</h1>
  <p>Someone else has signed in to this browser, in another tab.</p>
  <${Button} kind="primary" onClick=${() => location.replace("/")}>Continue as them<//>
</main>`;
