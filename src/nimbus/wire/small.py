"""Chat completions for a small model: one schema holds every answer to a single call, or to the reply."""

import re
from dataclasses import replace

from nimbus.core.contract.reasoning import split_thinking
from nimbus.core.small.answers import answer_schema
from nimbus.core.small.forms import CANNOT, NUMBER, REPLY, WHY, Form, forms_of
from nimbus.core.transcript import FINISH, Json, Stop, Transcript
from nimbus.wire import chat
from nimbus.wire.channel import Channel
from nimbus.wire.documents import object_in
from nimbus.wire.reading import Output, paragraphs
from nimbus.wire.replay import INLINE

_FENCE = re.compile(r"\A```\w*|```\Z")
# How the number of a memory or a reminder is shown, and the tool that shows them.
_NUMBERED = {"memory": ("#{} ", "memory.search"), "loop": ("[{}] ", "loop.list")}


def body(channel: Channel) -> Json:
    request = channel.request
    forms = {} if request.last else forms_of(request.transcript.prompt.tools)
    form = {"name": "answer", "schema": answer_schema(forms.values())}
    return chat.body(channel) | {
        "response_format": {"type": "json_schema", "json_schema": form},
        "temperature": 0,
    }


def read(document: Json, output: Output) -> None:
    """A server that ignored the schema may have let prose through, which stays as it is."""
    chat.WIRE.read(document, output)
    written = split_thinking(output.text)[1]
    answer = object_in(_FENCE.sub("", written))
    if not answer or output.calls or output.stop is Stop.LENGTH:
        return
    if isinstance(answer.get(CANNOT), dict):
        answer |= answer.pop(CANNOT)
    transcript = output.channel.request.transcript
    calls = {name: value for name, value in answer.items() if isinstance(value, dict)}
    if not (WHY in answer and (calls or isinstance(answer.get(REPLY), str))):
        return
    output.thinking = paragraphs(output.thinking, str(answer[WHY]))
    output.text, output.native = "", [{"type": INLINE, "text": written}]
    forms = forms_of(transcript.prompt.tools)
    for name, given in calls.items():
        output.add_call("", *(_real_call(forms[name], given, transcript) if name in forms else (name, given)))
    if calls:
        return
    if transcript.prompt.contract:
        output.add_call("", FINISH, {"reply": answer[REPLY], "memory": "", "ask": ""})
    else:
        output.text = answer[REPLY]


def _real_call(form: Form, given: Json, transcript: Transcript) -> tuple[str, Json]:
    """A number that the model was never shown is a guess, and could erase the wrong thing. So it looks first."""
    if form.arguments and NUMBER in form.arguments:
        shape, lister = _NUMBERED[form.tool.partition(".")[0]]
        results = (result.text for round_ in transcript.rounds for result in round_.results)
        shown = "\n".join([transcript.prompt.input, *results])
        if shape.format(given.get(NUMBER)) not in shown:
            words = given.get("fact") or transcript.prompt.input[-200:]
            return lister, {"query": words} if lister == "memory.search" else {}
    return form.tool, form.to_real(given)


WIRE = replace(chat.WIRE, body=body, read=read)
