"""Making Nimbus part of the machine."""

import os
import plistlib
import sys
from pathlib import Path

import click
from click.shell_completion import get_completion_class

from nimbus.children.environment import environment
from nimbus.cli.output import local_option, note, say
from nimbus.core.presets import PRESETS
from nimbus.store.home import Home

LABEL = "local.nimbus"
UNIT = """\
[Unit]
Description=Nimbus Orchestrator

[Service]
ExecStart={command}
{environment}
Restart=always
RestartSec=2
KillMode=mixed
TimeoutStopSec=45

[Install]
WantedBy=default.target
"""
manager_option = click.option(
    "--manager",
    type=click.Choice(["systemd", "launchd"]),
    default="launchd" if sys.platform == "darwin" else "systemd",
)


@click.group()
def service() -> None:
    """Start Nimbus with the machine."""


@service.command()
@manager_option
@click.option("--print", "only_print", is_flag=True, help="Print the file instead of writing it.")
@local_option
def install(manager: str, only_print: bool, local: bool) -> None:
    """Write a systemd user unit, or a launchd agent."""
    command = [sys.executable, "-m", "nimbus", "serve"]
    if local:
        command.append("--local")
    # A service manager's own PATH lacks npx, uvx and whatever else this shell finds.
    variables = {"NIMBUS_HOME": str(Home(os.environ).path), "PATH": environment()["PATH"]}
    text = _unit(command, variables) if manager == "systemd" else _agent(command, variables)
    if only_print:
        return say(text.rstrip())
    (path := _path(manager)).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    start = "systemctl --user daemon-reload\n  systemctl --user enable --now nimbus\n  loginctl enable-linger"
    say(
        f"Wrote {path}. Start it with:\n  {start if manager == 'systemd' else f'launchctl bootstrap gui/$UID {path}'}"
    )
    if any(name in os.environ for preset in PRESETS.values() for name in preset.variables):
        note(
            "The service will not see the keys in this shell's environment. Put them in config.toml, or the web app."
        )


@service.command()
@manager_option
def uninstall(manager: str) -> None:
    """Remove that file. Your data stays."""
    _path(manager).unlink()
    stop = (
        "systemctl --user disable --now nimbus"
        if manager == "systemd"
        else f"launchctl bootout gui/$UID/{LABEL}"
    )
    say(f"Removed {_path(manager)}. If it is running, stop it with:\n  {stop}")


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print a completion script, as in: eval "$(nimbus completion bash)"."""
    if kind := get_completion_class(shell):
        say(kind(context.find_root().command, {}, "nimbus", "_NIMBUS_COMPLETE").source())


def _path(manager: str) -> Path:
    if manager == "launchd":
        return Path.home() / "Library/LaunchAgents" / f"{LABEL}.plist"
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd/user/nimbus.service"


def _unit(command: list[str], variables: dict[str, str]) -> str:
    def quoted(word: str) -> str:
        return (
            '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%").replace("\n", "\\n") + '"'
        )

    lines = [f"Environment={quoted(f'{name}={value}')}" for name, value in variables.items()]
    return UNIT.format(command=" ".join(map(quoted, command)), environment="\n".join(lines))


def _agent(command: list[str], variables: dict[str, str]) -> str:
    log = str(Path.home() / "Library/Logs/nimbus.log")
    keys = {"Label": LABEL, "ProgramArguments": command, "EnvironmentVariables": variables}
    return plistlib.dumps(
        keys | {"KeepAlive": True, "ExitTimeOut": 45, "StandardOutPath": log, "StandardErrorPath": log}
    ).decode()
