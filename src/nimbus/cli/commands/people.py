"""The household, and its way in through Telegram."""

import time

import click

from nimbus.cli.client import Client, connect
from nimbus.cli.output import json_option, note, print_json, say, table
from nimbus.core.charges import cost_in_words
from nimbus.core.people import OWNER, Role

ROLES = click.Choice([role.value for role in Role])
id_argument = click.argument("id", type=int)


@click.group()
def people() -> None:
    """Say who may talk to the assistant."""


@people.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List everyone, with this month's spend."""
    with connect() as client:
        found = client.get("/api/people")
    if as_json:
        return print_json(found)
    rows = (
        (
            p["id"],
            p["name"],
            "group" if p["is_group"] else p["role"],
            p["month"]["tokens"],
            cost_in_words(p["month"]),
            " ".join(p["identities"]),
        )
        for p in found["people"]
    )
    table(("id", "name", "role", "tokens", "cost", "accounts"), rows, "")


@people.command()
@click.argument("name")
@click.option("--role", type=ROLES, default="user", show_default=True)
def add(name: str, role: str) -> None:
    """Add a person, and print their token once."""
    with connect() as client:
        person = client.post("/api/people", {"name": name, "role": role})
    say(f"{person['name']} is person {person['id']}. Their token, shown only now: {person['token']}")


@people.command("set")
@id_argument
@click.option("--name")
@click.option("--role", type=ROLES)
@click.option("--monthly-tokens", type=click.IntRange(0))
@click.option("--monthly-dollars", type=click.FloatRange(0))
@click.option("--no-limits", is_flag=True, help="Remove both limits.")
def set_(id: int, no_limits: bool, **fields: object) -> None:
    """Change a name, role or spending limit."""
    cleared = dict.fromkeys(("monthly_tokens", "monthly_dollars") * no_limits)
    with connect() as client:
        person = client.send(
            "PATCH", f"/api/people/{id}", cleared | {k: v for k, v in fields.items() if v is not None}
        )
    say(f"{person['name']} is {person['role']}.")


@people.command()
@id_argument
def token(id: int) -> None:
    """Replace a person's token."""
    with connect() as client:
        say(client.post(f"/api/people/{id}/token")["token"])


@people.command()
@click.argument("id", type=int, default=OWNER.person)
def pair(id: int) -> None:
    """Make a code that links a Telegram account to a person, by default to you."""
    with connect() as client:
        _pair(client, id)


@people.command()
@id_argument
@click.confirmation_option(prompt="Their chats, memories and files are deleted too. Go on?")
def remove(id: int) -> None:
    """Remove a person and all that is theirs."""
    with connect() as client:
        client.send("DELETE", f"/api/people/{id}")
    say(f"Removed {id}.")


@click.command()
@click.option("--token", prompt="The bot's token, from @BotFather", hide_input=True)
def telegram(token: str) -> None:
    """Connect a Telegram bot, and pair your account with it."""
    with connect() as client:
        client.post("/api/orch", {"telegram": {"token": token}})
        for _ in range(0 if client.is_own else 50):
            time.sleep(0.1)
            if (status := client.get("/api/telegram"))["state"] == "stalled":
                raise click.ClickException(status["error"])
            if status["state"] == "polling":
                break
        _pair(client, OWNER.person)


def _pair(client: Client, id: int) -> None:
    pairing = client.post(f"/api/people/{id}/pairing")
    say(f"Send this code to the bot within {pairing['seconds'] // 60} minutes: {pairing['code']}")
    if pairing["link"]:
        say(f"Or open {pairing['link']}")
    if client.is_own:
        note("The bot answers while `nimbus serve` runs. Start it first.")
