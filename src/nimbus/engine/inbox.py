"""Accepts messages, and runs each chat's turns in order. The database is the queue."""

import asyncio
import logging
from collections.abc import Callable, Sequence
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
from nimbus.store import approvals, chats, jobs, messages, steps, turns
from nimbus.store.db import Transaction
from nimbus.store.faults import StorageError
from nimbus.store.jobs import State, SubAgent
from nimbus.store.messages import Kind, Message
from nimbus.store.turns import Lane, StoredTurn, TraceState

MAX_QUEUED = 100  # in one chat
MAX_JOINED = 20
ONE_MOMENT = "One moment: Nimbus is busy. Your message is stored and will be answered."
STOPPING = "Nimbus is stopping. Your message is stored and will be answered when it is back."
DELETED = "The chat was deleted."
AFTER_EVERY_TURN = "n"  # every id sorts before it
log = logging.getLogger(__name__)

Key = tuple[int, str, Lane]


class Inbox:
    def __init__(self, parts: Parts, hooks: Hooks, commands: Commands) -> None:
        self._parts, self._hooks, self._commands, self._room = parts, hooks, commands, Room(parts)
        self._lanes: dict[Key, asyncio.Task[None]] = {}
        self._waiters = Waiters()
        self._interrupted = turns.unfinished(parts.db.read)
        self._in_hand: set[str] = set()  # a task is working on each of these turns
        self._stopping: set[str] = set()
        self._endings: set[asyncio.Task[None]] = set()  # of stopped turns, which wait in no lane
        self._draining = self._drained = False
        self.running: dict[tuple[int, str], TurnRun] = {}
        self.side_work: list[Callable[[int, str | None], object]] = []
        """Each cancels what it does beside the turns of one chat or, with None, of all a person's chats."""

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
        inbound = replace(inbound, text=self.storable(inbound.text))
        lane = self._commands.lane_of(inbound)
        if lane is Lane.MODEL and inbound.attended and turns.count_open(tx, person, chat) >= MAX_QUEUED:
            raise TooMany(f"This chat already has {MAX_QUEUED} messages waiting. Send it again later.")
        title = _title(inbound) if inbound.attended and lane is Lane.MODEL else ""
        chats.touch(tx, person, chat, now, title=title, channel=inbound.channel, route=inbound.route)
        kind = Kind.MESSAGE if inbound.attended else Kind.TRIGGER
        row = Message(
            person, chat, "", kind, "user", inbound.text, now, _details(inbound), lane is not Lane.MODEL
        )
        turn = messages.label(messages.add(tx, row))
        turns.add(tx, turn, inbound, lane, now)
        tx.after_commit(lambda: self._parts.bus.publish(Event("accepted", person, chat, turn)))
        tx.after_commit(lambda: self.wake(person, chat, lane))
        return turn

    def storable(self, text: str) -> str:
        return self._parts.config.secrets.hide(whole(text).replace("\0", ""))

    async def outcome(self, person: int, turn: str) -> Outcome:
        """Waits until the turn has ended, parked or been deferred."""
        if known := turns.outcome_of(self._parts.db.read, person, turn):
            return known
        return self._waiters.take_unheard(turn) or await self._next_outcome(turn)

    async def _next_outcome(self, turn: str) -> Outcome:
        if self._drained:
            return self._deferral(turn, STOPPING)
        if not turns.chat_of(self._parts.db.read, turn):
            return Outcome(turn, "", Status.STOPPED, DELETED)
        return await self._waiters.add(turns.answering(self._parts.db.read, turn))

    def wake(self, person: int, chat: str, lane: Lane = Lane.MODEL) -> None:
        key = (person, chat, lane)
        if key not in self._lanes and not self._draining:
            self._lanes[key] = asyncio.create_task(self._work(key))

    async def stop(self, person: int, chat: str) -> bool:
        return await self.stop_turns(self.under_way(person, chat))

    def under_way(self, person: int, chat: str, before: str = AFTER_EVERY_TURN) -> list[StoredTurn]:
        """What is running in the chat or about to or, if nothing is, the turns that wait for an approval."""
        unclosed = [turn for turn in turns.unclosed(self._parts.db.read, person, chat) if turn.id < before]
        found = []
        for lane in (Lane.MODEL, Lane.COMMAND):
            in_lane = [turn for turn in unclosed if turn.lane is lane]
            in_hand = [turn for turn in in_lane if turn.id in self._in_hand]
            queued = [turn for turn in in_lane if turn.state == "open"]
            found += in_hand or queued[:1]
        return found or [turn for turn in unclosed if turn.state == "waiting"]

    async def stop_turn(self, person: int, turn: str) -> bool:
        """Stops that turn and no other, whether it runs, is queued or is parked. False if it had ended."""
        if not (stored := turns.get(self._parts.db.read, person, turn)):
            raise NotFound("There is no such turn.")
        return stored.state != "closed" and await self.stop_turns([stored])

    async def stop_turns(self, unclosed: Sequence[StoredTurn]) -> bool:
        """Returns once the stops are stored, because a crash before that would undo them."""
        for stored in unclosed:
            self._interrupt(stored)
        for stored in unclosed:
            while (found := self._reread(stored)) and found.state != "closed":
                self._interrupt(found)  # again, if it was just parking or being joined to another
                outcome = await self._next_outcome(found.id)
                if outcome.status is Status.DEFERRED:
                    raise Unavailable(f"The stop is not stored yet. {outcome.reply}")
        return bool(unclosed)

    def _reread(self, stored: StoredTurn) -> StoredTurn | None:
        return turns.get(self._parts.db.read, stored.inbound.actor.person, stored.id)

    def _interrupt(self, stored: StoredTurn) -> None:
        self._stopping.add(stored.id)
        run = self.running.get((stored.inbound.actor.person, stored.inbound.chat))
        if run and run.id == stored.id:
            if not run.stopped:
                run.stop()
        elif stored.id in self._in_hand:
            self._commands.stop(stored.id)
        elif not self._draining:
            self._in_hand.add(stored.id)
            ending = asyncio.create_task(self._end(stored))
            self._endings.add(ending)
            ending.add_done_callback(self._endings.discard)

    async def _end(self, stored: StoredTurn) -> None:
        while (found := self._reread(stored)) and found.state != "closed":
            await self._attempt([found])
        self._in_hand.discard(stored.id)
        self._stopping.discard(stored.id)

    def stop_side_work(self, person: int, chat: str | None = None) -> None:
        for cancel in self.side_work:
            cancel(person, chat)

    def dismiss(self, tx: Transaction, job: SubAgent) -> None:
        """Ends a sub-agent whose result nobody wants any more."""
        jobs.end(tx, job.id, State.TERMINATED, "It was no longer wanted.", self._parts.clock.now())
        jobs.update(tx, job.id, told=True)

    async def delete_chat(self, person: int, chat: str) -> None:
        """Its turns end first, so that whoever waits for them hears of it and what they spent is counted."""
        db = self._parts.db

        def delete_if_idle(tx: Transaction) -> bool:
            if turns.unclosed(tx, person, chat):
                return False
            if not chats.delete(tx, person, chat):
                raise NotFound("There is no such chat.")
            return True

        while not await db.write(delete_if_idle):
            await self.stop_turns(turns.unclosed(db.read, person, chat))
        self.stop_side_work(person, chat)
        self._parts.bus.publish(Event("chat", person, chat, data={"deleted": True}))

    async def drain(self, seconds: float) -> None:
        """Lets running turns end for that long. The others are stored, and resume at the next start."""
        self._draining = True
        if lanes := [*self._lanes.values(), *self._endings]:
            await asyncio.wait(lanes, timeout=seconds)
            for lane in lanes:
                lane.cancel()
            await asyncio.wait(lanes)
        self._drained = True
        for turn in self._waiters.turns:
            self._waiters.tell(self._deferral(turn, STOPPING))

    async def _work(self, key: Key) -> None:
        person, chat, _ = key
        try:
            while not self._draining and (queued := self._queued(key)):
                # What follows a /new or a /stop waits for it, and joins no turn that came before it.
                control = turns.first_open(self._parts.db.read, person, chat, Lane.CONTROL)
                if control and not (queued := [turn for turn in queued if turn.id <= control]):
                    self.wake(person, chat, Lane.CONTROL)
                    await self._next_outcome(control)
                    continue
                self._in_hand.add(queued[0].id)
                try:
                    await self._attempt(queued)
                finally:
                    self._in_hand.discard(queued[0].id)
        finally:
            del self._lanes[key]

    def _queued(self, key: Key) -> list[StoredTurn]:
        queued = turns.queue(self._parts.db.read, *key, MAX_JOINED + len(self._endings))
        return [turn for turn in queued if turn.id not in self._in_hand]

    async def _attempt(self, queued: list[StoredTurn]) -> None:
        stored = queued[0]
        try:
            outcome = await self._take(queued)
        except StorageError as why:
            self._defer(stored, f"{why} Your message is stored and will be answered.")
            await self._parts.clock.sleep(CHECK_SECONDS)
            return
        except Exception as why:
            log.exception("The turn %s could not be run", stored.id)
            outcome = await self._abandon(stored, f"The turn could not be run ({type(why).__name__}).")
        if outcome.status is not Status.WAITING:  # a stop that came as it parked still applies
            self._stopping.discard(stored.id)
        self._announce(stored.inbound.actor.person, outcome)

    async def _take(self, queued: list[StoredTurn]) -> Outcome:
        stored = queued[0]
        if stored.lane is not Lane.MODEL:
            return await self._commands.carry_out(stored, stopped=stored.id in self._stopping)
        where = (stored.inbound.actor.person, stored.inbound.chat)
        key = (*where, Lane.MODEL)
        interrupted = self._interrupted.get(key) == stored.id
        joins = (
            stored.inbound.join and len(queued) > 1 and not interrupted and stored.id not in self._stopping
        )
        if joins and not turns.has_begun(self._parts.db.read, stored.id):
            stored = await self._joined(queued)
        await self._wait_for_room(stored)
        run = TurnRun(self._parts, self._hooks, stored)
        run.journal.on_stall = lambda why: self._defer(
            stored, f"{why} The turn goes on once it can be stored."
        )
        if stored.id in self._stopping:
            run.stop()
            run.journal.also(lambda tx: approvals.withdraw_calls(tx, stored.id))
            return await run.run()
        self.running[where] = run
        try:
            if interrupted:
                # Counted before it runs, so that a turn which kills the process cannot do so for ever.
                run.resumes = await run.journal.commit(lambda tx: turns.count_resume(tx, stored.id))
                del self._interrupted[key]
            return await run.run()
        finally:
            del self.running[where]

    async def _abandon(self, stored: StoredTurn, why: str) -> Outcome:
        """Left open, it would hold up its chat for ever."""
        person, failed = (
            stored.inbound.actor.person,
            Outcome(stored.id, stored.inbound.chat, Status.FAILED, why),
        )

        def commit(tx: Transaction) -> Outcome:
            if (found := turns.get(tx, person, stored.id)) and found.state != "closed":
                speaking.answer(tx, stored.inbound, failed, self._parts.clock.now(), aside=True)
                steps.delete(tx, stored.id)
                turns.close(tx, failed, TraceState.NONE)
                return failed
            return (found and found.outcome) or failed

        return await self._parts.db.insist(commit)

    async def _joined(self, queued: list[StoredTurn]) -> StoredTurn:
        """A burst of messages from one person becomes one turn."""
        first, merged, others = queued[0], queued[0].inbound, []
        for turn in queued[1:]:
            if not turn.inbound.join or turn.inbound.actor != merged.actor:
                break
            merged = merged.followed_by(turn.inbound)
            others.append(turn.id)
        self._in_hand.update(others)
        try:
            await self._parts.db.write(lambda tx: turns.join(tx, first.id, merged, others))
        finally:
            self._in_hand.difference_update(others)
        for other in others:
            if other in self._stopping:
                self._stopping.remove(other)
                self._stopping.add(first.id)
            self._waiters.move(other, first.id)
        return replace(first, inbound=merged)

    async def _wait_for_room(self, stored: StoredTurn) -> None:
        running, speaker = self.running.values(), stored.inbound.actor.speaker
        if stored.id in self._stopping or not self._room.is_short(running, speaker):
            return
        deferred, now, waited = self._defer(stored, ONE_MOMENT), self._parts.clock.now(), 0.0
        if stored.inbound.attended and stored.inbound.route:
            await self._parts.db.write(
                lambda tx: speaking.deliver(tx, stored.inbound, replace(deferred, turn=""), now)
            )
        while self._room.is_short(running, speaker, waited) and stored.id not in self._stopping:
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


def _title(inbound: Inbound) -> str:
    names = ", ".join(ref.name for ref in inbound.attachments)
    return shorten(one_line(inbound.text.lstrip()[:200] or names), 60)


def _details(inbound: Inbound) -> Json:
    details = {
        "attachments": [asdict(ref) for ref in inbound.attachments],
        "speaker": inbound.actor.name if inbound.actor.in_group else "",
        "origin": "" if inbound.attended else inbound.origin,
    }
    return {name: value for name, value in details.items() if value}
