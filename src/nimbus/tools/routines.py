"""The routines family, and the rules for making a routine that the API shares."""

import asyncio
from dataclasses import replace
from datetime import datetime
from typing import Annotated

from pydantic import WithJsonSchema

from nimbus.core import moments
from nimbus.core import when as time_grammar
from nimbus.core.errors import Refused, TooMany, Unavailable
from nimbus.core.people import Actor, Role
from nimbus.core.ports import RELEASED
from nimbus.core.schedule import Schedule, checked
from nimbus.core.text import one_line, shorten
from nimbus.core.transcript import Json
from nimbus.store import approvals, routines
from nimbus.store.db import Transaction
from nimbus.store.routines import Kind, Routine, State
from nimbus.tools.asking import Asking
from nimbus.tools.tool import Caller, tool

ROUTINE = "routine"
"""The kind of its approvals."""

MOST = {Kind.ROUTINE: 2000, Kind.REMINDER: 500, Kind.WAKEUP: 4}  # for one person
PROMPT_CHARACTERS = 8000

WordsOrFields = Annotated[str | Json, WithJsonSchema({"type": "string"})]
"""A model is taught only the words, which cost fewer tokens. A schedule's fields are taken too."""


class RoutineTools:
    def __init__(self, asking: Asking) -> None:
        self._asking, self._config, self._db, self._clock = asking, asking.config, asking.db, asking.clock

    def now(self) -> float:
        if (now := self._clock.now()) < RELEASED:
            raise Unavailable("This machine's clock has not been set, so nothing can be scheduled yet.")
        return now

    def add(self, tx: Transaction, routine: Routine) -> Routine:
        if not routine.prompt.strip() or len(routine.prompt) > PROMPT_CHARACTERS:
            raise Refused(f"Its text must have 1 to {PROMPT_CHARACTERS:,} characters.")
        if routines.count(tx, routine.person, routine.kind) >= MOST[routine.kind]:
            raise TooMany(f"The limit is {MOST[routine.kind]} {routine.kind}s at once. Cancel one first.")
        hide = self._config.secrets.hide
        name = shorten(one_line(hide(routine.name or routine.prompt)), 60)
        routine = replace(
            routine, name=name, prompt=hide(routine.prompt), due=routine.due or self.next_time(routine)
        )
        return replace(routine, id=routines.add(tx, routine))

    async def read(self, words: str, *, weekly: bool = False) -> Schedule:
        """In a thread, because the first date loads dateparser."""
        return await asyncio.to_thread(time_grammar.read, words, self.now(), self._config.zone, weekly=weekly)

    def unnamed(self, actor: Actor, chat: str, kind: Kind, schedule: Schedule, text: str) -> Routine:
        """A reminder or a wake-up."""
        due = datetime.fromisoformat(schedule.at or "").timestamp() if schedule.kind == "once" else None
        return Routine(actor.person, actor.speaker, kind, "", text, schedule, chat, due=due)

    def remove(self, tx: Transaction, person: int, id: int) -> None:
        routines.delete(tx, routines.get(tx, person, id).id)
        approvals.withdraw(tx, person, ROUTINE, str(id))

    def next_time(self, routine: Routine) -> float | None:
        return routine.schedule.after(self.now(), self._config.zone)

    def warning(self, schedule: Schedule) -> str:
        cap = self._config.settings.routines.daily_firings
        exceeds = (
            schedule.kind != "once"
            and schedule.most_in_a_day(self._clock.now(), self._config.zone, min(cap, 288) + 1) > cap
        )
        return (
            f"It would fire more than {cap} times a day; the rest are skipped (routines.daily_firings)."
            * exceeds
        )

    def local(self, moment: float | None) -> str:
        return moments.shown(moment, self._config.zone) if moment else "not set"

    @tool("reminder.set", attended=True)
    async def remind(self, caller: Caller, when: str, text: str) -> str:
        """Remind the person once. `when` is in their words."""
        schedule = await self.read(when)
        if schedule.kind != "once":
            raise Refused("That repeats. Use loop.create.")
        wanted = self.unnamed(caller.actor, caller.chat, Kind.REMINDER, schedule, text)
        made = await self._db.write(lambda tx: self.add(tx, wanted))
        return f"Reminder {made.id} is set for {self.local(made.due)}."

    @tool("loop.create", role=Role.USER, attended=True)
    async def create(self, caller: Caller, name: str, prompt: str, schedule: WordsOrFields) -> str:
        """Propose a repeating routine. `prompt` must stand alone. `schedule` is like "weekdays 8am"."""
        if not isinstance(schedule, str):
            return await self._propose(caller, name, prompt, checked(**schedule))
        understood = await self.read(schedule)
        if understood.kind == "once":
            raise Refused('That is one time. Use reminder.set, or say "every" if it repeats.')
        return await self._propose(caller, name, prompt, understood)

    async def _propose(self, caller: Caller, name: str, prompt: str, schedule: Schedule) -> str:
        actor, warning = caller.actor, self.warning(schedule)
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

        def propose(tx: Transaction) -> Routine:
            made = self.add(tx, wanted)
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
    async def list(self, caller: Caller) -> str:
        """List reminders and routines."""
        rows = routines.page(self._db.read, caller.actor.person, 100)
        return "\n".join(map(self._row, rows)) or "There are none."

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

    @tool("loop.cancel")
    async def cancel(self, caller: Caller, id: int) -> str:
        """Cancel a reminder or routine."""
        await self._db.write(lambda tx: self.remove(tx, caller.actor.person, id))
        return f"Cancelled {id}."

    @tool("wakeup.set", attended=True)
    async def wakeup(self, caller: Caller, note: str, minutes: float | None = None, at: str = "") -> str:
        """Wake yourself once, to do what the note says."""
        if (minutes is None) == (not at):
            raise Refused("Give either minutes or at.")
        schedule = await self.read(at or f"{minutes:.2f}m")
        if schedule.kind != "once":
            raise Refused("That repeats. Use loop.create.")
        wanted = self.unnamed(caller.actor, caller.chat, Kind.WAKEUP, schedule, note)
        made = await self._db.write(lambda tx: self.add(tx, wanted))
        return f"Wake-up {made.id} is set for {self.local(made.due)}."
