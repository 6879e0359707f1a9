"""Finds the turn's object in what a model wrote around it. It never mends JSON that was cut off."""

import json
import re

from nimbus.core.contract.fields import FIELDS
from nimbus.core.contract.parse import REQUIRED
from nimbus.core.contract.reasoning import split_thinking
from nimbus.core.text import whole
from nimbus.core.transcript import Json

_KEYS = (*(field.name for field in FIELDS), "calls")
_OPENING = re.compile(r'\{\s*"\w+"\s*:')
_BARE = re.compile(rf'(?:```\w*\s*)?\{{\s*"(?:{"|".join(_KEYS)})"\s*:')
_MAX_OPENINGS = 32
_decode = json.JSONDecoder(strict=False, parse_int=float).raw_decode


def unwrap(text: str) -> str:
    """The object without a fence, thinking or prose around it. With no object, the text after the thinking."""
    text = split_thinking(text)[1]
    return _turn_in(text) or text


def is_prose(text: str) -> bool:
    """Whether it was meant to be read as it is, and is no attempt at the object."""
    text = split_thinking(text)[1]
    return not (_BARE.match(text) or _turn_in(text))


def reply_in(text: str) -> str | None:
    """The reply of a whole object, whatever else that lacks."""
    try:
        reply = json.loads(text, strict=False, parse_int=float)["reply"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    return whole(reply) if isinstance(reply, str) else None


def completed(written: str) -> str:
    """Outside strict mode only `reply` is required, so the other two strings may be missing or null."""
    try:
        value = json.loads(written, strict=False)
    except (ValueError, RecursionError):
        return written
    if not isinstance(value, dict) or not isinstance(value.get("reply"), str):
        return written
    missing = [name for name in REQUIRED if value.get(name) is None]
    return json.dumps(value | dict.fromkeys(missing, "")) if missing else written


def _turn_in(text: str) -> str:
    start = 0
    for _ in range(_MAX_OPENINGS):
        if not (opening := _OPENING.search(text, start)):
            break
        try:
            value, end = _decode(text, opening.start())
        except json.JSONDecodeError as error:
            start = max(error.pos, opening.end())  # a whole part of a broken object is not the turn
        except RecursionError:
            break
        else:
            if _is_turn(value):
                return text[opening.start() : end]
            start = opening.end()  # it may hold the turn, as in {"name": ..., "arguments": ...}
    return ""


def _is_turn(value: Json) -> bool:
    """An answer in prose may show JSON of its own, such as {"memory": "512Mi"}."""
    answers = "reply" in value or isinstance(value.get("calls"), list)
    return (answers and next(iter(value)) in _KEYS) or all(name in value for name in REQUIRED)
