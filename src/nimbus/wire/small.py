"""Chat completions for a small model: one schema holds every answer to a single call, or to the reply."""

import re
from dataclasses import replace

from nimbus.core.contract.reasoning import split_thinking
from nimbus.core.small.answers import answer_schema
from nimbus.core.small.forms import CANNOT, NEW_CHAT, NUMBER, REPLY, WHY, Form, forms_of
from nimbus.core.transcript import FINISH, Json, Stop, Transcript
from nimbus.wire import chat
from nimbus.wire.channel import Channel
from nimbus.wire.documents import object_in
from nimbus.wire.reading import Output, paragraphs
from nimbus.wire.replay import INLINE

_FENCE = re.compile(r"\A```\w*|```\Z")
# How the number of a memory or of a reminder is shown, and the tool that shows them.
_NUMBERED = {
    "memory": (re.compile(r"^#(\d{1,9}) ", re.MULTILINE), "memory.search"),
    "loop": (re.compile(r"^\[(\d{1,9})] ", re.MULTILINE), "loop.list"),
}


def body(channel: Channel) -> Json:
    request = channel.request
    forms = [] if request.last else _usable(request.transcript)
    form = {"name": "answer", "schema": answer_schema(forms)}
    return chat.body(channel) | {
        "response_format": {"type": "json_schema", "json_schema": form},
        "temperature": 0,
    }


def _usable(transcript: Transcript) -> list[Form]:
    """With no memory in view there is none to correct or forget. The schema can change without costing the cache."""
    forms = forms_of(transcript.prompt.tools).values()
    if _numbers_shown("memory", transcript):
        return list(forms)
    return [form for form in forms if form.numbered != "memory"]


def _numbers_shown(kind: str, transcript: Transcript) -> set[int]:
    prompt = transcript.prompt
    texts = [prompt.input, *(result.text for round_ in transcript.rounds for result in round_.results)]
    texts += [message.text for message in prompt.earlier if message.text.startswith(NEW_CHAT)]  # pinned facts
    return {int(number) for text in texts for number in _NUMBERED[kind][0].findall(text)}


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
    if form.numbered and given.get(NUMBER) not in list(_numbers_shown(form.numbered, transcript)):
        words = given.get("fact") or transcript.prompt.input[-200:]
        return _NUMBERED[form.numbered][1], {"query": words} if form.numbered == "memory" else {}
    return form.tool, form.to_real(given)


WIRE = replace(chat.WIRE, body=body, read=read)
