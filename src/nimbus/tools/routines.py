"""The routines family, and the rules for making a routine that the API shares."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import datetime
from typing import Annotated

from pydantic import WithJsonSchema

from nimbus.core import moments
from nimbus.core import when as time_grammar
from nimbus.core.errors import Forbidden, Refused, TooMany, Unavailable
from nimbus.core.events import Event
from nimbus.core.people import Actor, Role
from nimbus.core.ports import RELEASED
from nimbus.core.schedule import Schedule, checked
from nimbus.core.text import one_line, shorten
from nimbus.core.transcript import Json
from nimbus.store import approvals, chats, marks, people, routines
from nimbus.store.db import Reader, Transaction
from nimbus.store.routines import Kind, Routine, State
from nimbus.tools.asking import Asking
from nimbus.tools.questions import after_outside
from nimbus.tools.tool import Caller, Output, Question, tool

ROUTINE = "routine"
"""The kind of its approvals."""

MOST = {Kind.ROUTINE: 2000, Kind.REMINDER: 500, Kind.WAKEUP: 4}  # for one person
PROMPT_CHARACTERS = 8000
TOKENS_A_RUN = 4000  # a short run with one tool call, for a warning only

WordsOrFields = Annotated[str | Json, WithJsonSchema({"type": "string"})]
"""A model is taught only the words, which cost fewer tokens. A schedule's fields are taken too."""


class Undeliverable(Refused):
    """A routine's answers would reach nobody."""


class RoutineTools:
    def __init__(self, asking: Asking) -> None:
        self._asking = asking
        self._config = asking.config
        self._db = asking.db
        self._clock = asking.clock
        self.work_enders: list[Callable[[Routine, str], Awaitable[None]]] = []
        """Each ends what a routine has set going, except for the turn that is named."""

    def now(self) -> float:
        if (now := self._clock.now()) < RELEASED:
            raise Unavailable("This machine's clock has not been set, so nothing can be scheduled yet.")
        return now

    def add(self, tx: Transaction, routine: Routine) -> Routine:
        if not routine.prompt.strip() or len(routine.prompt) > PROMPT_CHARACTERS:
            raise Refused(f"Its text must have 1 to {PROMPT_CHARACTERS:,} characters.")
        if routines.count(tx, routine.person, routine.kind) >= MOST[routine.kind]:
            raise TooMany(f"The limit is {MOST[routine.kind]} {routine.kind}s at once. Cancel one first.")
        if routine.kind is Kind.ROUTINE:
            self.check_chat(tx, routine)
            self.check_schedule(routine.schedule)
        hide = self._config.secrets.hide
        name = shorten(one_line(hide(routine.name or routine.prompt)), 60)
        routine = replace(
            routine, name=name, prompt=hide(routine.prompt), due=routine.due or self.next_time(routine)
        )
        return replace(routine, id=routines.add(tx, routine))

    def check_chat(self, db: Reader, routine: Routine) -> None:
        """A chat that is named like an account promises a delivery there."""
        chat = routine.chat
        names_an_account = chat.lower().startswith("telegram:") or people.by_identity(db, chat)
        own = people.identities(db, routine.person)
        if names_an_account and chat not in own and not chats.get(db, routine.person, chat).route:
            raise Undeliverable(
                f"Its answers would not reach {chat}, which is not one of your own paired accounts"
                f" ({', '.join(own) or 'you have none'}). For a group or another person, ask for it in that chat."
            )

    def check_schedule(self, schedule: Schedule) -> None:
        cap = self._config.settings.routines.daily_firings
        if self._runs_a_day(schedule, cap + 1) > cap:
            raise Refused(
                f"It would run more than {cap} times a day, which is the limit for one routine."
                " Run it less often, or raise the limit under Routines (routines.daily_firings)."
            )

    def _runs_a_day(self, schedule: Schedule, enough: int) -> int:
        return (
            1
            if schedule.kind == "once"
            else schedule.most_in_a_day(self._clock.now(), self._config.zone, enough)
        )

    async def read(self, words: str, *, weekly: bool = False) -> Schedule:
        """In a thread, because the first date loads dateparser."""
        return await asyncio.to_thread(time_grammar.read, words, self.now(), self._config.zone, weekly=weekly)

    def unnamed(self, actor: Actor, chat: str, kind: Kind, schedule: Schedule, text: str) -> Routine:
        """A reminder or a wake-up."""
        due = datetime.fromisoformat(schedule.at or "").timestamp() if schedule.kind == "once" else None
        return Routine(actor.person, actor.speaker, kind, "", text, schedule, chat, due=due)

    async def remove(self, actor: Actor, id: int, by_turn: str = "") -> Routine:
        """Its runs, their approvals and its sub-agents go with it."""

        def pause(tx: Transaction) -> Routine:
            routine = _cancellable(tx, actor, id)
            if routine.state is State.ACTIVE:
                routines.save(tx, replace(routine, state=State.PAUSED))
            return routine

        def delete(tx: Transaction) -> None:
            routines.delete(tx, id)
            approvals.withdraw(tx, actor.person, ROUTINE, str(id))

        # Deleted last, so that a crash on the way leaves no work whose routine cannot be seen.
        routine = await self._db.write(pause)
        for end_work in self.work_enders:
            await end_work(routine, by_turn)
        await self._db.write(delete)
        if routine.state is State.WAITING:
            self._asking.publish(
                Event("approval", routine.speaker, routine.chat, data={"state": "withdrawn"})
            )
        return routine

    def next_time(self, routine: Routine) -> float | None:
        return routine.schedule.after(self.now(), self._config.zone)

    def warning(self, routine: Routine) -> str:
        tokens = self._config.settings.routines.daily_tokens
        affordable = max(1, tokens // TOKENS_A_RUN)
        if (
            routine.kind is not Kind.ROUTINE
            or self._runs_a_day(routine.schedule, affordable + 1) <= affordable
        ):
            return ""
        return (
            f"Running so often, it may use up its {tokens:,} tokens for a day (routines.daily_tokens)."
            " Then it tells you, and rests until the next day."
        )

    def local(self, moment: float | None) -> str:
        return moments.shown(moment, self._config.zone) if moment else "not set"

    def _add_for(self, tx: Transaction, caller: Caller, routine: Routine) -> Routine:
        made = self.add(tx, routine)
        marks.pass_on(tx, made.person, caller.turn, marks.routine(made.id))
        return made

    @tool("reminder.set", attended=True, essential=True, harmless=True)
    async def remind(self, caller: Caller, when: str, text: str) -> str:
        """Remind the person once. `when` is in their words."""
        schedule = await self.read(when)
        if schedule.kind != "once":
            raise Refused("That repeats. Use loop.create.")
        wanted = self.unnamed(caller.actor, caller.chat, Kind.REMINDER, schedule, text)
        made = await self._db.write(lambda tx: self._add_for(tx, caller, wanted))
        return f"Reminder {made.id} is set for {self.local(made.due)}."

    @tool("loop.create", role=Role.USER, attended=True, harmless=True)
    async def create(self, caller: Caller, name: str, prompt: str, schedule: WordsOrFields) -> str:
        """Propose a repeating routine. `prompt` must stand alone. `schedule` is like "weekdays 8am"."""
        if not isinstance(schedule, str):
            return await self._propose(caller, name, prompt, checked(**schedule))
        understood = await self.read(schedule)
        if understood.kind == "once":
            raise Refused('That is one time. Use reminder.set, or say "every" if it repeats.')
        return await self._propose(caller, name, prompt, understood)

    async def _propose(self, caller: Caller, name: str, prompt: str, schedule: Schedule) -> str:
        actor = caller.actor
        wanted = Routine(
            actor.person,
            actor.speaker,
            Kind.ROUTINE,
            name,
            prompt,
            schedule,
            caller.chat,
            state=State.WAITING,
        )

        warning = self.warning(wanted)

        def propose(tx: Transaction) -> Routine:
            made = self._add_for(tx, caller, wanted)
            shown = {
                "name": made.name,
                "prompt": made.prompt,
                "schedule": schedule.model_dump(exclude_none=True),
            }
            why = f"It will run by itself, {schedule.in_words()}. {warning}".strip()
            self._asking.add(tx, caller, ROUTINE, str(made.id), "loop.create", shown, why)
            return made

        made = await self._db.write(propose)
        return (
            f"Routine {made.id} will run {schedule.in_words()} once the person approves it. {warning}".strip()
        )

    @tool("loop.list", read_only=True)
    async def list(self, caller: Caller) -> Output:
        """List reminders and routines."""
        rows = routines.page(self._db.read, caller.actor.person, sum(MOST.values()))
        sources = marks.of(self._db.read, caller.actor.person, [marks.routine(row.id) for row in rows])
        return Output("\n".join(map(self._row, rows)) or "There are none.", sources=sources)

    def _row(self, routine: Routine) -> str:
        text = shorten(one_line(routine.prompt), 200)
        if routine.kind is Kind.ROUTINE and routine.name != text:
            text = f"{routine.name}: {text}"
        facts = [str(routine.kind)]
        if routine.schedule.kind != "once":
            facts.append(routine.schedule.in_words())
        if routine.state is not State.ACTIVE:
            facts.append(routine.state)
        elif routine.due:
            facts.append(f"next {self.local(routine.due)}")
        return f"[{routine.id}] {text} ({'; '.join(facts)})"

    def may_cancel(self, caller: Caller, arguments: Json) -> Question | None:
        given = str(arguments.get("id", ""))
        if not (given.isascii() and given.isdecimal() and len(given) < 19):
            raise Refused("id must be a number from loop.list.")
        routine = _cancellable(self._db.read, caller.actor, int(given))
        return after_outside(caller, f"This cancels “{routine.name}”.")

    @tool("loop.cancel", approval="may_cancel")
    async def cancel(self, caller: Caller, id: int) -> str:
        """Cancel a reminder or routine."""
        removed = await self.remove(caller.actor, id, caller.turn)
        return f"Cancelled {removed.kind} {id}: {removed.name}"

    @tool("wakeup.set", attended=True, harmless=True)
    async def wakeup(self, caller: Caller, note: str, minutes: float | None = None, at: str = "") -> str:
        """Wake yourself once, to do what the note says."""
        if (minutes is None) == (not at):
            raise Refused("Give either minutes or at.")
        schedule = await self.read(at or f"{minutes:.2f}m")
        if schedule.kind != "once":
            raise Refused("That repeats. Use loop.create.")
        wanted = self.unnamed(caller.actor, caller.chat, Kind.WAKEUP, schedule, note)
        made = await self._db.write(lambda tx: self._add_for(tx, caller, wanted))
        return f"Wake-up {made.id} is set for {self.local(made.due)}."


def _cancellable(db: Reader, actor: Actor, id: int) -> Routine:
    routine = routines.get(db, actor.person, id)
    if routine.speaker != actor.speaker and actor.role is not Role.ADMIN:
        raise Forbidden("Someone else set that, so only they or an admin can cancel it.")
    return routine
