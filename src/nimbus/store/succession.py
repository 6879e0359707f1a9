"""What a restored database takes over from the one that it replaces: who is signed in, and what was spent."""

import sqlite3
from contextlib import closing
from pathlib import Path

from nimbus.core.listing import some_of
from nimbus.core.people import Role
from nimbus.store import people
from nimbus.store.db import Row, Transaction

_LINKED = ("id", "run")  # the restored database gives these numbers out again


def take_over(tx: Transaction, replaced: Path) -> list[str]:
    """Returns a sentence on the people whose access the backup widens."""
    present = {(row["id"], row["name"]): row for row in _rows(replaced, "SELECT * FROM people")}
    tx.run("DELETE FROM sessions")
    widened = []
    for person in people.everyone(tx):
        role = Role.UNKNOWN
        if row := present.get((person.id, person.name)):
            role = Role(row["role"])
            _keep_sign_ins(tx, replaced, person.id, row["token_hash"])
        if present and not person.is_group and not role.at_least(person.role):
            widened.append(f"{person.name} ({person.role})")
    _keep_spend(tx, replaced)
    if not widened:
        return []
    return [f"These people have the access that they had when the backup was made: {some_of(widened)}."]


def _keep_sign_ins(tx: Transaction, replaced: Path, person: int, token_hash: str | None) -> None:
    tx.run("UPDATE OR IGNORE people SET token_hash = ? WHERE id = ?", token_hash, person)
    for session in _rows(replaced, "SELECT * FROM sessions WHERE person = ?", person):
        tx.insert("sessions", **dict(session))


def _keep_spend(tx: Transaction, replaced: Path) -> None:
    """Providers have billed what was spent since the backup, so it still counts against the limits."""
    newest = tx.value("SELECT coalesce(max(at), 0) FROM usage")
    for request in _rows(replaced, "SELECT * FROM usage WHERE at > ?", newest):
        columns = {name: value for name, value in dict(request).items() if name not in _LINKED}
        tx.insert("usage", run="", **columns)


def _rows(database: Path, sql: str, *values: object) -> list[Row]:
    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
            connection.row_factory = Row
            return connection.execute(sql, values).fetchall()
    except sqlite3.Error:  # there is none, its format is earlier, or its damage is the reason for the restore
        return []
