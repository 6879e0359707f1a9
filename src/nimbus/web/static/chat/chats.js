// The list of chats, and what can be done to one.
import { api, url } from "../lib/api.js";
import { onEvent } from "../lib/events.js";
import { html } from "../lib/html.js";
import { go, route } from "../lib/router.js";
import { Store } from "../lib/store.js";
import { confirmRemoval, Field, Menu, openForm, toast } from "../ui/index.js";

/** @typedef {import("./types.js").Chat} Chat */

const PAGE = 50;
const PREFIX = "web-";

export const chats = new Store(/** @type {{ list?: Chat[], more?: boolean }} */ ({}));

/** @param {Chat} chat */
export const titleOf = (chat) => chat.title || (chat.id.startsWith(PREFIX) ? "New chat" : chat.id);

/** @param {string} chat @param {Record<string, string>} query */
export const chatHref = (chat, query = {}) =>
  `${url`#/chat/${chat}`}?${new URLSearchParams(query)}`.replace(/\?$/, "");

/** Unlike crypto.randomUUID, this also works over plain HTTP. */
export const randomId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

export const newChatId = () => PREFIX + randomId();

async function refresh() {
  const { chats: newest } = await api.get(url`/api/chats?limit=${PAGE}`);
  const { list = [], more } = chats.value;
  const full = newest.length === PAGE;
  const ids = new Set(newest.map((/** @type {Chat} */ chat) => chat.id));
  const older = full ? list.filter((chat) => !ids.has(chat.id)) : [];
  chats.set({
    list: [...newest, ...older],
    more: older.length ? more !== false || list.length <= PAGE : full,
  });
}

export async function showMoreChats() {
  const { list = [] } = chats.value;
  const { chats: older } = await api.get(url`/api/chats?limit=${PAGE}&before=${list[list.length - 1].id}`);
  chats.set({ list: [...list, ...older], more: older.length === PAGE });
}

onEvent(({ type }) => {
  if (["connected", "accepted", "message", "done"].includes(type)) refresh().catch(() => {}); // the banner says when offline
});

/** @param {(list: Chat[]) => Chat[]} change */
const edit = (change) => chats.set({ ...chats.value, list: change(chats.value.list ?? []) });

// Another device renamed or deleted a chat.
onEvent(({ type, chat, title, deleted }) => {
  if (type !== "chat") return;
  if (!deleted) return edit((list) => list.map((other) => (other.id === chat ? { ...other, title } : other)));
  edit((list) => list.filter((other) => other.id !== chat));
  if (route.value.parts[0] === chat) {
    go("#/", { replace: true });
    toast("That chat was deleted.");
  }
});

/** @param {Chat} chat */
function rename(chat) {
  openForm({
    title: "Rename the chat",
    body: html`<${Field} label="Title" name="title" value=${titleOf(chat)} maxlength="80" required />`,
    async onSubmit({ title }) {
      await api.patch(url`/api/chats/${chat.id}`, { title });
      edit((list) => list.map((other) => (other.id === chat.id ? { ...other, title } : other)));
    },
  });
}

/** @param {Chat} chat */
function remove(chat) {
  const consequence = `“${titleOf(chat)}” and its traces will be gone for good. Memories and files stay.`;
  confirmRemoval("Delete the chat?", consequence, async () => {
    await api.delete(url`/api/chats/${chat.id}`);
    edit((list) => list.filter((other) => other.id !== chat.id));
    if (route.value.parts[0] === chat.id) go("#/", { replace: true });
  });
}

/** @param {{ chat: Chat, label?: string }} props */
export function ChatMenu({ chat, label = `Actions for ${titleOf(chat)}` }) {
  const items = [
    { label: "Rename", icon: "pencil", run: () => rename(chat) },
    {
      label: "Export as Markdown",
      icon: "download",
      download: url`/api/chats/${chat.id}/export?format=markdown`,
    },
    { label: "Export as JSON", icon: "download", download: url`/api/chats/${chat.id}/export?format=json` },
    { label: "Delete", icon: "trash-2", danger: true, run: () => remove(chat) },
  ];
  return html`<${Menu} label=${label} items=${items} />`;
}
