"""Commands that show what happened and what it cost."""

import sys

import click

from nimbus.cli.client import connect
from nimbus.cli.output import json_option, print_json, say, table
from nimbus.core.charges import cost_in_words
from nimbus.core.outcome import shown_text


@click.command()
@click.argument("turn", default="")
@json_option
def trace(turn: str, as_json: bool) -> None:
    """Show what the model saw and did in a turn, or in the last one."""
    with connect() as client:
        say(
            client.read("GET", "/api/trace", turn=turn, format="json" if as_json else "text")
            .decode()
            .rstrip("\n")
        )


@click.command()
@click.argument("turn", default="")
@click.option("--model", required=True, help="provider, or provider/model.")
@json_option
def replay(turn: str, model: str, as_json: bool) -> None:
    """Try a turn on another model, with its recorded tool results. Nothing changes."""
    with connect() as client:
        both = client.post("/api/replay", {"turn": turn, "model": model})
    if as_json:
        print_json(both)
    for title, outcome in both.items() if not as_json else ():
        by = outcome["served_by"] or {"provider": "no", "model": "model"}
        cost = cost_in_words(outcome["usage"])
        say(f"== {title}: {by['provider']} {by['model']}, {outcome['tool_calls']} tool calls, {cost}")
        say(f"{shown_text(outcome)}\n")
    sys.exit(both["replay"]["status"] != "ok")


@click.command()
@click.option("--all", "everything", is_flag=True, help="Include those that the key cannot use.")
@click.option("--refresh", is_flag=True, help="Ask the providers again.")
@json_option
def models(everything: bool, refresh: bool, as_json: bool) -> None:
    """List the models that your keys can use."""
    with connect() as client:
        found = client.get("/api/models", all=everything, refresh=refresh)
    if as_json:
        return print_json(found)
    rows = (
        (
            f"{m['provider']}/{m['id']}",
            m["size"],
            m["context_tokens"] or "-",
            ",".join(m["roles"]) + ("" if m["usable"] else " (unusable)"),
            ",".join(m["capabilities"]),
        )
        for m in found["models"]
    )
    table(("model", "size", "context", "roles", "capabilities"), rows, "No provider is set up.")


@click.command()
@click.option(
    "--by",
    type=click.Choice(["day", "model", "chat", "routine", "person", "purpose"]),
    default="day",
    show_default=True,
)
@click.option("--days", default=30, show_default=True)
@json_option
def usage(by: str, days: int, as_json: bool) -> None:
    """Show tokens and cost."""
    with connect() as client:
        found = client.get("/api/usage", by=by, days=days)
    if as_json:
        return print_json(found)
    rows = (
        (
            row["name"] or "(none)",
            row["requests"],
            row["input_tokens"],
            row["cached_tokens"],
            row["output_tokens"],
            cost_in_words(row),
        )
        for row in found["usage"]
    )
    table((by, "requests", "input", "cached", "output", "cost"), rows, "Nothing has been spent.")
