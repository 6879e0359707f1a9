"""The outbox: what is still to be sent on a channel that we push to."""

from dataclasses import dataclass

from nimbus.core.transcript import Json
from nimbus.store.codec import dump
from nimbus.store.db import Transaction


@dataclass(frozen=True, slots=True)
class Delivery:
    person: int
    channel: str
    route: str
    kind: str  # text: {text, notices, note, spoken}; approval: as /api/approvals lists it
    payload: Json
    turn: str = ""


def add(tx: Transaction, delivery: Delivery, now: float) -> int:
    tx.notify("deliveries")
    return tx.insert(
        "deliveries",
        person=delivery.person,
        turn=delivery.turn,
        channel=delivery.channel,
        route=delivery.route,
        kind=delivery.kind,
        payload=dump(delivery.payload),
        at=now,
    )
