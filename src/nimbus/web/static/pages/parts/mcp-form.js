import { lines } from "../../lib/format.js";
import { html, useState } from "../../lib/html.js";
import { Field, openForm, Tabs } from "../../ui/index.js";
import { changeSettings } from "./settings.js";

/** @import { Section } from "./settings.js" */

const APPROVALS = [
  ["writes", "Unless it is read-only"],
  ["always", "Always"],
  ["never", "Never"],
];
const ROLES = [
  ["admin", "Admins"],
  ["user", "Admins and users"],
  ["guest", "Everyone"],
];
const [PROGRAM, REMOTE] = ["A program here", "A remote server"];
const PLACES = [PROGRAM, REMOTE];

/** The words of a command line. Quotes keep a word together. @param {string} line */
const split = (line) =>
  [...line.matchAll(/(?:"[^"]*"|'[^']*'|\S)+/g)].map(([word]) =>
    word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"),
  );

/** @param {string[]} words */
const join = (words = []) =>
  words.map((word) => (/^[^\s"']+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`)).join(" ");

/** @param {Record<string, string>} pairs @param {string} between */
const writePairs = (pairs = {}, between = "=") =>
  Object.entries(pairs)
    .map((pair) => pair.join(between))
    .join("\n");

/** A patch that also removes the names that were taken out. @param {string} text @param {string} between @param {object} before */
function readPairs(text = "", between = "=", before = {}) {
  const pairs = lines(text).map((line) => {
    const [name, ...value] = line.split(between);
    if (!value.length) throw new Error(`Each line needs a name, then ${between}, then a value.`);
    return [name.trim(), value.join(between).trim()];
  });
  return pairs.length
    ? Object.fromEntries([...Object.keys(before).map((name) => [name, null]), ...pairs])
    : null;
}

/** @param {{ server: Section }} props */
function Place({ server }) {
  const [place, setPlace] = useState(server.url ? REMOTE : PROGRAM);
  return html`<${Tabs} label="Where it runs" value=${place} options=${PLACES} onChange=${setPlace} />
    ${
      place === PROGRAM
        ? html`<${Field} key="command" label="Command" name="command" value=${join(server.command)} required placeholder="uvx mcp-server-time" />
        <${Field} key="env" label="Environment" name="env" rows="2" value=${writePairs(server.env)} hint="One a line, as NAME=value. Values are never shown again." />`
        : html`<${Field} key="url" label="Address" name="url" type="url" value=${server.url} required />
        <${Field} key="headers" label="Headers" name="headers" rows="2" value=${writePairs(server.headers, ": ")} hint="One a line, as Name: value. Leave it empty to sign in with the browser." />`
    }`;
}

/** @param {Record<string, Section>} servers those that are set up @param {string} [known] the one to edit */
export function editServer(servers, known) {
  const server = known ? servers[known] : {};
  openForm({
    title: known ? `Edit ${known}` : "Add an MCP server",
    body: html`<${Field} label="Name" name="name" value=${known} disabled=${Boolean(known)} maxlength="32" required hint="Its tools are called name.tool." />
      <${Place} server=${server} />
      <div class="fields">
        <${Field} label="Ask before a call" name="approval" value=${server.approval} options=${APPROVALS} />
        <${Field} label="Who can use it" name="role" value=${server.role} options=${ROLES} />
      </div>`,
    onSubmit({ name, command, url = null, env, headers, approval, role }) {
      if (!known && name in servers) throw new Error("There is already a server of that name.");
      const secrets = {
        env: readPairs(env, "=", server.env),
        headers: readPairs(headers, ":", server.headers),
      };
      return changeSettings({
        mcp: { [name]: { command: command ? split(command) : null, url, approval, role, ...secrets } },
      });
    },
  });
}
