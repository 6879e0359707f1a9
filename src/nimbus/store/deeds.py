"""The calls of ended turns, which are kept in their outcomes."""

from collections.abc import Collection

from nimbus.core.deeds import Deed
from nimbus.core.outcome import Outcome
from nimbus.store.codec import dump, load
from nimbus.store.db import Reader


def of_turns(db: Reader, person: int, turns: Collection[str]) -> dict[str, tuple[Deed, ...]]:
    if not turns:
        return {}
    sql = """SELECT id, outcome FROM turns
             WHERE id IN (SELECT value FROM json_each(?)) AND person = ? AND outcome IS NOT NULL"""
    return {row["id"]: load(Outcome, row["outcome"]).deeds for row in db.all(sql, dump(list(turns)), person)}
