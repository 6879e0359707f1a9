"""Which forms a small model may choose in one round, and which real calls a choice stands for.

These rules look at what the model has been shown, never at what the person meant. A choice that cannot work is
taken out of the schema, which costs the server's cache nothing.
"""

import re
from itertools import dropwhile

from nimbus.core.small.forms import (
    CANNOT,
    NEW_CHAT,
    NUMBER,
    REPEAT,
    REPLY,
    SCHEDULE,
    SEARCH,
    SEARCH_MEMORY,
    Form,
    forms_of,
)
from nimbus.core.time_words import phrases
from nimbus.core.transcript import Json, Transcript

WHEN_CHARACTERS = 200
_NUMBERS = {"memory": re.compile(r"#(\d{1,9}) "), "loop": re.compile(r"^\[(\d{1,9})] ", re.MULTILINE)}
_ADDRESS = re.compile(r"https?://|\w\.[a-z]{2}", re.IGNORECASE)


def open_to(transcript: Transcript, last: bool) -> list[Form]:
    forms = forms_of(transcript.prompt.tools)
    if last:
        return [forms[REPLY.name], forms[CANNOT.name]]
    results = transcript.rounds[-1].results if transcript.rounds else ()
    if results and all(result.failed for result in results):
        del forms[REPLY.name]  # it would report success all the same; it may try again, or decline
    shown = _shown(transcript)
    return [form for form in forms.values() if _can_work(form, shown, transcript)]


def real_calls(form: Form, given: Json, transcript: Transcript) -> list[tuple[str, Json]]:
    offered = {tool.name for tool in transcript.prompt.tools}
    if form.numbered and str(given.get(NUMBER)) not in _NUMBERS[form.numbered].findall(_shown(transcript)):
        return [_look_first(form, given, transcript)]
    if form.tool == SCHEDULE.tool and _repeats(str(given.get("when"))):
        return [(REPEAT.tool, REPEAT.to_real(given))]
    if form.tool == SEARCH.tool and SEARCH_MEMORY.tool in offered:
        return [(SEARCH_MEMORY.tool, SEARCH_MEMORY.to_real(given)), (form.tool, form.to_real(given))]
    return [(form.tool, form.to_real(given))]


def _can_work(form: Form, shown: str, transcript: Transcript) -> bool:
    if form.numbered == "memory":
        return bool(_NUMBERS["memory"].search(shown))
    if form.tool == "web.fetch":
        return bool(_ADDRESS.search(shown))
    if form.tool == "results.get":
        return any(result.tag for round_ in transcript.rounds for result in round_.results)
    return True


def _shown(transcript: Transcript) -> str:
    """All that the model has read but the rules and the examples."""
    prompt = transcript.prompt
    earlier = dropwhile(
        lambda text: not text.startswith(NEW_CHAT), (message.text for message in prompt.earlier)
    )
    results = (result.text for round_ in transcript.rounds for result in round_.results)
    return "\n".join([*earlier, prompt.input, *results])


def _look_first(form: Form, given: Json, transcript: Transcript) -> tuple[str, Json]:
    """A number that the model was never shown is a guess, and could erase the wrong thing."""
    if form.numbered == "loop":
        return "loop.list", {}
    return SEARCH_MEMORY.tool, {"query": given.get("fact") or transcript.prompt.input[-200:]}


def _repeats(when: str) -> bool:
    return any(phrase.repeats for phrase in phrases(when[:WHEN_CHARACTERS]))
