"""What commands print. Text from a model or a file never reaches the terminal as a control sequence."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime, tzinfo
from typing import Any

import click

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

NO_SERVER = (
    "No server is running. Reminders and routines fire only while `nimbus serve` or `nimbus chat` does."
)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
local_option = click.option(
    "--local", is_flag=True, help="Use a model on this machine if no provider is set up."
)


def harmless(text: str) -> str:
    return _CONTROL.sub("", text)


def say(text: str) -> None:
    sys.stdout.write(f"{harmless(text) if sys.stdout.isatty() else text}\n")
    sys.stdout.flush()


def note(text: str) -> None:
    click.echo(harmless(text), err=True)


def print_json(value: Any) -> None:
    say(json.dumps(value, ensure_ascii=False, indent=2))


def table(head: Sequence[str], rows: Iterable[Sequence[Any]], empty: str) -> None:
    cells = [[" ".join(harmless("" if cell is None else str(cell)).split()) for cell in row] for row in rows]
    if not cells:
        return note(empty)
    widths = [max(map(len, column)) for column in zip(head, *cells, strict=True)]
    for row in ([title.upper() for title in head], *cells):
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def when(moment: float | None, zone: tzinfo) -> str:
    """`zone` is the assistant's, from `Client.zone`."""
    return f"{datetime.fromtimestamp(moment, zone):%Y-%m-%d %H:%M}" if moment else "-"
