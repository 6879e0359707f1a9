"""The routines family, and the rules for making a routine that the API shares."""

from dataclasses import replace
from datetime import UTC, datetime

from nimbus.core.errors import Refused, TooMany, Unavailable
from nimbus.core.people import Actor, Role
from nimbus.core.ports import RELEASED
from nimbus.core.schedule import Schedule, moment_of
from nimbus.core.text import one_line, shorten
from nimbus.store import approvals, routines
from nimbus.store.db import Transaction
from nimbus.store.routines import Kind, Routine, State
from nimbus.tools.asking import Asking
from nimbus.tools.tool import Caller, tool

ROUTINE = "routine"
"""The kind of its approvals."""

MOST = {Kind.ROUTINE: 2000, Kind.REMINDER: 500, Kind.WAKEUP: 4}  # for one person
PROMPT_CHARACTERS = 8000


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

    def once(self, actor: Actor, chat: str, kind: Kind, moment: float, text: str) -> Routine:
        schedule = Schedule(kind="once", at=datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds"))
        return Routine(actor.person, actor.speaker, kind, "", text, schedule, chat, due=moment)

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
        return (
            f"{datetime.fromtimestamp(moment, self._config.zone):%a %Y-%m-%d %H:%M}" if moment else "not set"
        )

    @tool("loop.create", role=Role.USER, attended=True)
    async def create(self, caller: Caller, name: str, prompt: str, schedule: Schedule) -> str:
        """Propose a routine. Its prompt must stand alone. `at` is HH:MM; days are like mon."""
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
            why = f"It will run by itself, {schedule}. {warning}".strip()
            self._asking.add(tx, caller, ROUTINE, str(made.id), "loop.create", shown, why)
            return made

        made = await self._db.write(propose)
        return f"Routine {made.id} waits for the person's approval, and does not run until then. {warning}"

    @tool("loop.list", read_only=True)
    async def list(self, caller: Caller) -> str:
        """List routines, wake-ups and reminders."""
        rows = routines.page(self._db.read, caller.actor.person, 100)
        lines = (
            f"{r.id} {r.name} ({r.kind}, {r.state}): {r.schedule}; next {self.local(r.due)}" for r in rows
        )
        return "\n".join(lines) or "There are none."

    @tool("loop.cancel")
    async def cancel(self, caller: Caller, id: int) -> str:
        """Cancel one."""
        await self._db.write(lambda tx: self.remove(tx, caller.actor.person, id))
        return f"Cancelled {id}."

    @tool("wakeup.set", attended=True)
    async def wakeup(self, caller: Caller, note: str, minutes: float | None = None, at: str = "") -> str:
        """Wake yourself once with this note, in some minutes or at HH:MM or an ISO time."""
        if (minutes is None) == (not at):
            raise Refused("Give either minutes or at.")
        moment = moment_of(at or f"{minutes:.2f}m", self.now(), self._config.zone)
        made = await self._db.write(
            lambda tx: self.add(tx, self.once(caller.actor, caller.chat, Kind.WAKEUP, moment, note))
        )
        return f"Wake-up {made.id} is set for {self.local(moment)}."
