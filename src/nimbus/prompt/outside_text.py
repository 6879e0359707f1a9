"""Keeps text that Nimbus did not write from passing for part of the prompt."""

import re
import unicodedata

from nimbus.core.text import one_line
from nimbus.prompt.markers import Marker

# Spaces, controls, format characters, fillers, variation selectors and tags.
_BLANK = (
    r"\s\x00-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    r"\u2060-\u206f\u2800\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U00013430-\U0001343f"
    r"\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
_BLANKS = re.compile(f"[{_BLANK}]+")
_OPENERS = "[#［＃﹇﹟"
_OPENING = re.compile(f"[{_BLANK}]*+(?=[{re.escape(_OPENERS)}])")


def _names(opening: str) -> str:
    return "|".join(marker.words.replace(" ", "") for marker in Marker if marker.startswith(opening))


# Matched with all blanks taken out. Case counts, so `[user]` in a config file and `## Scratchpad` stay.
_MARKER = re.compile(rf"#+(?:{_names('#')})|\[(?:(?:{_names('[')})[]:]|ATTACHMENT)")

# A local server turns these into the model's real control tokens, wherever they stand.
_ANGLE_TOKEN = re.compile(
    r"<(?=[|｜][\w▁/-]{1,48}[|｜]?>|\w{1,48}\|>|(?:start|end)_of_turn>|/?tool_(?:call|response)>|</?SYS>>)"
)
_SQUARE_TOKEN = re.compile(r"\[(?=/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_CALLS|TOOL_RESULTS)])")


def defuse(text: str) -> str:
    """Quote each line that opens with a marker, and split each control token with a space."""
    if "<" in text:
        text = _ANGLE_TOKEN.sub("< ", text)
    if any(map(text.__contains__, _OPENERS)):
        text = "".join(map(_quote_marker, _SQUARE_TOKEN.sub("[ ", text).splitlines(keepends=True)))
    return text


def defuse_line(text: str) -> str:
    """For a name or a gist, which stays on one line."""
    return defuse(one_line(text))


def _quote_marker(line: str) -> str:
    indent = _OPENING.match(line)
    if indent and _MARKER.match(unicodedata.normalize("NFKC", _BLANKS.sub("", line)[:64])):
        return f"{indent[0]}> {line[indent.end() :]}"
    return line
