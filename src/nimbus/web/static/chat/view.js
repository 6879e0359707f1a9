import { useEvents } from "../lib/events.js";
import { classes, html, useRef, useState } from "../lib/html.js";
import { go } from "../lib/router.js";
import { hasRole, session } from "../lib/session.js";
import { StatusRing } from "../shell/status-ring.js";
import { Button, Loading, Notice, openForm, TopBar } from "../ui/index.js";
import { Lazy } from "../ui/lazy.js";
import { ApprovalCard } from "./approval.js";
import { ChatMenu, chatHref, chats, newChatId, titleOf } from "./chats.js";
import { Composer, useDraft } from "./composer.js";
import { useHistory } from "./history.js";
import { approvals, live, post } from "./live.js";
import { ModelField } from "./models.js";
import { useScrolling } from "./scrolling.js";
import { readAloud, stopSpeaking } from "./speech.js";
import { TurnView } from "./turn.js";
import { turnsOf } from "./turns.js";
import { Greeting, Openings } from "./welcome.js";

const loadAnatomy = () => import("../anatomy/panel.js");

/** @param {{ chat: string, stored?: import("./types.js").Chat, onSent: () => void }} props */
function ChatBar({ chat, stored, onSent }) {
  const known = chats.use().list?.find(({ id }) => id === chat) ?? stored; // the list has only recent chats
  const aloud = readAloud.use() === "on";
  function toggleAloud() {
    readAloud.set(aloud ? "off" : "on");
    stopSpeaking();
  }
  const chooseModel = () =>
    openForm({
      title: "This chat's model",
      body: html`<${ModelField} usual value=${known?.model} hint="If it fails, the others still take over." />`,
      onSubmit: ({ model }) => post({ chat, text: `/model ${model || "default"}` }).then(onSent),
    });
  return html`<${TopBar} title=${known ? titleOf(known) : "New chat"}>
    ${known && html`<span class="without-sidebar"><${StatusRing} size=${18} /></span>`}
    <${Button} small kind="ghost" icon="cpu" class="model-choice" onClick=${chooseModel}>
      <span class="unseen">Model: </span><span class="clip">${known?.model.split("/").at(-1) || "Auto"}</span>
    <//>
    <${Button} small icon=${aloud ? "volume-2" : "volume-x"} label="Read replies aloud" aria-pressed=${aloud} onClick=${toggleAloud} />
    ${known && html`<${ChatMenu} chat=${known} label="Actions for this chat" />`}
  <//>`;
}

/** Tells a screen reader each reply once, when it is whole. @param {{ chat: string }} props */
function Announcer({ chat }) {
  const [text, setText] = useState("");
  useEvents((event) => {
    if (event.chat === chat && ["done", "message"].includes(event.type))
      setText(event.text ?? `${event.reply} ${event.ask}`);
  });
  return html`<div class="unseen" role="status">${text}</div>`;
}

function NoModel() {
  const action = hasRole("admin") && html`<${Button} small href="#/providers">Add one<//>`;
  return (
    !session.use().person?.ready && html`<${Notice} tone="warn" action=${action}>No model is set up yet.<//>`
  );
}

/** @param {{ chat: string, isNew: boolean, query: URLSearchParams }} props */
function Conversation({ chat, isNew, query }) {
  const [found, inspected] = [query.get("at"), query.get("turn")];
  const { history, problem, refresh, showEarlier } = useHistory(chat, found);
  const { box, onScroll, atEnd, toEnd } = useScrolling(history?.rows[0]?.id, found);
  const draft = useDraft(isNew ? "new" : chat);
  const now = live.use();
  const turns = history ? turnsOf(history, now) : [];
  const waiting = approvals.use().filter((approval) => approval.chat === chat);
  const unplaced = waiting.filter((approval) => !turns.some((turn) => turn.id === approval.turn));
  const blank = isNew || (history && !turns.length && !waiting.length);
  const hrefOf = (turn = "") => chatHref(chat, { ...(found && { at: found }), ...(turn && { turn }) });

  function toLatest() {
    if (isNew || found) go(chatHref(chat));
    toEnd();
  }

  /** @param {string} text */
  function begin(text) {
    draft[1](text);
    document.querySelector("textarea")?.focus();
  }

  /** What is already typed is kept. @param {string} text */
  const reuse = (text) => begin(draft[0].includes(text) ? draft[0] : `${draft[0]}\n\n${text}`.trim());

  function closeAnatomy() {
    const chip = /** @type {HTMLElement | null} */ (document.querySelector(".chip[aria-current]"));
    go(hrefOf());
    requestAnimationFrame(() => chip?.focus());
  }

  return html`<div class=${classes("chat-view", inspected && "inspecting")}>
    <div class="chat">
      <${ChatBar} chat=${chat} stored=${turns.length ? history?.chat : undefined} onSent=${toLatest} />
      <div class="transcript" hidden=${blank} ref=${box} onScroll=${onScroll} role="region" aria-label="Conversation" tabindex="0">
        <div class="turns">
          ${
            !history &&
            (problem
              ? html`<${Notice} tone="bad" action=${html`<${Button} small onClick=${refresh}>Try again<//>`}>${problem}<//>`
              : html`<${Loading} />`)
          }
          ${history?.more && html`<${Button} small class="earlier" onClick=${showEarlier}>Show earlier messages<//>`}
          ${turns.map(
            (turn) => html`<${TurnView} key=${turn.id} chat=${chat} turn=${turn} last=${turn === turns.at(-1)}
              found=${turn.id === found} onEdit=${reuse} waiting=${waiting.filter((approval) => approval.turn === turn.id)}
              anatomy=${{ href: hrefOf(turn.id === inspected ? "" : turn.id), open: turn.id === inspected }} />`,
          )}
          ${unplaced.map((approval) => html`<${ApprovalCard} key=${approval.id} approval=${approval} />`)}
        </div>
      </div>
      ${blank && html`<${Greeting} />`}
      <div class="chat-foot">
        ${!blank && (!atEnd || history?.past) && html`<${Button} class="to-end" icon="arrow-down" label="Go to the latest message" onClick=${toLatest} />`}
        <${NoModel} />
        <${Composer} chat=${chat} draftName=${isNew ? "new" : chat} draft=${draft} onSent=${toLatest} asked=${Boolean(turns.at(-1)?.outcome?.ask)}
          running=${turns.some((turn) => turn.running || turn.outcome?.status === "waiting")} />
      </div>
      ${blank && html`<${Openings} onPick=${begin} />`}
      <${Announcer} chat=${chat} />
    </div>
    ${inspected && html`<${Lazy} load=${loadAnatomy} styles="anatomy" turn=${inspected} onClose=${closeAnatomy} />`}
  </div>`;
}

/** @param {{ route: import("../lib/router.js").Route }} props */
export function ChatView({
  route: {
    parts: [named],
    query,
  },
}) {
  // A new chat has its id before it exists, so the first message does not take the composer away.
  const unused = useRef(newChatId());
  if (named === unused.current) unused.current = newChatId();
  const chat = named || unused.current;
  return html`<${Conversation} key=${chat} chat=${chat} isNew=${!named} query=${query} />`;
}
