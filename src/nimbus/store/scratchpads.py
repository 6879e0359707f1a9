"""One scratchpad for each person."""

from nimbus.core.turn import Scratchpad, ScratchpadUpdate
from nimbus.store import state
from nimbus.store.db import Reader, Transaction


def get(db: Reader, person: int) -> Scratchpad:
    stored = state.get(db, person, "scratchpad")
    if not stored:
        return Scratchpad()
    return Scratchpad(stored["active"], tuple(stored["short"]), tuple(stored["mid"]), tuple(stored["long"]))


def update(tx: Transaction, person: int, changes: ScratchpadUpdate) -> Scratchpad:
    state.put(tx, person, "scratchpad", pad := get(tx, person).updated(changes))
    return pad
