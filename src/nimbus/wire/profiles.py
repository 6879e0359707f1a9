"""What each model and provider can do, as a table."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from nimbus.core.hosts import Dialect, Host
from nimbus.core.presets import preset_of


@dataclass(frozen=True, slots=True)
class Profile:
    can_force: bool = True  # it accepts a tool_choice that demands a call
    binds_thinking: bool = False  # its thinking is refused once anything before it has changed
    summarises: bool = False  # it thinks unasked, and shows a summary if asked
    least_effort: str = ""  # the lowest reasoning effort that it accepts, if it can be set
    limit_field: str = "max_tokens"  # the name of the output limit on chat completions
    asks_for_usage: bool = True  # a stream holds usage only with stream_options
    takes_schema: bool = True  # otherwise it can only be asked for some JSON object
    takes_refs: bool = True  # it understands $ref in a tool's schema
    reserves_names: bool = False  # no function may be named like one of the provider's own tools
    user_after_tool: bool = True  # a user message may follow a tool's result
    basic_search: bool = False  # it has only the first version of Anthropic's web search
    streams_calls: bool = False  # it holds a call's arguments back unless it is asked not to
    plain_schemas: bool = False  # it knows few keywords of JSON Schema, or leaves a free object empty
    wants_reasoning: bool = False  # each earlier message of the assistant's needs reasoning_content
    wants_signatures: bool = False  # each earlier call needs a thought signature
    caches_when_marked: bool = False  # on chat completions, only what has cache_control is cached
    reports_cost: bool = False  # its usage holds what it billed, in dollars


_UNTRIED_CLAUDE = {"can_force": False, "binds_thinking": True, "summarises": True, "least_effort": "low"}
_REASONING_GPT = {"summarises": True, "least_effort": "low", "limit_field": "max_completion_tokens"}
_SILENT = {"summarises": False, "least_effort": ""}

# Maker, model, and what differs from the rows above. "other" is any maker with no wire of its own.
# Patterns see the model's bare name in lower case, with dashes for dots.
_ROWS: tuple[tuple[str, str, dict[str, Any]], ...] = (
    ("openai", "", _REASONING_GPT),
    ("openai", r"^gpt-[34]|-chat|^chatgpt", _SILENT),
    ("other", r"^gpt-[5-9]", {"limit_field": "max_completion_tokens"}),
    ("anthropic", "", _UNTRIED_CLAUDE),
    ("other", r"^claude-", _UNTRIED_CLAUDE),
    ("", r"^claude-haiku-5-5", {"can_force": True}),
    ("", r"^claude-(sonnet|opus|fable)-5(-\d{8}|-latest)?$", {"can_force": True, "binds_thinking": False}),
    ("", r"^claude-(3|[a-z]+-4)", {"can_force": True, "binds_thinking": False, **_SILENT}),
    ("", r"^claude-(3|haiku-4|[a-z]+-4(?!-[6-9]\b))", {"basic_search": True}),
    ("mistral", "", {"asks_for_usage": False, "reserves_names": True}),
    ("mistral", r"^mistral-(medium|small)-latest", {"least_effort": "none"}),
    ("other", r"(mi|mini|magi|dev|code)stral|mixtral", {"user_after_tool": False}),
    ("zai", "", {"can_force": False, "asks_for_usage": False, "takes_schema": False, "takes_refs": False}),
    ("zai", r"^glm-5-[3-9]", {"least_effort": "low"}),
    ("zai", r"^glm-(4-[67]|[5-9])(?!.*flash|(-\d)?v)", {"streams_calls": True}),
    ("azure", r"^(gpt-[5-9]|o\d)(?!.*-chat)", _REASONING_GPT),
    ("deepseek", "", {"can_force": False, "takes_schema": False, "wants_reasoning": True}),
    ("gemini", "", {"plain_schemas": True, "wants_signatures": True, "least_effort": "low"}),
    ("groq", r"^gpt-oss", {"least_effort": "low"}),
    ("openrouter", "", {"reports_cost": True}),
    ("other", r"^(gemini|grok)-", {"plain_schemas": True}),
    ("openrouter", r"^claude-", {"caches_when_marked": True}),
    ("xai", "", {"reports_cost": True, "plain_schemas": True}),
    ("ollama", "", {"takes_refs": False}),
    ("ollama", r"^gpt-oss", {"least_effort": "low"}),
)


def profile(host: Host) -> Profile:
    return _look_up(_makers(host), host.model)


def _makers(host: Host) -> tuple[str, ...]:
    """The names under which rows apply to it."""
    if host.dialect is Dialect.ROUTER:
        return (host.model.partition("/")[0],)
    if host.self_hosted or not preset_of(host.service or host.provider).native:
        return ("other", host.server or host.service)
    return (host.provider,)


@lru_cache(maxsize=256)
def _look_up(makers: tuple[str, ...], model: str) -> Profile:
    name = model.rpartition("/")[2].lower().replace(".", "-")
    found = Profile()
    for row_maker, pattern, changes in _ROWS:
        if row_maker in ("", *makers) and re.search(pattern, name):
            found = replace(found, **changes)
    return found
