"""An answer that the host checked and refused to pass on, though it quotes it in its error."""

import re

from nimbus.core.transcript import Json
from nimbus.wire.documents import object_in

_TAGGED = re.compile(r"<function=([\w.-]+)[> ]?(\{.*\})>?(</function>)?", re.DOTALL)


def as_completion(written: str, offered_tools: bool) -> Json | None:
    """The answer that the host would have sent. None for a call that cannot be read."""
    written = written.strip()
    if call := _call_in(written.removeprefix("<tool_call>").removesuffix("</tool_call>").strip()):
        message: Json = {"tool_calls": [{"function": call}]}
    elif not written or (offered_tools and written.startswith(("{", "[", "<"))):
        return None
    else:
        message = {"content": written}
    return {"choices": [{"message": message, "finish_reason": "stop"}]}


def _call_in(written: str) -> Json | None:
    if tagged := _TAGGED.fullmatch(written):
        return {"name": tagged[1], "arguments": tagged[2]}
    match object_in(written):
        case {"name": str(name), "arguments": arguments} | {"name": str(name), "parameters": arguments}:
            # Models of the gpt-oss family leak their own markup into a name.
            return {"name": name.removeprefix("functions.").partition("<|")[0], "arguments": arguments}
    return None
