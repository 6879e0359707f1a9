"""Routines and sub-agents."""

import re
import sys

import click

from nimbus.cli.client import connect
from nimbus.cli.output import dollars, json_option, note, print_json, say, table, when
from nimbus.core.outcome import shown_text
from nimbus.core.text import shorten
from nimbus.core.transcript import Json

SCHEDULES = (
    "'every 2h', 'daily 09:00', 'mon,fri 18:30', 'cron 0 9 1 * *', 'once 2027-03-01T09:00' or 'webhook'"
)
SPAN = r"(\d+) ?([mhdw]|(?:min|minute|hr|hour|day|week)s?)"
SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 604_800}
id_argument = click.argument("id", type=int)


def schedule_of(context: click.Context, parameter: click.Parameter, text: str | None) -> Json | None:
    if text is None:
        return None
    first, _, rest = re.sub(r"\s*,\s*", ",", text.strip()).partition(" ")
    match first.lower(), rest.strip().removeprefix("at "):
        case "every", span if found := re.fullmatch(SPAN, span):
            return {"kind": "interval", "every_seconds": int(found[1]) * SECONDS[found[2][0]]}
        case "daily" | "once" as kind, at:
            return {"kind": kind, "at": at}
        case "cron", expr:
            return {"kind": "cron", "expr": expr}
        case "webhook", "":
            return {"kind": "webhook"}
        case days, at if at and days != "every":
            return {"kind": "weekly", "days": days.split(","), "at": at}
    raise click.BadParameter(f"write it like {SCHEDULES}.")


@click.group()
def routines() -> None:
    """See and change routines, wake-ups and reminders."""


@routines.command("list")
@json_option
def list_routines(as_json: bool) -> None:
    """List them."""
    with connect() as client:
        found = client.get("/api/loops", limit=1000)
    if as_json:
        return print_json(found)
    rows = ((r["id"], r["name"], r["when"], r["state"], when(r["due"]), r["chat"]) for r in found["loops"])
    table(("id", "name", "schedule", "state", "next", "chat"), rows, "There are none.")


@routines.command()
@click.argument("name")
@click.argument("prompt")
@click.option("--when", "schedule", required=True, callback=schedule_of, help=SCHEDULES)
@click.option("--chat", default="main", show_default=True, help="Where it reports.")
@click.option("--model", default="", help="provider, or provider/model.")
def create(**fields: object) -> None:
    """Make a routine."""
    _send("POST", "/api/loops", fields)


@routines.command()
@id_argument
@click.option("--name")
@click.option("--prompt")
@click.option("--when", "schedule", callback=schedule_of, help=SCHEDULES)
@click.option("--chat")
@click.option("--model")
def edit(id: int, **fields: object) -> None:
    """Change a routine."""
    _send("PATCH", f"/api/loops/{id}", fields)


@routines.command()
@id_argument
def pause(id: int) -> None:
    """Keep it from firing."""
    _send("PATCH", f"/api/loops/{id}", {"paused": True})


@routines.command()
@id_argument
def resume(id: int) -> None:
    """Let it fire again."""
    _send("PATCH", f"/api/loops/{id}", {"paused": False})


@routines.command()
@id_argument
def run(id: int) -> None:
    """Fire it now, and print what it says."""
    with connect() as client:
        outcome = client.post(f"/api/loops/{id}/run", wait=True)
    say(shown_text(outcome) if "status" in outcome else "Sent.")
    sys.exit(outcome.get("status", "ok") != "ok")


@routines.command()
@id_argument
def runs(id: int) -> None:
    """List its recent runs. `nimbus trace TURN` opens one."""
    with connect() as client:
        found = client.get(f"/api/loops/{id}/runs")["runs"]
    rows = (
        (
            r["turn"],
            when(r["at"]) + " (late)" * r["late"],
            *(
                (o["status"], dollars(o["usage"]["dollars"]), shorten(o["reply"], 70))
                if (o := r["outcome"])
                else ("running", "", "")
            ),
        )
        for r in found
    )
    table(("turn", "at", "status", "cost", "reply"), rows, "It has not run yet.")


@routines.command()
@id_argument
@click.option("--remove", is_flag=True, help="Take it away instead.")
def webhook(id: int, remove: bool) -> None:
    """Give it a webhook with a new secret."""
    with connect() as client:
        hook = client.send("DELETE" if remove else "POST", f"/api/loops/{id}/webhook")
    say("Removed." if remove else f"POST /hooks/{id}\nAuthorization: Bearer {hook['secret']}")


@routines.command("cancel")
@id_argument
def cancel_routine(id: int) -> None:
    """Remove it."""
    with connect() as client:
        client.send("DELETE", f"/api/loops/{id}")
    say(f"Cancelled {id}.")


@click.group()
def jobs() -> None:
    """See and stop sub-agents."""


@jobs.command("list")
@json_option
def list_jobs(as_json: bool) -> None:
    """List them, newest first. `nimbus trace ID` opens one."""
    with connect() as client:
        found = client.get("/api/jobs")
    if as_json:
        return print_json(found)
    rows = (
        (
            j["tag"],
            j["name"],
            j["state"],
            j["host"],
            j["usage"]["tokens"],
            dollars(j["usage"]["dollars"]),
            shorten(j["task"], 60),
        )
        for j in found["jobs"]
    )
    table(("id", "name", "state", "model", "tokens", "cost", "task"), rows, "There are none.")


@jobs.command("cancel")
@click.argument("id")
def cancel_job(id: str) -> None:
    """Terminate one."""
    if not (number := id.removeprefix("j")).isdecimal():
        raise click.BadParameter("an id looks like j7.")
    with connect() as client:
        client.send("DELETE", f"/api/jobs/{number}")
    say(f"Terminated j{number}.")


def _send(method: str, path: str, body: Json) -> None:
    with connect() as client:
        routine = client.send(method, path, body)
    say(f"Routine {routine['id']} ({routine['when']}) is {routine['state']}. Next: {when(routine['due'])}")
    for remark in filter(
        None, (routine["warning"], "Routines fire while `nimbus serve` runs." * client.is_own)
    ):
        note(remark)
