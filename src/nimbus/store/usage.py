"""One row for each request that was billed."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, tzinfo

from nimbus.core.transcript import Json, Usage
from nimbus.store.codec import dump
from nimbus.store.db import Reader, Transaction


@dataclass(frozen=True, slots=True)
class Account:
    """Whom and what a request is counted under."""

    person: int  # who spoke
    run: str = ""
    chat: str = ""
    source: str = ""


def add(
    tx: Transaction,
    account: Account,
    provider: str,
    model: str,
    usage: Usage,
    dollars: float | None,
    now: float,
) -> None:
    tx.run(
        "INSERT INTO usage (person, at, run, chat, source, provider, model, input_tokens, cached_tokens,"
        " output_tokens, dollars) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        *(account.person, now, account.run, account.chat, account.source, provider, model),
        *(usage.input_tokens, usage.cached_tokens, usage.output_tokens, dollars),
    )


@dataclass(frozen=True, slots=True)
class Total:
    tokens: int
    dollars: float


GROUPS = {
    "day": "day_of(at)",
    "model": "provider || '/' || model",
    "chat": "chat",
    "routine": "iif(source GLOB 'routine:*', source, NULL)",
    "person": "person",
}


def this_month(db: Reader, now: float, *, provider: str | None = None, person: int | None = None) -> Total:
    sql = """SELECT total(tokens), total(dollars) FROM monthly_usage
             WHERE month = strftime('%Y-%m', ?1, 'unixepoch')
               AND (?2 IS NULL OR provider = ?2) AND (?3 IS NULL OR person = ?3)"""
    ((tokens, dollars),) = db.all(sql, now, provider, person)
    return Total(int(tokens), dollars)


def since(db: Reader, moment: float, source: str) -> Total:
    """`source` may end in *."""
    sql = """SELECT total(input_tokens + output_tokens), total(dollars) FROM usage INDEXED BY usage_by_source
             WHERE source != '' AND source GLOB ? AND at >= ?"""
    ((tokens, dollars),) = db.all(sql, source, moment)
    return Total(int(tokens), dollars)


def of_runs(db: Reader, runs: Iterable[str]) -> Total:
    sql = """SELECT total(input_tokens + output_tokens), total(dollars) FROM usage
             WHERE run IN (SELECT value FROM json_each(?))"""
    ((tokens, dollars),) = db.all(sql, dump(list(runs)))
    return Total(int(tokens), dollars)


def report(db: Reader, by: str, start: float, zone: tzinfo, viewer: int, everyone: bool) -> list[Json]:
    """Another person's chats and routines are counted, but not named."""
    db.define("day_of", lambda at: datetime.fromtimestamp(at, zone).date().isoformat())
    key = GROUPS[by] if by not in ("chat", "routine") else f"iif(person = ?2, {GROUPS[by]}, '(other people)')"
    rows = db.all(
        f"""SELECT {key} AS key, count(*) AS requests, sum(input_tokens) AS input_tokens,
                   sum(cached_tokens) AS cached_tokens, sum(output_tokens) AS output_tokens,
                   round(sum(dollars), 6) AS dollars
            FROM usage WHERE at >= ?1 AND (?3 OR person = ?2) AND {GROUPS[by]} NOT NULL GROUP BY 1 ORDER BY 1""",
        *(start, viewer, everyone),
    )
    return [dict(row) for row in rows]
