import json

import click

from nimbus.cli.client import connect
from nimbus.cli.output import note, say, table, when
from nimbus.core.outcome import shown_text
from nimbus.core.transcript import Json


@click.group(invoke_without_command=True)
@click.pass_context
def approvals(context: click.Context) -> None:
    """List what waits for your approval, and answer it."""
    if context.invoked_subcommand is None:
        with connect() as client:
            found = client.get("/api/approvals")["approvals"]
        rows = (
            (a["id"], when(a["expires"]), a["tool"], json.dumps(a["arguments"], ensure_ascii=False))
            for a in found
        )
        table(("id", "expires", "tool", "arguments"), rows, "Nothing waits.")
        if found:
            note("Answer with `nimbus approvals allow ID` or `nimbus approvals refuse ID`.")


@approvals.command()
@click.argument("id", type=int)
@click.option("--always", is_flag=True, help="Never ask about this tool again.")
def allow(id: int, always: bool) -> None:
    """Approve it."""
    _decide(id, {"approve": True, "always": always})


@approvals.command()
@click.argument("id", type=int)
@click.option("--reason", default="", help="Told to the model.")
def refuse(id: int, reason: str) -> None:
    """Refuse it."""
    _decide(id, {"approve": False, "reason": reason})


def _decide(id: int, verdict: Json) -> None:
    with connect() as client:
        settled = client.post(f"/api/approvals/{id}", verdict)
        note(f"{settled['tool']}: {settled['state']}.")
        if settled["kind"] == "call":
            say(shown_text(client.get(f"/api/turns/{settled['turn']}")))
