"""What `ask` and `chat` share: sending a message, and settling its approvals at the terminal."""

import json
import secrets
from collections.abc import Sequence
from pathlib import Path

import click

from nimbus.cli.client import Client, segment
from nimbus.cli.output import note
from nimbus.core.transcript import Json


def message(client: Client, chat: str, text: str, files: Sequence[Path] = ()) -> Json:
    """With an id of its own, so that sending it again is the same turn."""
    attached = [client.post("/api/uploads", path.read_bytes(), name=path.name) for path in files]
    return {
        "text": text,
        "chat": chat,
        "id": secrets.token_hex(8),
        "channel": "terminal",
        "attachments": attached,
    }


def stop(client: Client, chat: str) -> None:
    client.post(f"/api/chats/{segment(chat)}/stop")


def pending(client: Client, turn: str) -> list[Json]:
    return [approval for approval in client.get("/api/approvals")["approvals"] if approval["turn"] == turn]


def put_to_the_person(client: Client, approval: Json) -> None:
    note(
        f"\n{approval['tool']} {json.dumps(approval['arguments'], ensure_ascii=False, indent=2)}\n{approval['why']}"
    )
    choices = ["y", "a", "n"] if approval["kind"] == "call" else ["y", "n"]
    question = "Allow it? y: once, a: always, n: no" if "a" in choices else "Allow it? y or n"
    choice = click.prompt(question, type=click.Choice(choices), show_choices=False, err=True)
    reason = (
        click.prompt("Why not (optional)", default="", show_default=False, err=True) if choice == "n" else ""
    )
    client.post(
        f"/api/approvals/{approval['id']}",
        {"approve": choice != "n", "always": choice == "a", "reason": reason},
    )
