from hashlib import sha256

from nimbus.core.people import Actor, Role
from nimbus.store.db import Reader, Row


def token_hash(token: str) -> str:
    return sha256(token.encode()).hexdigest()


def actor(db: Reader, person: int) -> Actor | None:
    return _actor(db.one("SELECT * FROM people WHERE id = ?", person))


def by_token(db: Reader, token: str) -> Actor | None:
    return _actor(db.one("SELECT * FROM people WHERE token_hash = ?", token_hash(token)))


def token_hash_of(db: Reader, person: int) -> str:
    return db.value("SELECT token_hash FROM people WHERE id = ?", person) or ""


def _actor(row: Row | None) -> Actor | None:
    return Actor(row["id"], row["id"], Role(row["role"]), row["name"]) if row else None
