"""Deletes a memory with its copies, and keeps turns that have seen it from bringing it back."""

from collections import defaultdict
from collections.abc import Callable

from nimbus.core.erasers import MemoryEraser
from nimbus.store import erasure, memories
from nimbus.store.db import Transaction

Listener = Callable[[int, str, Callable[[str], str]], None]
"""Given the person, the turn that deleted a memory (or ""), and a function that takes it out of a text."""


class Forgetting:
    def __init__(self) -> None:
        self.listeners: list[Listener] = []
        self._unfinished: defaultdict[str, list[str]] = defaultdict(list)
        """For each turn that has not ended, the texts deleted meanwhile."""

    def forget(self, tx: Transaction, person: int, id: int, now: float, by_turn: str = "") -> None:
        contents = memories.delete(tx, person, id, now, by_turn)
        erasure.erase_memory(tx, person, contents)
        for turn in memories.unfinished_turns(tx, person):
            self._unfinished[turn] += contents

        def announce() -> None:
            for listener in self.listeners:
                listener(person, by_turn, MemoryEraser(contents))

        tx.after_commit(announce)

    def end_turn(self, tx: Transaction, person: int, turn: str) -> None:
        """Erases what the turn has written since a memory was deleted, up to its outcome."""
        tx.before_commit(lambda: erasure.erase_due(tx, person, self._unfinished.get(turn, [])))
        tx.after_commit(lambda: self._unfinished.pop(turn, None))
