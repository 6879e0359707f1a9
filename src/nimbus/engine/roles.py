"""A role can be lowered while work that its holder started is still running."""

from dataclasses import replace

from nimbus.core.people import Actor, Role
from nimbus.store import people
from nimbus.store.db import Reader


def as_of_now(db: Reader, actor: Actor) -> Actor:
    speaker = people.actor(db, actor.speaker)
    return replace(actor, role=speaker.role if speaker else Role.UNKNOWN)
