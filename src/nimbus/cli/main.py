"""The `nimbus` command. A subcommand's module is imported only when it runs."""

import gc
import os
import sys
from importlib import import_module
from io import TextIOWrapper

import click

from nimbus import __version__
from nimbus.core.errors import BadSettings, Refused

COMMANDS = {
    "serve": "serve",
    "ask": "ask",
    "chat": "chat",
    "link": "serve",
    "trace": "inspect",
    "replay": "inspect",
    "models": "inspect",
    "usage": "inspect",
    "approvals": "approvals",
    "memory": "memory",
    "routines": "background",
    "jobs": "background",
    "mcp": "mcp",
    "skills": "skills",
    "people": "people",
    "telegram": "people",
    "doctor": "upkeep",
    "backup": "upkeep",
    "restore": "upkeep",
    "service": "service",
    "completion": "service",
}


class Lazy(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = COMMANDS.get(cmd_name)
        return getattr(import_module(f"nimbus.cli.commands.{module}"), cmd_name) if module else None


@click.group(cls=Lazy, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="nimbus")
@click.pass_context
def nimbus(context: click.Context) -> None:
    """A personal assistant that never loses a turn. With no command, it serves."""
    if context.invoked_subcommand is None:
        from nimbus.cli.commands.serve import serve

        context.invoke(serve)


def main() -> None:
    gc.disable()  # starting makes many objects and no garbage; it is on again once the assistant is reached
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # or it reads every installed package's metadata
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(
            encoding="utf-8", errors="replace"
        )  # cron and Windows pipes may have no Unicode
    try:
        nimbus(prog_name="nimbus")
    except (Refused, OSError) as why:
        told = f"{why.filename or 'Error'}: {why.strerror}." if isinstance(why, OSError) else str(why)
        click.echo(f"nimbus: {told}", err=True)
        sys.exit(2 if isinstance(why, BadSettings) else 1)
