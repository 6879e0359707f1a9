"""Requests that wait for a person's yes or no."""

import json
from dataclasses import dataclass, replace
from enum import StrEnum

from nimbus.core.transcript import Json
from nimbus.store import chats, deliveries
from nimbus.store.codec import dump
from nimbus.store.db import Reader, Row, Transaction

CALL = "call"
"""The kind that parks a turn. Features add their own, such as a routine or a skill."""


class Verdict(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    REFUSED = "refused"
    EXPIRED = "expired"


@dataclass(frozen=True, slots=True)
class Approval:
    person: int
    decider: int  # the only one who may answer
    chat: str
    turn: str
    kind: str
    subject: str
    tool: str
    arguments: Json
    why: str
    at: float
    expires: float
    state: Verdict = Verdict.PENDING
    reason: str = ""
    id: int = 0

    def public(self) -> Json:
        shown = ("id", "kind", "tool", "arguments", "why", "chat", "turn", "state", "at", "expires")
        return {name: getattr(self, name) for name in shown}


def add(tx: Transaction, approval: Approval) -> Approval:
    """Store it, and put it to the person on the chat's channel."""
    columns = {name: getattr(approval, name) for name in Approval.__slots__ if name != "id"}
    stored = replace(approval, id=tx.insert("approvals", **columns | {"arguments": dump(approval.arguments)}))
    chat = chats.get(tx, approval.person, approval.chat)
    if chat.route:
        asking = deliveries.Delivery(
            chat.person, chat.channel, chat.route, "approval", stored.public(), stored.turn
        )
        deliveries.add(tx, asking, approval.at)
    tx.notify("approvals")
    return stored


def get(db: Reader, decider: int, approval: int) -> Approval | None:
    row = db.one("SELECT * FROM approvals WHERE id = ? AND decider = ?", approval, decider)
    return _approval(row) if row else None


def pending(db: Reader, decider: int, limit: int = 100, before: int | None = None) -> list[Approval]:
    sql = """SELECT * FROM approvals WHERE state = 'pending' AND decider = ?1 AND (?2 IS NULL OR id < ?2)
             ORDER BY id DESC LIMIT ?3"""
    return [_approval(row) for row in reversed(db.all(sql, decider, before, limit))]


def of_calls(db: Reader, turn: str) -> dict[str, Approval]:
    """A turn's approvals, by call id."""
    rows = db.all("SELECT * FROM approvals WHERE turn = ? AND kind = ?", turn, CALL)
    return {row["subject"]: _approval(row) for row in rows}


def overdue(db: Reader, now: float) -> list[Approval]:
    return [
        _approval(row)
        for row in db.all("SELECT * FROM approvals WHERE state = 'pending' AND expires <= ?", now)
    ]


def next_expiry(db: Reader) -> float | None:
    moment: float | None = db.value("SELECT min(expires) FROM approvals WHERE state = 'pending'")
    return moment


def settle(tx: Transaction, approval: Approval, verdict: Verdict, reason: str) -> Approval:
    tx.run("UPDATE approvals SET state = ?, reason = ? WHERE id = ?", verdict, reason, approval.id)
    return replace(approval, state=verdict, reason=reason)


def withdraw(tx: Transaction, person: int, kind: str, subject: str) -> None:
    """What it was about is gone, or was settled in another way."""
    sql = "DELETE FROM approvals WHERE state = 'pending' AND person = ? AND kind = ? AND subject = ?"
    tx.run(sql, person, kind, subject)


def withdraw_calls(tx: Transaction, turn: str) -> None:
    tx.run("DELETE FROM approvals WHERE state = 'pending' AND turn = ? AND kind = ?", turn, CALL)


def allow(tx: Transaction, person: int, tool: str) -> None:
    tx.run("INSERT OR IGNORE INTO allowed_tools VALUES (?, ?)", person, tool)


def disallow(tx: Transaction, person: int, tool: str) -> None:
    tx.run("DELETE FROM allowed_tools WHERE person = ? AND tool = ?", person, tool)


def allowed(db: Reader, person: int) -> list[str]:
    return [tool for (tool,) in db.all("SELECT tool FROM allowed_tools WHERE person = ?", person)]


def _approval(row: Row) -> Approval:
    decoded: Json = {"arguments": json.loads(row["arguments"]), "state": Verdict(row["state"])}
    return Approval(**dict(row) | decoded)


def take_settled(tx: Transaction, person: int, kind: str, subject: str, now: float) -> Approval | None:
    """An answer that has not expired, which is used up by being taken."""
    sql = """DELETE FROM approvals WHERE person = ? AND kind = ? AND subject = ? AND expires > ?
             AND state IN ('approved', 'refused') RETURNING *"""
    return _approval(row) if (row := tx.one(sql, person, kind, subject, now)) else None
