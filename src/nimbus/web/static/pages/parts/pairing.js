import { api } from "../../lib/api.js";
import { duration } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Button, Code, show } from "../../ui/index.js";

/** Shows a code that ties a Telegram account to this person. @param {{ id: number, name: string }} person */
export async function pairTelegram({ id, name }) {
  const { code, seconds, link } = await api.post(`/api/people/${id}/pairing`);
  show(
    `Pair Telegram for ${name}`,
    html`
    <p>Send this to the bot from their Telegram account. It works once, within ${duration(seconds)}.</p>
    <${Code} title="Message" text="/start ${code}" />
    ${link && html`<${Button} kind="primary" icon="send" href=${link} target="_blank" rel="noreferrer">Open in Telegram<//>`}`,
  );
}
