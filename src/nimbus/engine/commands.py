"""Slash commands. They work the same on every channel and need no model."""

import logging
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from nimbus.core.errors import NotFound, Refused
from nimbus.core.inbound import Inbound
from nimbus.core.outcome import Outcome, Status
from nimbus.engine import speaking
from nimbus.engine.parts import Parts
from nimbus.store import turns
from nimbus.store.db import Transaction
from nimbus.store.turns import StoredTurn, TraceState

Reply = str | Callable[[Transaction], str]
"""A function is committed with its reply, so that a crash cannot do it twice."""

_FORM = re.compile(r"\s*/([A-Za-z]+)(?:\s+(.*))?", re.DOTALL)
log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    help: str
    run: Callable[[Inbound, str], Awaitable[Reply]]


class Commands:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self.known: dict[str, Command] = {}
        self.add("help", "List the commands", self._help)

    def add(self, name: str, help: str, run: Callable[[Inbound, str], Awaitable[Reply]]) -> None:
        self.known[name] = Command(name, help, run)

    def recognises(self, inbound: Inbound) -> bool:
        """An unknown word followed by more text is a message, as in "/tmp is full"."""
        found = _FORM.fullmatch(inbound.text) if inbound.attended and not inbound.outside else None
        return bool(found and (found[1].lower() in self.known or not (found[2] or "").strip()))

    async def carry_out(self, stored: StoredTurn) -> Outcome:
        try:
            found = _FORM.fullmatch(stored.inbound.text)
            if not found or found[1].lower() not in self.known:
                raise NotFound("There is no such command. /help lists them.")
            reply = await self.known[found[1].lower()].run(stored.inbound, (found[2] or "").strip())
            return await self._close(stored, Status.OK, reply)
        except Refused as why:
            return await self._close(stored, Status.FAILED, str(why))
        except Exception as why:
            log.exception("The command of %s failed", stored.id)
            return await self._close(stored, Status.FAILED, f"The command failed with {type(why).__name__}.")

    async def _close(self, stored: StoredTurn, status: Status, reply: Reply) -> Outcome:
        def commit(tx: Transaction) -> Outcome:
            outcome = Outcome(stored.id, stored.inbound.chat, status, reply(tx) if callable(reply) else reply)
            speaking.answer(tx, stored.inbound, outcome, self._parts.clock.now(), aside=True)
            turns.close(tx, outcome, TraceState.NONE)
            return outcome

        return await self._parts.db.write(commit)

    async def _help(self, inbound: Inbound, argument: str) -> str:
        return "\n".join(f"- /{command.name}: {command.help}" for command in self.known.values())
