"""Accepts messages, and runs each chat's turns in order. The database is the queue."""

import asyncio
import logging
from dataclasses import asdict, replace

from nimbus.core.errors import NotFound, TooMany, Unavailable
from nimbus.core.events import Event
from nimbus.core.inbound import Inbound
from nimbus.core.outcome import Outcome, Status
from nimbus.core.text import one_line, shorten, whole
from nimbus.core.transcript import Json
from nimbus.engine import speaking
from nimbus.engine.commands import Commands
from nimbus.engine.hooks import Hooks
from nimbus.engine.parts import Parts
from nimbus.engine.room import CHECK_SECONDS, Room
from nimbus.engine.turn import TurnRun
from nimbus.engine.waiters import Waiters
from nimbus.store import approvals, chats, messages, steps, turns
from nimbus.store.db import Transaction
from nimbus.store.faults import StorageError
from nimbus.store.messages import Kind, Message
from nimbus.store.turns import Lane, StoredTurn, TraceState

MAX_QUEUED = 100  # in one chat
MAX_JOINED = 20
ONE_MOMENT = "One moment: Nimbus is busy. Your message is stored and will be answered."
STOPPING = "Nimbus is stopping. Your message is stored and will be answered when it is back."
log = logging.getLogger(__name__)

Key = tuple[int, str, Lane]


class Inbox:
    def __init__(self, parts: Parts, hooks: Hooks, commands: Commands) -> None:
        self._parts, self._hooks, self._commands, self._room = parts, hooks, commands, Room(parts)
        self._lanes: dict[Key, asyncio.Task[None]] = {}
        self._waiters = Waiters()
        self._interrupted = turns.unfinished(parts.db.read)
        self._stopping: set[str] = set()
        self._draining = self._drained = False
        self.running: dict[tuple[int, str], TurnRun] = {}

    def resume(self) -> None:
        """Takes up what the last process left unfinished."""
        for key in list(self._interrupted):
            self.wake(*key)

    async def accept(self, inbound: Inbound) -> str:
        """Returns the turn's id once the message is on disk."""
        return await self._parts.db.write(lambda tx: self.admit(tx, inbound))

    def admit(self, tx: Transaction, inbound: Inbound) -> str:
        """`accept`, as part of a larger transaction."""
        person, chat, now = inbound.actor.person, inbound.chat, self._parts.clock.now()
        if inbound.key and (known := turns.by_key(tx, person, chat, inbound.key)):
            tx.after_commit(lambda: self.wake(person, chat, Lane.MODEL))
            return known
        inbound = replace(
            inbound, text=self._parts.config.secrets.hide(whole(inbound.text).replace("\0", ""))
        )
        lane = Lane.COMMAND if self._commands.recognises(inbound) else Lane.MODEL
        if lane is Lane.MODEL and inbound.attended and turns.count_open(tx, person, chat) >= MAX_QUEUED:
            raise TooMany(f"This chat already has {MAX_QUEUED} messages waiting. Send it again later.")
        title = shorten(one_line(inbound.text[:200]), 60) if inbound.attended and lane is Lane.MODEL else ""
        chats.touch(tx, person, chat, now, title=title, channel=inbound.channel, route=inbound.route)
        kind = Kind.MESSAGE if inbound.attended else Kind.TRIGGER
        row = Message(
            person, chat, "", kind, "user", inbound.text, now, _details(inbound), lane is Lane.COMMAND
        )
        turn = messages.label(messages.add(tx, row))
        turns.add(tx, turn, inbound, lane, now)
        tx.after_commit(lambda: self._parts.bus.publish(Event("accepted", person, chat, turn)))
        tx.after_commit(lambda: self.wake(person, chat, lane))
        return turn

    async def outcome(self, person: int, turn: str) -> Outcome:
        """Waits until the turn has ended, parked or been deferred."""
        if known := turns.outcome_of(self._parts.db.read, person, turn):
            return known
        return self._waiters.take_unheard(turn) or await self._next_outcome(turn)

    async def _next_outcome(self, turn: str) -> Outcome:
        if self._drained:
            return self._deferral(turn, STOPPING)
        return await self._waiters.add(turns.answering(self._parts.db.read, turn))

    def wake(self, person: int, chat: str, lane: Lane = Lane.MODEL) -> None:
        key = (person, chat, lane)
        if key not in self._lanes and not self._draining:
            self._lanes[key] = asyncio.create_task(self._work(key))

    async def stop(self, person: int, chat: str) -> bool:
        """Stops the turn that is running or about to or, if there is none, those that wait for an approval."""
        if turn := self._current(person, chat):
            self._stopping.add(turn)
            if run := self.running.get((person, chat)):
                run.stop()
            if await self._stopped(person, chat, turn) is not Status.WAITING:  # it was already parking
                return True

        def reopen(tx: Transaction) -> list[str]:
            parked = turns.parked(tx, person, chat)
            for turn in parked:
                approvals.withdraw_calls(tx, turn)
                turns.unpark(tx, turn)
            tx.after_commit(lambda: self._stopping.update(parked))
            tx.after_commit(lambda: self.wake(person, chat))
            return parked

        parked = await self._parts.db.write(reopen)
        for turn in parked:
            await self._stopped(person, chat, turn)
        return bool(parked)

    def _current(self, person: int, chat: str) -> str | None:
        if run := self.running.get((person, chat)):
            return run.id
        read = self._parts.db.read
        first, command = (turns.first_open(read, person, chat, lane) for lane in (Lane.MODEL, Lane.COMMAND))
        # A /stop, even one that is carried out after a restart, is not meant for a later message.
        return None if first and command and command < first else first

    async def _stopped(self, person: int, chat: str, turn: str) -> Status:
        """A stop counts only once it is stored, because a crash before that would undo it."""
        self.wake(person, chat)
        outcome = turns.outcome_of(self._parts.db.read, person, turn) or await self._next_outcome(turn)
        if outcome.status is Status.DEFERRED:
            raise Unavailable(f"The stop is not stored yet. {outcome.reply}")
        return outcome.status

    async def delete_chat(self, person: int, chat: str) -> None:
        queued = [turn.id for turn in turns.queue(self._parts.db.read, person, chat, Lane.MODEL, MAX_QUEUED)]
        self._stopping.update(queued)
        await self.stop(person, chat)
        if lane := self._lanes.get((person, chat, Lane.MODEL)):
            await asyncio.wait([lane])
        if not await self._parts.db.write(lambda tx: chats.delete(tx, person, chat)):
            raise NotFound("There is no such chat.")

    async def drain(self, seconds: float) -> None:
        """Lets running turns end for that long. The others are stored, and resume at the next start."""
        self._draining = True
        if lanes := list(self._lanes.values()):
            await asyncio.wait(lanes, timeout=seconds)
            for lane in lanes:
                lane.cancel()
            await asyncio.wait(lanes)
        self._drained = True
        for turn in self._waiters.turns:
            self._waiters.tell(self._deferral(turn, STOPPING))

    async def _work(self, key: Key) -> None:
        try:
            while not self._draining and (queued := turns.queue(self._parts.db.read, *key, MAX_JOINED)):
                try:
                    await self._take(key, queued)
                except StorageError as why:
                    self._defer(queued[0], f"{why} Your message is stored and will be answered.")
                    await self._parts.clock.sleep(CHECK_SECONDS)
                except Exception as why:
                    log.exception("The turn %s could not be run", queued[0].id)
                    await self._abandon(queued[0], f"The turn could not be run ({type(why).__name__}).")
        finally:
            del self._lanes[key]

    async def _take(self, key: Key, queued: list[StoredTurn]) -> None:
        stored = queued[0]
        if key[2] is Lane.COMMAND:
            return self._announce(key[0], await self._commands.carry_out(stored))
        interrupted = self._interrupted.get(key) == stored.id
        joins = (
            stored.inbound.join and len(queued) > 1 and not interrupted and stored.id not in self._stopping
        )
        if joins and not turns.has_begun(self._parts.db.read, stored.id):
            stored = await self._joined(queued)
        await self._wait_for_room(stored)
        run = self.running[key[:2]] = TurnRun(self._parts, self._hooks, stored)
        run.journal.on_stall = lambda why: self._defer(
            stored, f"{why} The turn goes on once it can be stored."
        )
        if stored.id in self._stopping:
            run.stop()
        try:
            if interrupted:
                # Counted before it runs, so that a turn which kills the process cannot do so for ever.
                run.resumes = await run.journal.commit(lambda tx: turns.count_resume(tx, stored.id))
                del self._interrupted[key]
            self._announce(key[0], outcome := await run.run())
        finally:
            del self.running[key[:2]]
        if outcome.status is not Status.WAITING:  # a stop that came as it parked still applies
            self._stopping.discard(stored.id)

    async def _abandon(self, stored: StoredTurn, why: str) -> None:
        """Left open, it would hold up its chat for ever."""
        person, failed = (
            stored.inbound.actor.person,
            Outcome(stored.id, stored.inbound.chat, Status.FAILED, why),
        )

        def commit(tx: Transaction) -> Outcome:
            if (found := turns.get(tx, person, stored.id)) and not found.outcome:
                speaking.answer(tx, stored.inbound, failed, self._parts.clock.now(), aside=True)
                steps.delete(tx, stored.id)
                turns.close(tx, failed, TraceState.NONE)
            return (found and found.outcome) or failed

        self._announce(person, await self._parts.db.insist(commit))
        self._stopping.discard(stored.id)

    async def _joined(self, queued: list[StoredTurn]) -> StoredTurn:
        """A burst of messages from one person becomes one turn."""
        first, merged, others = queued[0], queued[0].inbound, []
        for turn in queued[1:]:
            if not turn.inbound.join or turn.inbound.actor != merged.actor:
                break
            merged = merged.followed_by(turn.inbound)
            others.append(turn.id)
        await self._parts.db.write(lambda tx: turns.join(tx, first.id, merged, others))
        for other in others:
            self._waiters.move(other, first.id)
        return replace(first, inbound=merged)

    async def _wait_for_room(self, stored: StoredTurn) -> None:
        if stored.id in self._stopping or not self._room.is_short(len(self.running)):
            return
        deferred, now, waited = self._defer(stored, ONE_MOMENT), self._parts.clock.now(), 0.0
        if stored.inbound.attended and stored.inbound.route:
            await self._parts.db.write(
                lambda tx: speaking.deliver(tx, stored.inbound, replace(deferred, turn=""), now)
            )
        while self._room.is_short(len(self.running), waited) and stored.id not in self._stopping:
            await self._parts.clock.sleep(CHECK_SECONDS / 4)
            waited += CHECK_SECONDS / 4
        self._waiters.take_unheard(stored.id)

    def _defer(self, stored: StoredTurn, why: str) -> Outcome:
        outcome = Outcome(stored.id, stored.inbound.chat, Status.DEFERRED, why)
        self._announce(stored.inbound.actor.person, outcome)
        return outcome

    def _announce(self, person: int, outcome: Outcome) -> None:
        self._parts.bus.publish(Event("done", person, outcome.chat, outcome.turn, outcome.public()))
        self._waiters.tell(outcome)

    def _deferral(self, turn: str, why: str) -> Outcome:
        return Outcome(turn, turns.chat_of(self._parts.db.read, turn), Status.DEFERRED, why)


def _details(inbound: Inbound) -> Json:
    details = {
        "attachments": [asdict(ref) for ref in inbound.attachments],
        "speaker": inbound.actor.name if inbound.actor.in_group else "",
        "origin": "" if inbound.attended else inbound.origin,
    }
    return {name: value for name, value in details.items() if value}
