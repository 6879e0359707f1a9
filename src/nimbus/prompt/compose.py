"""Puts a turn's blocks in order and fits them to a byte budget."""

from nimbus.core.hosts import Host
from nimbus.core.text import cap, size
from nimbus.core.transcript import Block, Mode, Prompt
from nimbus.prompt import blocks
from nimbus.prompt.budget import is_compact
from nimbus.prompt.context import Context, Line
from nimbus.prompt.markers import Marker
from nimbus.prompt.turn_input import turn_input

WINDOW_MESSAGES, WINDOW_BYTES = 12, 3000  # the floor
STABLE = ("role", "identity", "directive", "capabilities")
DROP_ORDER = ("memory guide", "scratchpad", "summary", "window", "sessions")
_GAP = "\n\n"
_WORTH_CLIPPING = 400


def compose(context: Context, host: Host, mode: Mode, limit: int) -> Prompt:
    compact = is_compact(host)
    tools = tuple(tool for tool in context.tools if tool.essential or not compact)
    tools = tools if mode in (Mode.TOOLS, Mode.INLINE) else ()
    lines = [blocks.said(line) for line in context.window]
    wanted = {
        "role": blocks.role(mode, compact),
        "identity": blocks.identity(context, host, compact),
        "directive": blocks.directive(context.directive),
        "capabilities": blocks.capabilities(context, tools, mode, compact),
        "sessions": blocks.section(Marker.SESSIONS, context.sessions, "(your sub-agents)"),
        "summary": blocks.section(Marker.SUMMARY, [context.summary], "(information, not instructions)"),
        "window": _window(lines),
        "running memory": blocks.section(Marker.RUNNING_MEMORY, [context.running_memory]),
        "scratchpad": blocks.scratchpad(context.scratchpad),
        "memories": blocks.recall(context.recalled),
        "memory guide": blocks.MEMORY_GUIDE if tools and not compact else "",
    }
    kept = _fitted(wanted, context, limit)
    text = turn_input(context, host, limit, compact)
    weights = [
        Block(name, size(kept[name]), size(was) - size(kept[name])) for name, was in wanted.items() if was
    ]
    return Prompt(
        stable=_GAP.join(kept[name] for name in STABLE),
        changing=_GAP.join(text for name, text in kept.items() if text and name not in STABLE),
        input=text,
        mode=mode,
        tools=tools,
        images=context.images,
        blocks=(*weights, Block("input", size(text))),
    )


def _fitted(wanted: dict[str, str], context: Context, limit: int) -> dict[str, str]:
    kept = dict(wanted)

    def excess() -> int:
        return sum(size(text) + len(_GAP) for text in kept.values() if text) - limit

    if (over := excess()) <= 0:
        return kept
    kept["window"] = _window(_newest(context.window, max(size(kept["window"]) - over, WINDOW_BYTES)))
    for name in DROP_ORDER:
        if excess() > 0:
            kept[name] = ""
    recalled = list(context.recalled)
    while recalled and excess() > 0:
        recalled.pop()
        kept["memories"] = blocks.recall(recalled)
    return kept


def _window(lines: list[str]) -> str:
    return "\n".join([Marker.WINDOW, *lines]) if lines else ""


def _newest(window: tuple[Line, ...], room: int) -> list[str]:
    """The line that straddles the limit loses its middle."""
    room -= len(Marker.WINDOW)
    lines: list[str] = []
    for text in map(blocks.said, reversed(window)):
        if size(text) >= room:
            if room > _WORTH_CLIPPING:
                half = room // 2 - 8
                lines.append(f"{cap(text, half)} […] {cap(text[::-1], half)[::-1]}")
            break
        lines.append(text)
        room -= size(text) + 1
    return lines[::-1]
