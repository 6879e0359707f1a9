"""One row for each request that was billed."""

from dataclasses import dataclass

from nimbus.core.transcript import Usage
from nimbus.store.db import Transaction


@dataclass(frozen=True, slots=True)
class Account:
    """Whom and what a request is counted under."""

    person: int  # who spoke
    run: str = ""
    chat: str = ""
    source: str = ""


def add(
    tx: Transaction, account: Account, provider: str, model: str, usage: Usage, dollars: float | None, now: float
) -> None:
    tx.run(
        "INSERT INTO usage (person, at, run, chat, source, provider, model, input_tokens, cached_tokens,"
        " output_tokens, dollars) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        *(account.person, now, account.run, account.chat, account.source, provider, model),
        *(usage.input_tokens, usage.cached_tokens, usage.output_tokens, dollars),
    )
