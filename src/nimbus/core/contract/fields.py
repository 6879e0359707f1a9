"""Each field of a turn, described once. The schema and the prompt's field list both come from here."""

from collections.abc import Sequence
from dataclasses import dataclass

from nimbus.core import caps
from nimbus.core.transcript import Json

LIFETIMES = ("session", "days", "weeks", "months", "permanent")
LED_MODES = ("solid", "spinner", "pulse", "flash", "rainbow")
LIGHTS = ("off", "full")
ACTION_KEYS = {
    "led": ("mode", "r", "g", "b", "brightness"),
    "lights": ("value",),
    "tts": ("text",),
    "config": ("name", "theme", "voice", "brightness"),
    "orch_model": ("provider", "model"),
    "reboot": (),
}

_TEXT: Json = {"type": "string"}


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    schema: Json
    doc: str
    brief: str = ""  # the doc for a small model, which is not asked for a field that has none


def closed(properties: Json) -> Json:
    """Strict mode knows no optional key: every key is required, and one that may be left out is nullable."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _nullable(schema: Json) -> Json:
    return {**schema, "type": [schema["type"], "null"]}


def _array(items: Json) -> Json:
    return {"type": "array", "items": items}


def _choice(values: Sequence[str]) -> Json:
    return {"type": "string", "enum": list(values)}


def _optional(schema: Json, *names: str) -> Json:
    return dict.fromkeys(names, _nullable(schema))


def _action_shapes() -> str:
    values = {"mode": LED_MODES, "value": LIGHTS}

    def shape(keys: Sequence[str]) -> str:
        return ",".join(f"{key}:{'|'.join(values[key])}" if key in values else key for key in keys)

    return "; ".join(f"{kind} {shape(keys)}".strip() for kind, keys in ACTION_KEYS.items())


# One flat object serves every type of action: a branch for each would cost 500 bytes more a request.
_ACTION = closed(
    {"type": _choice(list(ACTION_KEYS))}
    | {
        key: _nullable({"type": "integer"} if key in ("r", "g", "b", "brightness") else _TEXT)
        for keys in ACTION_KEYS.values()
        for key in keys
    }
)
_FACT = closed(
    {"content": _TEXT}
    | _optional({"type": "number"}, "importance")
    | _optional({"type": "boolean"}, "permanent")
    | {"ttl": _nullable(_TEXT) | {"enum": [*LIFETIMES, None]}}
)
_SESSION_OP = closed(
    {"op": _choice(["spawn", "terminate"])}
    | _optional(_TEXT, "id", "task", "provider", "model", "skill", "name", "project")
    | _optional(_array(_TEXT), "attach")
)
_SCRATCHPAD = closed(_optional(_TEXT, "active") | _optional(_array(_TEXT), "short", "mid", "long"))

FIELDS = (
    Field(
        "reply",  # first, so that it streams first
        _TEXT,
        'what the person reads; "" for nothing. Call an action done only if a tool result confirms it.',
        "your answer to the person.",
    ),
    Field(
        "memory",
        _TEXT,
        f'your running notes on this chat, rewritten whole ({caps.MEMORY} bytes); "" keeps them.',
        'short notes on this chat for your next turn, or "".',
    ),
    Field(
        "ask",
        _TEXT,
        'a question that you need answered to go on, not repeated in reply; else "".',
        'a question that you need answered to go on; usually "".',
    ),
    Field(
        "device",
        _array(_ACTION),
        f"[{{type, its keys}}], only on request: {_action_shapes()}. Numbers are 0-255.",
    ),
    Field(
        "mem_write",
        _array(_FACT),
        f"[{{content, importance:0-1, permanent:bool, ttl:{'|'.join(LIFETIMES)}}}] "
        f"up to {caps.JOBS} new facts, stored after the reply is sent.",
        '[{"content": a new, lasting fact that the person told you}]; usually [].',
    ),
    Field("mem_query", _array(_TEXT), "[text] memory searches, answered in your next turn."),
    Field(
        "session_ops",
        _array(_SESSION_OP),
        '[{op:"spawn", task, name, project, provider, model, skill, attach:["project/name"]}] starts a '
        "sub-agent; only task is needed, and must stand alone. With project, its result is saved there. "
        '{op:"terminate", id} stops one.',
    ),
    Field(
        "scratchpad",
        _nullable(_SCRATCHPAD),
        "{active: what you are doing now, short:[steps], mid:[threads over days], long:[standing goals]}. "
        f"A list ({caps.SCRATCH_ITEMS} items at most) replaces its tier; null keeps it.",
    ),
)

TURN_SCHEMA = closed({field.name: field.schema for field in FIELDS})
FIELD_DOCS = "\n".join(f"- {field.name}: {field.doc}" for field in FIELDS) + (
    "\nAn unused list is []; any other unused key but the first three is null."
)

COMPACT_SCHEMA = closed(
    {field.name: field.schema for field in FIELDS if field.brief}
    | {"mem_write": _array(closed({"content": _TEXT}))}
)
COMPACT_FIELD_DOCS = "\n".join(f"- {field.name}: {field.brief}" for field in FIELDS if field.brief)
