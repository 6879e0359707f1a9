"""The nightly pass, and the unattended turn that distils each person's day."""

import logging

from nimbus.core.inbound import Inbound, Origin
from nimbus.core.people import OWNER, Role
from nimbus.core.ports import RELEASED
from nimbus.core.schedule import Schedule
from nimbus.engine.inbox import Inbox
from nimbus.engine.parts import Parts
from nimbus.memory import writing
from nimbus.memory.recall import Recall
from nimbus.store import chats, episodes, people, routines, state
from nimbus.store.db import Transaction

CHAT = "nightly"
CHECK_SECONDS = 600
DISTIL = """\
Nightly review. Read the day with memory.episodic (kind "message", since_hours {hours}, limit 30). Store each \
lasting fact that is not in memory yet. Use memory.search to find memories that contradict or restate each \
other, and settle them with memory.update or memory.pin. Tidy the scratchpad. Then reply with ""."""
log = logging.getLogger(__name__)


class Nightly:
    def __init__(self, parts: Parts, inbox: Inbox, recall: Recall) -> None:
        self._parts, self._inbox, self._recall = parts, inbox, recall

    async def run(self) -> None:
        db, clock = self._parts.db, self._parts.clock
        schedule = Schedule.model_construct(kind="daily", at="03:30")
        while True:
            now, last, pause = clock.now(), state.get(db.read, OWNER.person, "nightly"), float(CHECK_SECONDS)
            if now < RELEASED:
                pass
            elif last is None or last > now + 86_400:
                await db.write(lambda tx: state.put(tx, OWNER.person, "nightly", clock.now()))
            elif (due := schedule.after(last, self._parts.config.zone) or now) <= now:
                await self._recall.index_history()
                log.info("Nightly pass: %s", await db.write(self._tonight))
            else:
                pause = min(due - now, pause)
            await clock.sleep(pause)

    def _tonight(self, tx: Transaction) -> str:
        now, last = self._parts.clock.now(), state.get(tx, OWNER.person, "nightly")
        state.put(tx, OWNER.person, "nightly", now)
        routines.prune(tx, now)
        if self._parts.config.settings.routines.nightly_turn and self._parts.router.hosts():
            for person in episodes.who_wrote(tx, last, now):
                if (actor := people.actor(tx, person)) and actor.role.at_least(Role.USER):
                    chats.touch(tx, person, CHAT, now, title="Nightly review")
                    text = DISTIL.format(hours=round((now - last) / 3600) + 1)
                    self._inbox.admit(
                        tx, Inbound(actor, CHAT, text, origin=Origin.ROUTINE, source="routine:nightly")
                    )
        return writing.nightly_pass(tx, last, now)
