"""Whether the model was given a web address, or made it up. One that it made can carry data out."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from nimbus.core.transcript import Round

_END = r"""/?(?=$|[\s<>"'`#\]|，。、）]|\\[n"]|[.,;:!?)*_]+(?:$|[\s<>"'\[\]|]))"""


def was_supplied(url: str, said: Iterable[str], rounds: Iterable[Round]) -> bool:
    """Whether the whole address stands in something that the person said, or in a result."""
    bare = re.sub(r"^https?://|/?(#.*)?$", "", url.strip(), flags=re.IGNORECASE)
    host, slash, rest = unquote(bare).partition("/")
    address = re.compile(rf"(?<![\w.@-])(?i:{re.escape(host)}){re.escape(slash + rest)}{_END}")
    if not host:
        return False
    if any(address.search(unquote(text)) for text in said):
        return True
    for round in rounds:
        # A result can echo an argument, or read back a file that the model has just saved.
        if any(call.name != "web.fetch" and address.search(_plain(call.arguments)) for call in round.calls):
            return False
        for call, result in round.exchanges:
            if address.search(unquote(result.text)) and not address.search(_plain(call.arguments)):
                return True
    return False


def _plain(arguments: str) -> str:
    """JSON text with its escapes undone."""
    escapes = re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), arguments)
    return unquote(escapes.replace("\\/", "/"))
