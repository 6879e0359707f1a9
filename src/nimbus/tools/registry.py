"""Every tool, and the one place that decides who may use which."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import get_close_matches
from typing import Protocol

from nimbus.core.errors import Forbidden, NotFound, Refused
from nimbus.core.secrets import Secrets
from nimbus.core.text import whole
from nimbus.core.transcript import Json
from nimbus.tools.tool import Caller, Output, Tool, tools_of
from nimbus.wire.documents import object_in

FORWARD = "tools.call"
log = logging.getLogger(__name__)


class Source(Protocol):
    """Tools that come and go."""

    async def ready(self) -> None: ...

    def tools(self) -> Iterable[Tool]: ...


class Registry:
    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self._built_in: dict[str, Tool] = {}
        self.sources: list[Source] = []

    def add(self, *families: object) -> None:
        self._built_in |= {tool.name: tool for family in families for tool in tools_of(family)}

    async def ready(self) -> None:
        for source in self.sources:
            await source.ready()

    def everything(self) -> Iterator[Tool]:
        yield from self._built_in.values()
        for source in self.sources:
            yield from (tool for tool in source.tools() if tool.name not in self._built_in)

    def permitted(self, caller: Caller) -> list[Tool]:
        return [tool for tool in self.everything() if not obstacle(tool, caller)]

    def resolve(self, caller: Caller, name: str, written: str) -> tuple[Tool, Json]:
        """The tool that a call really means, and its arguments. Raises `Refused` with words for the model."""
        arguments = object_in(written)
        if arguments is None:
            raise Refused("The arguments are not a whole JSON object, so nothing ran.")
        tool = self._named(caller, name)
        if tool.name == FORWARD:
            inner = arguments.get("arguments") or {}
            inner = object_in(inner) if isinstance(inner, str) else inner
            if not isinstance(inner, dict):
                raise Refused("`arguments` must be a JSON object.")
            return self._named(caller, str(arguments.get("name"))), inner
        return tool, arguments

    async def run(self, tool: Tool, caller: Caller, arguments: Json) -> Output:
        """Whatever goes wrong is the result."""
        try:
            if why := obstacle(tool, caller):
                raise Forbidden(why)
            output = await tool.run(caller, arguments)
        except Refused as why:
            output = Output(str(why), failed=True)
        except OSError as why:
            output = Output(f"{tool.name} failed: {why.strerror or why}.", failed=True)
        except Exception as why:
            log.exception("The tool %s failed", tool.name)
            output = Output(f"{tool.name} failed with {type(why).__name__}.", failed=True)
        return replace(output, text=self._secrets.hide(whole(output.text)).strip() or "(no output)")

    def _named(self, caller: Caller, name: str) -> Tool:
        tool = self._built_in.get(name) or next((t for t in self.everything() if t.name == name), None)
        # A tool that was not offered has no entry in the wire's map of names.
        tool = tool or next((t for t in self.everything() if re.sub(r"[^\w-]", "_", t.name) == name), None)
        if tool is None:
            near = get_close_matches(name[:80], [t.name for t in self.permitted(caller)], 1)
            raise NotFound(f"There is no tool {name[:80]}." + "".join(f" Did you mean {n}?" for n in near))
        if why := obstacle(tool, caller):
            raise Forbidden(why)
        return tool


def obstacle(tool: Tool, caller: Caller) -> str:
    if not caller.actor.role.at_least(tool.role):
        return f"{tool.name} needs the role {tool.role}."
    if tool.attended and caller.unattended:
        return f"{tool.name} is not allowed in a turn that no person started."
    if tool.private and caller.actor.in_group:
        return f"{tool.name} is not allowed in a group."
    return "" if tool.available(caller) else f"{tool.name} is not set up."
