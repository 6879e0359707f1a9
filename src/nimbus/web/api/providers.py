"""Providers, their models, and what they have cost."""

import asyncio
from dataclasses import asdict
from typing import Annotated, Literal

from pydantic import Field

from nimbus.core.errors import Refused
from nimbus.core.failures import Failure
from nimbus.core.people import Role
from nimbus.core.settings.providers import KEYED, ProviderSettings
from nimbus.core.settings.section import Name
from nimbus.core.transcript import Json
from nimbus.engine.causes import happened
from nimbus.providers.local import choices, models
from nimbus.store import routines, usage
from nimbus.web.routes import Body, Call, Short, route

SERVERS = {11434: "ollama", 8080: "llamacpp", 1234: "lmstudio", 8000: "vllm"}
LOOK_SECONDS = 2


class Candidate(Body):
    provider: Name
    settings: ProviderSettings


class Download(Body):
    model: Short = ""


@route("GET", "/api/models")
async def catalog(call: Call, all: bool = False, refresh: bool = False) -> Json:
    """The models that the keys can use. With `all`, also those that a probe has hidden."""
    router = call.parts.router
    await router.catalog.refresh(force=refresh and call.actor.role is Role.ADMIN)
    found = {
        (m.provider, m.id): m
        for name in call.parts.config.settings.usable_providers
        for m in router.catalog.of(name).models
    }
    for host in router.hosts():  # a server with no list of models still has the one that it was given
        found.setdefault((host.provider, host.model), router.catalog.model(host.provider, host.model))
    return {"models": [model for model in found.values() if all or model.usable]}


@route("GET", "/api/providers", Role.ADMIN)
async def health(call: Call) -> Json:
    """Each provider that is set up, in the order of priority, with its health and this month's spend."""
    parts, order = call.parts, [host.provider for host in call.parts.router.hosts()]
    rows = []
    for name in dict.fromkeys([*order, *parts.config.settings.usable_providers]):
        host, harvest = parts.router.host(name), parts.router.catalog.of(name)
        cooling = host and parts.cooldowns.of(host)
        rows.append(
            {
                "name": name,
                "model": host and host.model,
                "in_priority": name in order,
                "warning": host and host.warning,
                "models": len(harvest.models),
                "catalog_error": harvest.error,
                "cooldown": cooling
                and {
                    "class": cooling.cause,
                    "message": cooling.message,
                    "seconds": round(parts.cooldowns.seconds_left(cooling)),
                },
                "over_budget": parts.budgets.of_provider(name),
                "month": usage.this_month(call.db.read, parts.clock.now(), provider=name),
            }
        )
    return {"providers": rows}


@route("POST", "/api/providers/verify", Role.ADMIN)
async def verify(call: Call, body: Candidate) -> Json:
    """Try a key or an address by listing its models. Nothing is saved."""
    if body.provider not in KEYED and not body.settings.base_url:
        raise Refused(f"{body.provider} needs a base_url.")
    call.parts.config.secrets.add([body.settings.api_key.get_secret_value()])
    try:
        harvest = await call.parts.router.catalog.harvest(body.provider, body.settings)
    except Failure as failure:
        raise Refused(f"{body.provider} {happened(failure.cause)}: {failure}") from None
    return {"models": [model.id for model in harvest.models if "orchestrator" in model.roles]}


@route("GET", "/api/providers/nearby", Role.ADMIN)
async def nearby(call: Call) -> Json:
    """Model servers on this machine, at the ports of server.model_ports."""

    async def look(port: int) -> Json | None:
        name, url = SERVERS.get(port, "custom"), f"http://127.0.0.1:{port}/v1"
        try:
            async with asyncio.timeout(LOOK_SECONDS):
                found = await verify(call, Candidate(provider=name, settings=ProviderSettings(base_url=url)))
        except (Refused, TimeoutError):
            return None
        return {"name": name, "base_url": url, **found} if found["models"] else None

    found = await asyncio.gather(*map(look, call.parts.config.settings.server.model_ports))
    return {"servers": list(filter(None, found))}


@route("GET", "/api/local", Role.ADMIN)
async def local_status(call: Call) -> Json:
    """The local model: the choices, and how far a download has got."""
    local = call.assistant.local
    offered = [
        {
            "name": c.name,
            "note": c.note,
            "size": c.size,
            "here": bool(await asyncio.to_thread(models.on_disk, local.folder, c)),
        }
        for c in choices.CHOICES.values()
    ]
    return asdict(local.status) | {"installed": models.runtime_is_installed(), "choices": offered}


@route("POST", "/api/local", Role.ADMIN)
async def local_download(call: Call, body: Download) -> None:
    """Begin to fetch a local model. With none named, the recommended one."""
    call.assistant.local.download(body.model)


@route("GET", "/api/usage")
async def spend(
    call: Call,
    by: Literal["day", "model", "chat", "routine", "person"] = "day",
    days: Annotated[int, Field(ge=1, le=3660)] = 30,
) -> Json:
    """Requests, tokens and dollars. An admin sees everyone's."""
    start, zone, is_admin = (
        call.parts.clock.now() - days * 86_400,
        call.parts.config.zone,
        call.actor.role is Role.ADMIN,
    )
    rows = await call.db.scan(lambda db: usage.report(db, by, start, zone, call.person, is_admin))
    names = (
        {r.source: r.name for r in routines.page(call.db.read, call.person, -1)} if by == "routine" else {}
    )
    return {"by": by, "usage": [row | {"name": names.get(row["key"], row["key"])} for row in rows]}
