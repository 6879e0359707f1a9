"""A small model's prompt: fixed rules and examples, the chat as real messages, then the person's own words.

Whatever changes comes last, because on a CPU the wait is the text that the server has not read before.
"""

from collections.abc import Sequence

from nimbus.core.deeds import Deed
from nimbus.core.inbound import Origin
from nimbus.core.small.answers import answer_text, result_text
from nimbus.core.small.forms import HAS_A_FORM, REPLY, Form, as_written, forms_of
from nimbus.core.text import one_line, size
from nimbus.core.transcript import Block, Earlier, Mode, Prompt
from nimbus.prompt import blocks, budget, fitting, turn_input
from nimbus.prompt.context import Context, Line, Recalled
from nimbus.prompt.markers import Marker
from nimbus.prompt.outside_text import defuse, defuse_line
from nimbus.prompt.small import rules
from nimbus.prompt.small.examples import examples

EXAMPLES_SHARE = 0.6  # of the budget
# A small model acts on a stray memory instead of ignoring it, so it is shown only the likely ones.
MEMORIES_SHOWN, LEAST_PERCENT = 3, 22
DEEDS_SHOWN = 4  # of each earlier turn


def compose_small(context: Context, limit: int) -> Prompt:
    tools = rules.tools_for(context)
    forms = forms_of(tools)
    remote = [form for form in forms.values() if form.tool not in HAS_A_FORM]
    system = _system(context, [form for form in forms.values() if form not in remote], limit)
    shown = examples(forms, bool(remote), int(limit * EXAMPLES_SHARE))
    room = budget.conversation_room(limit, size(system) + _size(shown))
    opening = _opening(context, remote)
    whole = _history(context.window, forms)
    history = _newest(context.window, forms, room - _size(opening))
    text = _input(context, limit)
    weights = (
        Block("role", size(system)),
        Block("examples", _size(shown)),
        Block("summary", _size(opening)),
        Block("window", _size(history), _size(whole) - _size(history)),
        Block("input", size(text)),
    )
    return Prompt(
        stable=system,
        changing="",
        input=text,
        mode=Mode.SMALL,
        tools=tools,
        images=context.images,
        blocks=weights,
        earlier=(*shown, *opening, *history),
    )


def _size(messages: Sequence[Earlier]) -> int:
    return sum(size(message.text) for message in messages)


def _system(context: Context, forms: Sequence[Form], limit: int) -> str:
    parts = [
        f"You are {defuse_line(context.name)}, a household's assistant. Be brief, and use the person's language.",
        rules.HOW,
        rules.tool_lines(forms),
        defuse("\n".join(blocks.reach(context))),
    ]
    if any(form.tool == "skill.get" for form in forms):
        parts.append(defuse("\n".join(["Skills:", *blocks.skill_lines(context.skills, limit)])))
    if context.directive.strip():
        parts.append(blocks.directive(context.directive))
    return "\n\n".join(filter(None, parts))


def _opening(context: Context, remote: Sequence[Form]) -> list[Earlier]:
    """What holds for the whole chat. It also tells the examples from the real conversation."""
    lines = [
        f"{Marker.NEW_CHAT} All before this was practice, and is not true. {blocks.today(context.now)}",
        # Far from the request, a tool that no example uses is overlooked.
        rules.tool_lines(remote, "You now also have these tools. Use them for what they cover:"),
        turn_input.audience(context),
        blocks.section(Marker.SUMMARY, [context.summary]),
        _remembered([memory for memory in context.recalled if memory.pinned]),
    ]
    return [
        Earlier("user", "\n".join(filter(None, lines))),
        Earlier("assistant", answer_text("A new chat.", REPLY, "Ready.")),
    ]


def _remembered(memories: Sequence[Recalled]) -> str:
    """Oldest first, so that where two disagree the model reads the newer last."""
    ordered = sorted(memories, key=lambda memory: memory.id)
    return blocks.section(
        Marker.REMEMBERED, (f"#{memory.id} {one_line(memory.content)}" for memory in ordered)
    )


def _newest(window: Sequence[Line], forms: dict[str, Form], room: int) -> list[Earlier]:
    kept = fitting.newest(window, room, lambda line: _size(_history([line], forms)))
    return _history(kept, forms)


def _history(window: Sequence[Line], forms: dict[str, Form]) -> list[Earlier]:
    """With each turn's calls. Replies alone would teach the model to claim work without doing it."""
    messages: list[Earlier] = []
    for line in window:
        if line.role == "user":
            speaker = f"{defuse_line(line.speaker)}: " if line.speaker else ""
            messages.append(Earlier("user", speaker + defuse(line.text)))
            if line.ended:
                messages.append(
                    Earlier("assistant", answer_text(blocks.ENDINGS[line.ended], REPLY, defuse(line.partial)))
                )
            continue
        for deed in line.deeds[-DEEDS_SHOWN:]:
            messages += _deed(deed, forms)
        reply = answer_text("Ready to reply.", REPLY, defuse(line.text))
        if messages and messages[-1].role == "assistant":  # many templates refuse two in a row
            messages.append(Earlier("user", "(later)"))
        messages.append(Earlier("assistant", reply))
    return messages


def _deed(deed: Deed, forms: dict[str, Form]) -> list[Earlier]:
    name, arguments = as_written(forms, deed.tool, deed.arguments)
    answer = "Its text is no longer shown." if deed.outside else deed.answer
    return [
        Earlier("assistant", defuse(answer_text("This needs a tool.", name, arguments))),
        Earlier("user", result_text(defuse(answer), deed.failed)),
    ]


def _input(context: Context, limit: int) -> str:
    """A plain message with nothing recalled is the person's words and no more."""
    inbound = context.inbound
    likely = [memory for memory in context.recalled if not memory.pinned and memory.percent >= LEAST_PERCENT]
    parts = [
        _remembered(likely[:MEMORIES_SHOWN]),
        blocks.section(Marker.FILES, context.likely_files),
        blocks.section(Marker.NOTES, context.notes),
        turn_input.instructions(context, limit),
        *turn_input.attachments(context, limit),
    ]
    if inbound.origin is Origin.SYNTHESIS:
        parts += [blocks.section(Marker.FRESH_RESULTS, [inbound.text]), "Tell me what they found."]
    elif inbound.origin is Origin.ROUTINE:
        parts.append(
            f"{Marker.SCHEDULED_LOOP} It is time for this. Do it now, and schedule nothing.\n{defuse(inbound.text)}"
        )
    elif inbound.actor.in_group:
        parts.append(f"{defuse_line(inbound.actor.name)}: {defuse(inbound.text)}")
    else:
        parts.append(defuse(inbound.text))
    return "\n\n".join(filter(None, parts))
