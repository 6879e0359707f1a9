"""Folds a chat's older messages into its summary, off the reply's path."""

import asyncio
from collections.abc import Iterator
from functools import partial
from weakref import WeakValueDictionary

from nimbus.core.errors import Unavailable
from nimbus.core.text import cap, size
from nimbus.engine import speaking
from nimbus.engine.causes import NO_PROVIDER
from nimbus.engine.context import line_of
from nimbus.engine.job import Halt
from nimbus.engine.loop import complete
from nimbus.engine.parts import Parts
from nimbus.memory.words import pieces
from nimbus.prompt import blocks
from nimbus.prompt.briefs import SUMMARY_BYTES, fold_prompt
from nimbus.prompt.compose import WINDOW_BYTES, WINDOW_MESSAGES
from nimbus.store import chats, messages, state
from nimbus.store.chats import Chat
from nimbus.store.db import Transaction
from nimbus.store.messages import Message
from nimbus.store.usage import Account

MAX_FAILURES = 3
LARGEST_PIECE = 48_000  # bytes
LAST_EXCHANGE = 2  # messages that stay in view however long they are
PAUSED = f"Summarising this chat failed {MAX_FAILURES} times, so it is paused. /compact tries again."


class Folds:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._locks: WeakValueDictionary[tuple[int, str], asyncio.Lock] = WeakValueDictionary()

    async def run(self) -> None:
        while True:
            await self.catch_up()
            await self._parts.db.changed("folds")

    async def catch_up(self) -> None:
        db = self._parts.db
        for person, chat in chats.due_for_fold(db.read):
            if state.get(db.read, person, _failures(chat), 0) < MAX_FAILURES:
                try:
                    await self.fold(person, chat)
                except Unavailable as why:
                    await db.write(partial(self._count_failure, person=person, chat=chat, why=str(why)))

    async def fold(self, person: int, name: str) -> int:
        """Returns how many messages were folded. If it fails, what was not folded stays in view."""
        db = self._parts.db
        async with self._locks.setdefault((person, name), asyncio.Lock()):
            chat = chats.get(db.read, person, name)
            older = _older(
                await db.scan(lambda read: messages.settled(read, person, name, chat.window_after))
            )
            try:
                await self._summarise(chat, older)
            except Halt as why:
                raise Unavailable(f"The chat could not be summarised. {why}") from None

            def succeeded(tx: Transaction) -> None:
                chats.update(tx, person, name, fold_due=0)
                state.drop(tx, person, _failures(name))

            await db.write(succeeded)
        return len(older)

    async def _summarise(self, chat: Chat, older: list[Message]) -> None:
        parts, summary, after = self._parts, chat.summary, chat.window_after
        if not (hosts := parts.router.hosts(first=chat.model)):
            raise Halt(NO_PROVIDER)
        window = min(host.context_tokens for host in hosts)  # any of them may have to take over
        limit, account = min(SUMMARY_BYTES, window // 4), Account(chat.person, chat=chat.chat, source="fold")
        for text, reached in _portions(older, min(window * 3 // 2, LARGEST_PIECE)):
            written = await complete(parts, account, fold_prompt(summary, text, limit), chat.model)
            if not (summary := cap(parts.config.secrets.hide(written.strip()), limit)):
                raise Halt("The model wrote an empty summary.")
            folded = (chat.person, chat.chat, summary, after, max(after, reached))
            if not await parts.db.write(lambda tx: chats.advance(tx, *folded)):  # noqa: B023
                return  # the chat was cleared meanwhile
            after = folded[-1]

    def _count_failure(self, tx: Transaction, person: int, chat: str, why: str) -> None:
        if chats.update(tx, person, chat, fold_due=0):
            state.put(tx, person, _failures(chat), count := state.get(tx, person, _failures(chat), 0) + 1)
            if count == MAX_FAILURES:
                speaking.say(self._parts, tx, person, chat, f"{PAUSED}\n\n{why}", aside=True)


def _failures(chat: str) -> str:
    return f"fold failures {chat}"


def _older(conversation: list[Message]) -> list[Message]:
    """All but the newest, which stay word for word."""
    kept = min(WINDOW_MESSAGES, len(conversation))
    while kept > LAST_EXCHANGE and sum(size(m.text) for m in conversation[-kept:]) > WINDOW_BYTES:
        kept -= 1
    return conversation[: len(conversation) - kept]


def _portions(older: list[Message], limit: int) -> Iterator[tuple[str, int]]:
    """Texts of at most `limit` bytes, each with the id of the last message that is complete by its end."""
    lines: list[str] = []
    used = reached = 0
    for message in older:
        for piece in pieces(blocks.said(line_of(message)), limit):
            if lines and used + size(piece) > limit:
                yield "\n".join(lines), reached
                lines, used = [], 0
            lines.append(piece)
            used += size(piece) + 1
        reached = message.id
    if lines:
        yield "\n".join(lines), reached
