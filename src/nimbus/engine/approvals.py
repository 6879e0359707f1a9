"""Settles what waits for a person: by their answer, or when it expires."""

from collections.abc import Callable

from nimbus.core.errors import Conflict, NotFound
from nimbus.core.events import Event
from nimbus.core.people import Actor
from nimbus.engine.inbox import Inbox
from nimbus.engine.parts import Parts
from nimbus.store import approvals, turns
from nimbus.store.approvals import Approval, Verdict
from nimbus.store.db import Transaction

LONGEST_SLEEP = 600  # the wall clock can jump while the monotonic one sleeps


class Approvals:
    def __init__(self, parts: Parts, inbox: Inbox) -> None:
        self._parts, self._inbox = parts, inbox
        self.kinds: dict[str, Callable[[Transaction, Approval], None]] = {approvals.CALL: self._unpark}
        """For each kind, what follows once one is settled."""

    async def decide(
        self, actor: Actor, number: int, approve: bool, always: bool = False, reason: str = ""
    ) -> Approval:
        def commit(tx: Transaction) -> Approval:
            approval = approvals.get(tx, actor.speaker, number)
            if approval is None:
                raise NotFound("There is no such approval, or it is someone else's to give.")
            if approval.state is not Verdict.PENDING:
                raise Conflict(f"That was already settled: it is {approval.state}.")
            if approval.expires <= self._parts.clock.now():
                return self._settle(tx, approval, Verdict.EXPIRED)
            if approve and always and approval.kind == approvals.CALL:
                approvals.allow(tx, actor.speaker, approval.tool)
            return self._settle(tx, approval, Verdict.APPROVED if approve else Verdict.REFUSED, reason)

        return await self._parts.db.write(commit)

    async def expire(self) -> None:
        db, clock = self._parts.db, self._parts.clock
        while True:
            moment = approvals.next_expiry(db.read)
            if moment is None or moment > clock.now():
                await db.changed("approvals", moment and min(moment - clock.now(), LONGEST_SLEEP))
            else:
                await db.write(
                    lambda tx: [
                        self._settle(tx, a, Verdict.EXPIRED) for a in approvals.overdue(tx, clock.now())
                    ]
                )

    def _settle(self, tx: Transaction, approval: Approval, verdict: Verdict, reason: str = "") -> Approval:
        settled = approvals.settle(tx, approval, verdict, reason)
        self.kinds[settled.kind](tx, settled)
        event = Event("approval", settled.decider, settled.chat, settled.turn, settled.public())
        tx.after_commit(lambda: self._parts.bus.publish(event))
        return settled

    def _unpark(self, tx: Transaction, approval: Approval) -> None:
        settled = all(
            other.state is not Verdict.PENDING for other in approvals.of_calls(tx, approval.turn).values()
        )
        if settled and turns.unpark(tx, approval.turn):
            tx.after_commit(lambda: self._inbox.wake(approval.person, approval.chat))
