import { api, url } from "../lib/api.js";
import { useData } from "../lib/data.js";
import { useReloadOn } from "../lib/events.js";
import { compact, cost, dollars, dotted } from "../lib/format.js";
import { html } from "../lib/html.js";
import {
  Badge,
  Button,
  Card,
  Code,
  confirmRemoval,
  Field,
  Item,
  List,
  loaded,
  Menu,
  openForm,
  Page,
  show,
} from "../ui/index.js";
import { pairTelegram } from "./parts/pairing.js";
import { Telegram } from "./parts/telegram.js";

/**
 * @typedef {{ id: number, name: string, role: string, is_group: boolean, identities: string[], monthly_tokens: number | null,
 *   monthly_dollars: number | null, month: { tokens: number } & import("../lib/format.js").Total }} Person
 */

const OWNER = 1;
const ROLES = [
  ["user", "User"],
  ["guest", "Guest"],
  ["admin", "Admin"],
  ["unknown", "No access"],
];

/** @param {string} name @param {string} token */
const showToken = (name, token) =>
  show(
    `Sign-in link for ${name}`,
    html`<p>It is shown only now, and works until you replace it. The part after <code>token=</code> is also their API key.</p>
    <${Code} wrap title="Link" text="${location.origin}/#token=${token}" />`,
  );

/** @param {{ person?: Person }} props */
const Limits = ({ person }) => html`<div class="fields">
  <${Field} label="Dollars a month" name="monthly_dollars" type="number" min="0" step="any" value=${person?.monthly_dollars} placeholder="No limit"
    hint="A model with no known price counts by a cautious estimate." />
  <${Field} label="Tokens a month" name="monthly_tokens" type="number" min="0" value=${person?.monthly_tokens} placeholder="No limit" />
</div>`;

/** @param {Person | undefined} person @param {(values: object) => unknown} onSubmit */
function edit(person, onSubmit) {
  openForm({
    title: person ? `Edit ${person.name}` : "Add a person",
    body: html`<${Field} label="Name" name="name" value=${person?.name} maxlength="60" required />
      ${
        person?.id !== OWNER &&
        html`<${Field} label="Role" name="role" value=${person?.role} options=${ROLES}
        hint="A guest can chat. A user also has routines and sub-agents. An admin changes settings." />`
      }
      ${!person?.is_group && html`<${Limits} person=${person} />`}`,
    onSubmit,
  });
}

/** @param {{ person: Person, reload: () => unknown }} props */
function Entry({ person, reload }) {
  const {
    id,
    name,
    role,
    is_group: group,
    identities,
    month,
    monthly_dollars: mostDollars,
    monthly_tokens: mostTokens,
  } = person;
  const path = `/api/people/${id}`;
  const replaceToken = () =>
    confirmRemoval(
      "Make a new sign-in link?",
      `${name} is signed out everywhere.`,
      async () => showToken(name, (await api.post(`${path}/token`)).token),
      "Replace",
    );
  const remove = () =>
    confirmRemoval(
      `Remove ${name}?`,
      "Their chats, memories and files will be gone for good.",
      () => api.delete(path).then(reload),
      "Remove",
    );
  const items = [
    {
      label: "Edit",
      icon: "pencil",
      run: () => edit(person, (values) => api.patch(path, values).then(reload)),
    },
    !group && { label: "Pair Telegram", icon: "send", run: () => pairTelegram(person) },
    ...identities.map((identity) => ({
      label: `Unpair ${identity}`,
      icon: "ban",
      run: () => api.delete(path + url`/identities/${identity}`).then(reload),
    })),
    id !== OWNER && !group && { label: "New sign-in link", icon: "key-round", run: replaceToken },
    id !== OWNER && { label: "Remove", icon: "trash-2", danger: true, run: remove },
  ];
  const spent = `${compact(month.tokens)}${mostTokens === null ? "" : ` of ${compact(mostTokens)}`} tokens and ${cost(month)}${mostDollars === null ? "" : ` of ${dollars(mostDollars)}`} this month`;
  return html`<${Item} icon=${group ? "users" : "user"} title=${name} about=${dotted(...identities, group ? "counts for whoever speaks" : spent)}
    badges=${html`<${Badge} tone=${{ admin: "accent", unknown: "warn" }[role]}>${role === "unknown" ? "no access" : role}<//>`}
    actions=${html`<${Menu} label="Actions for ${name}" items=${items} />`} />`;
}

export default function People() {
  /** @type {import("../lib/data.js").Data<{ people: Person[] }>} */
  const data = useData("/api/people");
  useReloadOn(data, "approval", "done", "person");
  const add = () =>
    edit(undefined, async (values) => {
      const { name, token } = await api.post("/api/people", values);
      await data.reload();
      showToken(name, token);
    });
  return html`<${Page} title="People & Telegram" about="Each person has their own chats, memories and files."
    actions=${html`<${Button} kind="primary" icon="plus" onClick=${add}><span>Add<span class="wide-only"> a person</span></span><//>`}>
    <${Card}>${loaded(
      data,
      ({ people }) => html`<${List}>
      ${people.map((person) => html`<${Entry} key=${person.id} person=${person} reload=${data.reload} />`)}
    <//>`,
    )}<//>
    <${Telegram} />
  <//>`;
}
