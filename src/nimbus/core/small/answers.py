"""What a small model writes, and what it is told in return."""

import json
from collections.abc import Iterable

from nimbus.core.contract.fields import closed
from nimbus.core.small.forms import CANNOT, ERROR, REPLY, RESULT, WHY, Form
from nimbus.core.transcript import Json

WHY_CHARACTERS = 160


def answer_schema(forms: Iterable[Form]) -> Json:
    """A few words of reasoning, then the reply or one call. The key names the tool."""
    reply: Json = {REPLY: {"type": "string"}}
    choices = reply | {CANNOT: closed(reply)} | {form.name: form.parameters for form in forms}
    why = {"type": "string", "maxLength": WHY_CHARACTERS}
    return {"anyOf": [closed({WHY: why, name: value}) for name, value in choices.items()]}


def answer_text(why: str, name: str, value: str | Json) -> str:
    return json.dumps({WHY: why, name: value}, ensure_ascii=False, separators=(",", ":"))


def result_text(text: str, failed: bool = False) -> str:
    return f"{ERROR if failed else RESULT} {text}"
