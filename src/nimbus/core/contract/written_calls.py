"""Finds a tool call that a model wrote as text. Such a call never runs, and nobody is shown it as an answer."""

import re
from collections.abc import Collection

from nimbus.core.transcript import FINISH

_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)
_ONLY_CODE = re.compile(r"\s*+```\w*+\s*+((?:(?!```).)*+)```\s*", re.DOTALL)
_MARKUP = re.compile(
    r"<(?:\w+:)?(?:tool_calls?|toolcall|tool_use|function_calls?|tool_code)>"
    r"|<function[= ]|<invoke name="
    r"|<[|｜](?:tool[_▁]calls?|python_tag|DSML)"
    r"|\[TOOL_CALLS]|\[TOOL_REQUEST]|\bto=functions\.",
    re.IGNORECASE,
)
# {"name": "files_read", "arguments": ...}, alone, in a list, or wrapped as OpenAI's API wraps it.
_OBJECT = re.compile(
    r'(?:\[\s*)?(?:\{\s*(?:"type"\s*:\s*"function"\s*,\s*)?(?:"(?:function|tool_calls?)"\s*:\s*\[?\s*\{\s*)?)'
    r'"(?:name|tool|function)"\s*:\s*"(?P<tool>[\w.-]{1,80})"\s*,\s*"(?P<key>arguments|parameters|args|input)"\s*:'
)
# files_read {"project": ...} or files_read(project=...), at the start of a line.
_INVOCATION = re.compile(
    r'^[ \t]{0,8}\[?(?:functions\.)?(?P<tool>[\w.-]{1,80})[ :]{0,2}(?:\(?\{\s*"|\(\w+ ?=)', re.MULTILINE
)


def written_call(text: str, tools: Collection[str] = ()) -> int | None:
    """Where the first one starts. `tools` are the dotted names that the model was offered."""
    known = {_plain(name) for name in (*tools, FINISH)}
    if fenced := _ONLY_CODE.fullmatch(text):
        return None if written_call(fenced[1], tools) is None else 0
    # Code within an explanation is an example, unless it calls one of our own tools.
    prose = _CODE.sub(lambda code: " " * len(code[0]), text)
    starts = [found.start() for found in _MARKUP.finditer(prose)]
    for found in _OBJECT.finditer(text):
        is_all_there_is = found["key"] == "arguments" and not text[: found.start()].strip()
        if is_all_there_is or _plain(found["tool"]) in known:
            starts.append(found.start())
    starts += [found.start() for found in _INVOCATION.finditer(text) if _plain(found["tool"]) in known]
    return min(starts, default=None)


def without_written_calls(text: str) -> str:
    """What comes before the first one."""
    start = written_call(text)
    return text if start is None else text[:start].strip()


def _plain(name: str) -> str:
    return name.removeprefix("reg_").replace(".", "_")
