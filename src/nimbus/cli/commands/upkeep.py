"""Checking, saving and restoring a home."""

import os
import sys
from datetime import datetime
from pathlib import Path

import click

from nimbus.cli.client import connect
from nimbus.cli.output import json_option, note, print_json, say
from nimbus.core.errors import Refused
from nimbus.store import backup as archives
from nimbus.store.home import Home


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check settings, keys, endpoints, clock, disk, database, MCP servers and Telegram."""
    from nimbus.store.config_file import Config

    try:
        Config(Home(os.environ).config, os.environ)  # a running server has not read a later edit
        with connect() as client:
            checks = client.get("/api/doctor")["checks"]
    except Refused as why:
        checks = [
            {"name": "start", "ok": False, "detail": str(why), "fix": "Mend that, then run this again."}
        ]
    if as_json:
        print_json({"checks": checks})
    for check in checks if not as_json else ():
        say(
            f"{'ok  ' if check['ok'] else 'FAIL'}  {check['name']}: {check['detail']}"
            + (check["fix"] and f"\n      {check['fix']}")
        )
    sys.exit(not all(check["ok"] for check in checks))


@click.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--secrets", is_flag=True, help="Include keys, tokens and sign-ins.")
def backup(file: Path | None, secrets: bool) -> None:
    """Save the database, settings, files and skills as one archive. Nimbus may be running."""
    file = file or Path(f"nimbus-{datetime.now().astimezone():%Y%m%d-%H%M%S}.zip")
    archives.back_up(Home(os.environ), file, secrets=secrets)
    say(f"Saved {file}, {'with' if secrets else 'without'} secrets.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Put a backup in place. What it replaces is kept under backups/."""
    home = Home(os.environ)
    with home.locked():
        aside = archives.restore(home, file)
    say(f"Restored {file}.")
    if aside:
        note(f"What it replaced, with any keys in the old config.toml, is in {aside}.")
