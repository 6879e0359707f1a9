"""The memory family."""

from collections import defaultdict
from datetime import datetime
from typing import Literal

from nimbus.core.contract.parse import parse_scratchpad
from nimbus.core.erasers import quoted
from nimbus.core.errors import NotFound
from nimbus.core.memories import Draft, Lifetime, Memory
from nimbus.core.people import Role
from nimbus.core.ports import RELEASED, Clock
from nimbus.core.text import one_line, shorten
from nimbus.core.turn import ScratchpadUpdate
from nimbus.memory import writing
from nimbus.memory.recall import Recall
from nimbus.store import memories, scratchpads
from nimbus.store.codec import dump
from nimbus.store.config_file import Config
from nimbus.store.db import Database, Transaction
from nimbus.store.episodes import Filter
from nimbus.store.messages import Kind, Message
from nimbus.tools.tool import Caller, tool

FOUND = 8
MAX_EPISODES = 30


class MemoryTools:
    def __init__(self, config: Config, db: Database, clock: Clock, recall: Recall) -> None:
        self._config, self._db, self._clock, self._recall = config, db, clock, recall
        self.shown: defaultdict[tuple[int, str], set[int]] = defaultdict(set)
        """For each person and chat, the memories that the running turn has been shown."""

    def store(
        self,
        tx: Transaction,
        caller: Caller,
        content: str,
        importance: float,
        permanent: bool,
        ttl: Lifetime | None,
    ) -> tuple[int, bool]:
        person, content = caller.actor.person, self._config.secrets.hide(content)
        lifetime: Lifetime = "permanent" if permanent or not ttl else ttl
        draft = Draft(
            content, min(max(importance, 0), 1), lifetime, source="assistant", turn=caller.turn or None
        )
        known = writing.find(tx, person, content)
        echo = bool(known and known.id in self.shown.get((person, caller.chat), ()))
        return writing.remember(tx, person, draft, self._clock.now(), echo=echo)

    async def look_up(self, person: int, chat: str, query: str) -> list[str]:
        """A search that the model asked for, which renews what it finds."""
        found = [memory for memory, _ in await self._recall.memories(person, query, FOUND)]
        self.shown[person, chat].update(memory.id for memory in found)
        if mortal := [memory for memory in found if memory.expires is not None]:
            await self._db.write(lambda tx: writing.renew(tx, person, mortal, self._clock.now()))
        return [
            f"#{memory.id} ({self.day(memory) or 'undated'}) {one_line(memory.content)}" for memory in found
        ]

    def day(self, memory: Memory) -> str:
        undated = memory.source in ("assistant", "owner") and memory.created < RELEASED
        return "" if undated else f"{datetime.fromtimestamp(memory.created, self._config.zone):%Y-%m-%d}"

    @tool("memory.write")
    async def write(
        self,
        caller: Caller,
        content: str,
        importance: float = 0.5,
        permanent: bool = False,
        ttl: Lifetime | None = None,
    ) -> str:
        """Store one fact now."""
        id, new = await self._db.write(lambda tx: self.store(tx, caller, content, importance, permanent, ttl))
        self.shown[caller.actor.person, caller.chat].add(id)
        return f"Remembered, as #{id}." if new else f"That is known already, as #{id}."

    @tool("memory.search", read_only=True, essential=True)
    async def search(self, caller: Caller, query: str) -> str:
        """Search long-term memory."""
        return "\n".join(await self.look_up(caller.actor.person, caller.chat, query)) or "Nothing was found."

    @tool("memory.update")
    async def update(self, caller: Caller, content: str, id: int | None = None, old: str = "") -> str:
        """Correct a fact, named by its id or its exact old text."""
        person = caller.actor.person
        draft = Draft(self._config.secrets.hide(content), source="assistant", turn=caller.turn or None)
        known = (
            writing.find(self._db.read, person, old)
            if id is None
            else memories.get(self._db.read, person, id)
        )
        if known is None:
            near = "\n".join(await self.look_up(person, caller.chat, old or content))
            raise NotFound(
                f"Nothing changed: no memory has that text.{near and ' Give one of these ids:'}\n{near}"
            )
        new = await self._db.write(
            lambda tx: writing.correct(
                tx, person, memories.get(tx, person, known.id), draft, self._clock.now()
            )
        )
        return f"Corrected. It is now #{new}."

    @tool("memory.forget", attended=True)
    async def forget(self, caller: Caller, id: int) -> str:
        """Erase a fact."""
        person, now = caller.actor.person, self._clock.now()
        await self._db.write(lambda tx: self._recall.forgetting.forget(tx, person, id, now, caller.turn))
        return f"Forgot #{id}."

    @tool("memory.pin", attended=True)
    async def pin(self, caller: Caller, id: int, action: Literal["pin", "unpin", "delete"] = "pin") -> str:
        """Keep a fact in every prompt."""
        person, now = caller.actor.person, self._clock.now()
        if action == "delete":
            return await self.forget(caller, id)
        await self._db.write(lambda tx: writing.edit(tx, person, id, now, pinned=action == "pin"))
        return f"{action.title()}ned #{id}."

    @tool("memory.episodic", read_only=True, outside=True)
    async def episodic(
        self,
        caller: Caller,
        text: str = "",
        kind: Kind | None = None,
        since_hours: float | None = None,
        before_hours: float | None = None,
        limit: int = 10,
    ) -> str:
        """Search past messages and tool results of all chats."""
        now, anything = self._clock.now(), Filter(caller.actor.person)
        since = now - since_hours * 3600 if since_hours else anything.since
        until = now - before_hours * 3600 if before_hours else anything.until
        wanted = Filter(caller.actor.person, kind or "", since, until, caller.turn)
        rows = await self._recall.history(wanted, text, min(max(limit, 1), MAX_EPISODES))
        return "\n".join(map(self._line, rows)) or "Nothing was found."

    def _line(self, row: Message) -> str:
        when = f"{datetime.fromtimestamp(row.at, self._config.zone):%Y-%m-%d %H:%M}"
        speaker = row.role if row.kind is Kind.MESSAGE else row.kind
        return quoted(when, row.chat, speaker, shorten(one_line(self._config.secrets.hide(row.text)), 700))

    @tool("memory.scratchpad", role=Role.ADMIN)
    async def scratchpad(
        self,
        caller: Caller,
        active: str | None = None,
        short: list[str] | None = None,
        mid: list[str] | None = None,
        long: list[str] | None = None,
    ) -> str:
        """Read the scratchpad, replacing the parts given."""
        changes = (
            parse_scratchpad({"active": active, "short": short, "mid": mid, "long": long})
            or ScratchpadUpdate()
        )
        return dump(await self._db.write(lambda tx: scratchpads.update(tx, caller.actor.person, changes)))
