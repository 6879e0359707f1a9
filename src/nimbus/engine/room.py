"""Whether the machine has room for one more turn."""

from nimbus.engine.parts import Parts

CHECK_SECONDS = 1
PATIENCE_SECONDS = 300  # with memory short; after that the turn is tried anyway


class Room:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._free_mb, self._checked = 0, float("-inf")

    def is_short(self, running: int, waited: float = 0) -> bool:
        limits = self._parts.config.settings.turn
        return running >= limits.slots or (waited < PATIENCE_SECONDS and self._free() < limits.min_free_mb)

    def _free(self) -> int:
        if (now := self._parts.clock.monotonic()) - self._checked >= CHECK_SECONDS:
            import psutil

            self._free_mb, self._checked = psutil.virtual_memory().available >> 20, now
        return self._free_mb
