"""Which chat holds which conversation of a client that sends its whole history with each message."""

from nimbus.store.db import Reader, Transaction

PREFIX = "api-"


def record(tx: Transaction, person: int, turn: str, digest: str) -> None:
    """`digest` is of all that the client has seen by the end of that turn."""
    sql = """INSERT OR REPLACE INTO conversations (person, chat, digest, turn)
             SELECT person, chat, ?, id FROM turns WHERE id = ? AND person = ?"""
    tx.run(sql, digest, turn, person)


def take(tx: Transaction, person: int, digest: str) -> str | None:
    """The chat that ends with just that. It is given out once, so two branches never share it."""
    row = tx.one(
        "SELECT chat, turn FROM conversations WHERE person = ? AND digest = ? LIMIT 1", person, digest
    )
    if row is None:
        return None
    chat: str = row["chat"]
    tx.run("DELETE FROM conversations WHERE person = ? AND chat = ?", person, chat)
    sql = "SELECT 1 FROM turns WHERE person = ? AND chat = ? AND id > ? LIMIT 1"
    return None if tx.value(sql, person, chat, row["turn"]) else chat


def take_after(tx: Transaction, person: int, turn: str) -> str | None:
    """Likewise, the chat that ends with that turn."""
    digest = tx.value("SELECT digest FROM conversations WHERE person = ? AND turn = ?", person, turn)
    return take(tx, person, digest) if digest else None


def by_key(db: Reader, person: int, key: str) -> str | None:
    """The chat in which a request with this idempotency key was already accepted."""
    sql = f"SELECT chat FROM turns WHERE person = ? AND chat GLOB '{PREFIX}*' AND key = ?"
    chat: str | None = db.value(sql, person, key)
    return chat
