"""Adds what the assistant says to a chat, and to the outbox of its channel."""

from nimbus.core.events import Event
from nimbus.core.inbound import Inbound
from nimbus.core.outcome import Outcome, Status
from nimbus.engine.parts import Parts
from nimbus.store import chats, deliveries, messages
from nimbus.store.db import Transaction
from nimbus.store.deliveries import Delivery
from nimbus.store.messages import Kind, Message


def answer(tx: Transaction, inbound: Inbound, outcome: Outcome, now: float, *, aside: bool) -> None:
    """An `aside` is kept from the model, so that an error message never becomes part of the conversation."""
    person, chat = inbound.actor.person, inbound.chat
    if outcome.text:
        messages.add(
            tx, Message(person, chat, outcome.turn, Kind.MESSAGE, "assistant", outcome.text, now, {}, aside)
        )
    deliver(tx, inbound, outcome, now)


def deliver(tx: Transaction, inbound: Inbound, outcome: Outcome, now: float) -> None:
    if not inbound.route or not (outcome.text or (inbound.attended and outcome.notices)):
        return
    where = (inbound.actor.person, inbound.channel, inbound.route)
    footer = [f"_{line}_" for line in (*outcome.notices, outcome.served_note) if line]
    text = "\n\n".join(filter(None, (outcome.text, *footer)))
    deliveries.add(tx, Delivery(*where, "text", {"text": text}, outcome.turn), now)
    if inbound.spoken and outcome.status is Status.OK and outcome.text:
        spoken = {"text": outcome.text, "speaker": inbound.actor.speaker}
        deliveries.add(tx, Delivery(*where, "voice", spoken, outcome.turn), now)


def say(parts: Parts, tx: Transaction, person: int, chat: str, text: str, *, aside: bool = False) -> str:
    """Words that answer no turn: a reminder, or a notice."""
    now, text = parts.clock.now(), parts.config.secrets.hide(text)
    chats.touch(tx, person, chat, now)
    turn = messages.label(
        messages.add(tx, Message(person, chat, "", Kind.MESSAGE, "assistant", text, now, {}, aside))
    )
    if (known := chats.get(tx, person, chat)).route:
        deliveries.add(tx, Delivery(person, known.channel, known.route, "text", {"text": text}), now)
    tx.after_commit(lambda: parts.bus.publish(Event("message", person, chat, turn, {"text": text})))
    return turn
