"""Finds the turn's object in what a model wrote around it. It never mends JSON that was cut off."""

import json
import re

from nimbus.core.text import whole

_THINKING = re.compile(r"\s*<think>(.*?)(?:</think>|\Z)", re.DOTALL)
_OPENING = re.compile(r'\{\s*"(?:reply|memory|ask|calls)"\s*:')
_BARE = re.compile(r'(?:```\w*\s*)?\{\s*"(?:reply|memory|ask|calls)"\s*:')
_MAX_OPENINGS = 8


def split_thinking(text: str) -> tuple[str, str]:
    """A leading <think> block, and the rest."""
    found = _THINKING.match(text)
    return (found[1].strip(), text[found.end() :].strip()) if found else ("", text.strip())


def unwrap(text: str) -> str:
    """The object without a fence, thinking or prose around it. With no object, the text after the thinking."""
    text = split_thinking(text)[1]
    for _, opening in zip(range(_MAX_OPENINGS), _OPENING.finditer(text), strict=False):
        try:
            end = json.JSONDecoder(strict=False, parse_int=float).raw_decode(text, opening.start())[1]
        except (ValueError, RecursionError):
            continue
        return text[opening.start() : end]
    return text


def is_prose(text: str) -> bool:
    """Whether it was meant to be read as it is, and is no attempt at the object."""
    return not _BARE.match(unwrap(text))


def reply_in(text: str) -> str | None:
    """The reply of a whole object, whatever else that lacks."""
    try:
        reply = json.loads(text, strict=False, parse_int=float)["reply"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    return whole(reply) if isinstance(reply, str) else None
