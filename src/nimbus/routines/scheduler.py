"""Sleeps until the next routine is due."""

from dataclasses import replace

from nimbus.core.people import OWNER
from nimbus.core.ports import RELEASED
from nimbus.engine.firing import Firing
from nimbus.engine.parts import Parts
from nimbus.store import routines, state
from nimbus.store.db import Transaction

LONGEST_SLEEP = 60  # the wall clock can jump, or the laptop sleep, while the monotonic one waits
BATCH = 100
DAY = 86_400


class Scheduler:
    def __init__(self, parts: Parts, firing: Firing) -> None:
        self._parts, self._firing = parts, firing

    async def run(self) -> None:
        db, clock, seen = self._parts.db, self._parts.clock, 0.0
        while True:
            if (now := clock.now()) < RELEASED:  # nothing can be called due by a clock that is not set
                await clock.sleep(LONGEST_SLEEP / 6)
                continue
            moved = state.get(db.read, OWNER.person, "routine zone") != str(self._parts.config.zone)
            if moved or not seen or now < seen - DAY:
                await db.write(self._reschedule)
            seen, due = now, routines.next_due(db.read)
            if due is not None and due <= now:
                await db.write(self._fire_due)
            else:
                await db.changed("routines", min(due - now, LONGEST_SLEEP) if due else LONGEST_SLEEP)

    def _fire_due(self, tx: Transaction) -> None:
        for routine in routines.due_by(tx, self._parts.clock.now(), BATCH):
            self._firing.occur(tx, routine)

    def _reschedule(self, tx: Transaction) -> None:
        """After the time zone has changed, or a clock that ran far ahead was put right."""
        now, zone = self._parts.clock.now(), self._parts.config.zone
        moved = state.get(tx, OWNER.person, "routine zone") != str(zone)
        state.put(tx, OWNER.person, "routine zone", str(zone))
        for routine in routines.due_by(tx, float("inf")):
            if routine.due and routine.due > now + (0 if moved else DAY) and routine.schedule.kind != "once":
                proper = routine.schedule.after(now, zone) or routine.due
                if (moved and routine.schedule.is_calendar) or routine.due > proper + DAY:
                    routines.save(tx, replace(routine, due=proper))
