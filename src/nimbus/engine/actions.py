"""Carries out a turn's device actions. A refusal is told to the model in the chat's next turn."""

from collections.abc import Callable

from nimbus.core.device import Action, validate
from nimbus.core.errors import Forbidden, Refused
from nimbus.core.events import Event
from nimbus.core.people import OWNER, Role
from nimbus.core.transcript import Json
from nimbus.engine.hooks import Ending
from nimbus.engine.parts import Parts
from nimbus.store import chats, deliveries, notes, state
from nimbus.store.db import Transaction
from nimbus.store.deliveries import Delivery
from nimbus.tools import device

MAX_ACTIONS = 16
LOWEST_ROLE = {"tts": Role.GUEST, "config": Role.ADMIN, "reboot": Role.ADMIN}
ATTENDED_ONLY = ("config", "orch_model", "reboot")


def choose_model(parts: Parts, tx: Transaction, person: int, chat: str, target: str) -> str:
    """Only from the owner's priority list and the catalog. Returns the host's name."""
    provider, _, model = target.partition("/")
    hosts = [host for host in parts.router.hosts() if host.provider == provider]
    if not hosts:
        allowed = ", ".join(dict.fromkeys(host.provider for host in parts.router.hosts()))
        raise Refused(f"The provider must be in the owner's priority list: {allowed or 'it is empty'}.")
    listed = [
        m.id for m in parts.router.catalog.of(provider).models if m.usable and "orchestrator" in m.roles
    ]
    if model and model not in (*listed, *(host.model for host in hosts)):
        raise Refused(f"That model is not in the catalog of {provider}.")
    chats.update(tx, person, chat, model=target)
    return f"{provider}/{model or hosts[0].model}"


class Actions:
    def __init__(self, parts: Parts, restart: Callable[[], object]) -> None:
        self._parts, self._restart = parts, restart

    def apply(self, tx: Transaction, ending: Ending) -> None:
        inbound, items = ending.inbound, ending.turn.device if ending.turn else ()
        for number, raw in enumerate(items[: MAX_ACTIONS + 1], 1):
            try:
                if number > MAX_ACTIONS:
                    raise Refused(f"a turn may have {MAX_ACTIONS}, so it and the rest were skipped")
                action = validate(raw)
                if not inbound.actor.role.at_least(LOWEST_ROLE.get(action.type, Role.USER)):
                    raise Forbidden(f"this person's role does not allow {action.type}")
                if action.type in ATTENDED_ONLY and not inbound.attended:
                    raise Forbidden(f"{action.type} needs a turn that a person started")
                self._carry_out(tx, action, ending)
            except Refused as why:
                notes.add(
                    tx, inbound.actor.person, inbound.chat, f"Device action {number} was refused: {why}"
                )

    def _carry_out(self, tx: Transaction, action: Action, ending: Ending) -> None:
        inbound, values = ending.inbound, action.values
        match action.type:
            case "led":
                self._show(tx, ending, {"lights": "full"}, values)
            case "lights":
                self._show(tx, ending, {"lights": values["value"]}, {})
            case "tts" if inbound.route:
                spoken = values | {"speaker": inbound.actor.speaker}
                deliveries.add(
                    tx,
                    Delivery(inbound.actor.person, inbound.channel, inbound.route, "voice", spoken),
                    ending.now,
                )
            case "tts":
                self._publish(tx, ending, "speak", values)
            case "config":
                self._show(tx, ending, _only(values, "theme"), _only(values, "brightness"))
                voice = {"voice": {"tts_voice": values["voice"]}} if "voice" in values else {}
                if patch := voice | ({"assistant": _only(values, "name")} if "name" in values else {}):
                    tx.after_commit(lambda: self._parts.config.change(patch))
            case "orch_model":
                target = f"{values['provider'].lower()}/{values['model']}"
                choose_model(self._parts, tx, inbound.actor.person, inbound.chat, target)
            case "reboot":
                tx.after_commit(self._restart)

    def _show(self, tx: Transaction, ending: Ending, changes: Json, ring: Json) -> None:
        before = device.appearance(tx)
        after = before | changes | {"ring": before["ring"] | ring}
        state.put(tx, OWNER.person, device.KEY, after)
        self._publish(tx, ending, "device", after)

    def _publish(self, tx: Transaction, ending: Ending, type: str, data: Json) -> None:
        event = Event(type, ending.inbound.actor.person, ending.inbound.chat, ending.outcome.turn, data)
        tx.after_commit(lambda: self._parts.bus.publish(event))


def _only(values: Json, key: str) -> Json:
    return {key: values[key]} if key in values else {}
