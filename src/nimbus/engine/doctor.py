"""Checks what Nimbus depends on. Each problem comes with what to do about it."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from nimbus.engine.assistant import Assistant
from nimbus.engine.causes import NO_PROVIDER
from nimbus.providers.local.models import runtime_is_installed
from nimbus.store import deliveries
from nimbus.store.backup import integrity
from nimbus.tools.mcp.server import State

LOW_DISK_MB = 200


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    ok: bool
    detail: str
    fix: str = ""


def _check(name: str, good: str, problem: str, fix: str) -> Check:
    return Check(name, False, problem, fix) if problem else Check(name, True, good)


async def examine(assistant: Assistant) -> list[Check]:
    parts = assistant.parts
    await parts.router.catalog.refresh(force=True)
    await assistant.hub.ready()
    damage = await parts.db.scan(integrity)
    return [
        Check("settings", True, str(parts.config.path)),
        _check("database", "sound", damage, "Put a backup in its place with `nimbus restore`."),
        *_machine(assistant),
        *_providers(assistant),
        *_tools(assistant),
        *await _telegram(assistant),
    ]


def _machine(assistant: Assistant) -> Iterator[Check]:
    parts, free = assistant.parts, shutil.disk_usage(assistant.home).free >> 20
    if now := parts.local_time():
        yield Check("clock", True, f"{now:%Y-%m-%d %H:%M} ({parts.config.zone})")
    else:
        unset = "It is earlier than this release, so routines wait."
        yield Check("clock", False, unset, "Turn on time synchronisation (NTP).")
    yield _check(
        "disk", f"{free:,} MB free", f"Only {free} MB are free." * (free < LOW_DISK_MB), "Free some space."
    )
    meaning = assistant.recall.meaning
    yield _check(
        "embeddings",
        parts.config.settings.memory.embeddings,
        meaning.error,
        "Check the connection, or memory.embeddings.",
    )
    for name, folder in parts.config.settings.folders.items():
        missing = "It is not a folder." * (not Path(folder.path).expanduser().is_dir())
        yield _check(f"folder {name}", folder.path, missing, f"Correct folders.{name}.path.")


def _providers(assistant: Assistant) -> Iterator[Check]:
    parts = assistant.parts
    if not parts.router.hosts():
        yield Check("providers", False, "None is set up.", NO_PROVIDER.partition(". ")[2])
    for name in parts.config.settings.usable_providers:
        host, harvest, title = parts.router.host(name), parts.router.catalog.of(name), f"provider {name}"
        if name == "local":
            absent = "Its runtime is not installed." * (not runtime_is_installed())
            yield _check(
                title, "the runtime is installed", absent, "In the clone, run: pip install '.[local]'"
            )
        elif harvest.error:
            key = (
                "api_key"
                if harvest.error.startswith(("auth", "quota"))
                else "base_url, and that the server is up"
            )
            yield Check(
                title,
                False,
                f"{harvest.error} {host and host.warning}".strip(),
                f"Check providers.{name}.{key}.",
            )
        elif spent := parts.budgets.of_provider(name):
            yield Check(title, False, spent, f"Raise providers.{name}.monthly_tokens or monthly_dollars.")
        elif host:
            listed = (
                any(model.id == host.model and model.usable for model in harvest.models) or host.self_hosted
            )
            unlisted = f"The key cannot use {host.model}." * (not listed)
            yield _check(
                title,
                f"{host.model}, of {len(harvest.models)} models",
                unlisted,
                f"Set providers.{name}.model to one from `nimbus models`.",
            )


def _tools(assistant: Assistant) -> Iterator[Check]:
    for name, server in assistant.hub.servers.items():
        problem = "" if server.state in (State.READY, State.OFF) else server.error or f"It is {server.state}."
        fix = (
            f"Run `nimbus mcp sign-in {name}`."
            if server.state is State.SIGN_IN
            else f"Check [mcp.{name}], and run its command by hand."
        )
        yield _check(
            f"MCP {name}",
            f"{server.state}, {len(server.listing.tools)} tools",
            assistant.parts.config.secrets.hide(problem),
            fix,
        )
    for name, why in assistant.skills.approved().broken.items():
        yield Check(f"skill {name}", False, why, "Mend its SKILL.md, or remove the folder.")


async def _telegram(assistant: Assistant) -> list[Check]:
    if not assistant.parts.config.settings.telegram.token.get_secret_value():
        return []
    if not (channel := assistant.outbox.channels.get("telegram")):
        return [
            Check(
                "Telegram", False, "No server is running, so the bot does not answer.", "Run `nimbus serve`."
            )
        ]
    status, waiting = channel.status(), deliveries.count(assistant.parts.db.read)
    good = f"{status['state']} as @{status.get('bot')}; {waiting} messages wait to be sent"
    return [_check("Telegram", good, status.get("error", ""), "Check telegram.token and the connection.")]
