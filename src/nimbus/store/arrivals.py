"""What a channel has taken from its server, kept until it has become a turn."""

import json
from collections.abc import Iterable

from nimbus.core.transcript import Json
from nimbus.store.codec import dump
from nimbus.store.db import Reader, Transaction


def add(tx: Transaction, account: str, route: str, data: Json) -> None:
    tx.insert("arrivals", account=account, route=route, data=dump(data))


def routes(db: Reader, account: str) -> list[str]:
    return [route for (route,) in db.all("SELECT DISTINCT route FROM arrivals WHERE account = ?", account)]


def waiting(db: Reader, account: str, route: str, limit: int) -> dict[int, Json]:
    sql = "SELECT id, data FROM arrivals WHERE account = ? AND route = ? ORDER BY id LIMIT ?"
    return {id: json.loads(data) for id, data in db.all(sql, account, route, limit)}


def remove(tx: Transaction, ids: Iterable[int]) -> None:
    tx.run_many("DELETE FROM arrivals WHERE id = ?", ((id,) for id in ids))
