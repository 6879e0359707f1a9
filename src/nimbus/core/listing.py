"""A list of names in a sentence."""

from collections.abc import Sequence


def some_of(names: Sequence[str], most: int = 20) -> str:
    listed = ", ".join(names[:most])
    return f"{listed} and {len(names) - most:,} more" if len(names) > most else listed
