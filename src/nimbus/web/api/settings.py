"""The settings, which are config.toml."""

from pydantic import ConfigDict

from nimbus.core.people import Role
from nimbus.core.settings.providers import FallbackRule
from nimbus.core.transcript import Json
from nimbus.prompt.directive import DEFAULT_DIRECTIVE
from nimbus.web.routes import Body, Call, route


class Patch(Body):
    model_config = ConfigDict(extra="allow")


class Rules(Body):
    rules: list[FallbackRule]


@route("GET", "/api/orch", Role.ADMIN)
async def read(call: Call) -> Json:
    """The settings, with each secret masked."""
    return call.parts.config.shown()


@route("POST", "/api/orch", Role.ADMIN)
async def change(call: Call, body: Patch) -> Json:
    """Merge these into the settings; null removes a key. They apply from the next turn."""
    await call.parts.config.save(body.model_extra or {})
    call.assistant.hub.follow_settings()
    await call.db.write(lambda tx: tx.topics.update(("vectors", "routines", "traces")))
    return await read(call)


@route("GET", "/api/orch/defaults", Role.ADMIN)
async def defaults(call: Call) -> Json:
    """What an empty directive and an empty time zone stand for."""
    return {"directive": DEFAULT_DIRECTIVE, "timezone": str(call.parts.config.zone)}


@route("GET", "/api/fallbacks", Role.ADMIN)
async def rules(call: Call) -> Json:
    """The fallback rules: the owner's, of which there are `own`, then the defaults."""
    listed = [rule.model_dump(exclude_defaults=True) for rule in call.parts.router.rules()]
    return {"rules": listed, "own": len(call.parts.config.settings.fallbacks)}


@route("PUT", "/api/fallbacks", Role.ADMIN)
async def replace_rules(call: Call, body: Rules) -> Json:
    """Replace the owner's rules. A default that is sent back unchanged stays a default."""
    usual = call.parts.router.rules()[len(call.parts.config.settings.fallbacks) :]
    own = [rule.model_dump(exclude_defaults=True) for rule in body.rules if rule not in usual]
    await call.parts.config.save({"fallbacks": own or None})
    return await rules(call)
