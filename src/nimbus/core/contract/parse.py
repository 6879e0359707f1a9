"""From a model's JSON to a `Turn`. Only the three required strings can fail it; a bad item is dropped."""

import json
from collections.abc import Callable
from enum import StrEnum
from typing import Any, TypeVar

from nimbus.core import caps
from nimbus.core.contract.fields import LIFETIMES
from nimbus.core.text import cap, whole
from nimbus.core.transcript import Json
from nimbus.core.turn import MemoryWrite, ScratchpadUpdate, SessionOp, Spawn, Turn

T = TypeVar("T")

REQUIRED = ("reply", "memory", "ask")
OPS = ("spawn", "terminate", "tell", "poll", "list")  # the last three are retired, and do nothing


class ErrorCode(StrEnum):
    JSON_ERROR = "JsonError"
    NOT_OBJECT = "NotObject"
    MISSING_FIELD = "MissingField"
    WRONG_TYPE = "WrongType"


class ContractError(ValueError):
    def __init__(self, code: ErrorCode, detail: str) -> None:
        super().__init__(f"{code}: {detail}")
        self.code, self.detail = code, detail


def parse_turn(text: str) -> Turn:
    try:
        value = json.loads(text, strict=False, parse_int=_number, parse_constant=lambda _: None)
    except (ValueError, RecursionError) as why:
        raise ContractError(ErrorCode.JSON_ERROR, str(why)) from None
    if not isinstance(value, dict):
        raise ContractError(ErrorCode.NOT_OBJECT, type(value).__name__)
    for name in REQUIRED:
        if name not in value:
            raise ContractError(ErrorCode.MISSING_FIELD, name)
        if not isinstance(value[name], str):
            raise ContractError(ErrorCode.WRONG_TYPE, name)
    return Turn(
        reply=whole(value["reply"]),
        memory=_text(value["memory"], caps.MEMORY),
        ask=whole(value["ask"]),
        device=_items(value.get("device"), _action, None),
        mem_write=_items(value.get("mem_write"), _fact),
        mem_query=_items(value.get("mem_query"), lambda item: _trimmed(item, caps.TASK)),
        session_ops=_items(value.get("session_ops"), _session_op),
        scratchpad=parse_scratchpad(value.get("scratchpad")),
        spawn=_items(value.get("spawn"), _spawn),
        awaited=_items(value.get("await"), lambda item: _trimmed(item, len(text) * 4), None),
    )


def parse_scratchpad(value: Any) -> ScratchpadUpdate | None:
    if not isinstance(value, dict):
        return None

    def tier(name: str) -> tuple[str, ...] | None:
        if not isinstance(value.get(name), list):
            return None
        return _items(value[name], lambda item: _trimmed(item, caps.SCRATCH_ITEM), caps.SCRATCH_ITEMS)

    active = _text(value["active"], caps.SCRATCH_ACTIVE) if isinstance(value.get("active"), str) else None
    return ScratchpadUpdate(active, tier("short"), tier("mid"), tier("long"))


def _number(digits: str) -> float:
    """Python refuses to read a very long integer, which must not cost the reply."""
    return int(digits) if len(digits) < 100 else float(digits)


def _items(value: Any, read: Callable[[Any], T | None], limit: int | None = caps.JOBS) -> tuple[T, ...]:
    return tuple(filter(None, map(read, value)))[:limit] if isinstance(value, list) else ()


def _text(value: Any, limit: int) -> str:
    return cap(whole(value), limit) if isinstance(value, str) else ""


def _trimmed(value: Any, limit: int) -> str:
    return _text(value.strip(), limit) if isinstance(value, str) else ""


def _provider(item: Json) -> str:
    return cap(_text(item.get("provider"), caps.PROVIDER).lower(), caps.PROVIDER)


def _action(item: Any) -> str | None:
    try:
        return (
            whole(json.dumps(item, ensure_ascii=False, separators=(",", ":"))) if type(item) is dict else None
        )
    except RecursionError:
        return None


def _fact(item: Any) -> MemoryWrite | None:
    if not isinstance(item, dict) or not (content := _text(item.get("content"), caps.MEMORY)):
        return None
    importance = item["importance"] if type(item.get("importance")) in (int, float) else 0.5
    ttl = item["ttl"] if item.get("ttl") in LIFETIMES else ""
    return MemoryWrite(content, float(min(max(importance, 0), 1)), item.get("permanent") is True, ttl)


def _session_op(item: Any) -> SessionOp | None:
    if not isinstance(item, dict) or item.get("op") not in OPS:
        return None
    return SessionOp(
        op=item["op"],
        id=_text(item.get("id"), caps.SESSION_ID),
        task=_text(item.get("task"), caps.TASK),
        provider=_provider(item),
        model=_text(item.get("model"), caps.MODEL),
        skill=_text(item.get("skill"), caps.SKILL),
        name=_text(item.get("name"), caps.NAME),
        project=_text(item.get("project"), caps.PROJECT),
        attach=_items(item.get("attach"), lambda ref: _text(ref, caps.FILE_REF), caps.ATTACHMENTS),
        message=_text(item.get("message"), caps.TASK),
    )


def _spawn(item: Any) -> Spawn | None:
    if not isinstance(item, dict) or not (task := _text(item.get("task"), caps.TASK)):
        return None
    return Spawn(
        task=task,
        provider=_provider(item),
        model=_text(item.get("model"), caps.MODEL),
        skill=_text(item.get("skill"), caps.SKILL),
        name=_text(item.get("name"), caps.NAME),
        category=_text(item.get("category"), caps.CATEGORY) or "research",
        note=_text(item.get("note"), caps.NOTE) or "On it.",
    )
