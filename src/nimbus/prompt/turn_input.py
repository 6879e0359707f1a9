"""The message that a turn answers, after the blocks that describe this moment."""

from nimbus.core.hosts import Host
from nimbus.core.inbound import Origin
from nimbus.core.text import shorten, size
from nimbus.prompt.blocks import section
from nimbus.prompt.context import Context
from nimbus.prompt.markers import Marker
from nimbus.prompt.outside_text import defuse, defuse_line

SYNTHESISE = (
    "Sub-agents have ended, and there is no new message. Tell the person what they found, and name any that "
    "failed. If work remains, start the next wave."
)


def turn_input(context: Context, host: Host, limit: int, compact: bool) -> str:
    inbound = context.inbound
    blocks = [
        section(Marker.MEMORY_RESULTS, context.memory_results, "Background from your last mem_query."),
        section(Marker.FRESH_RESULTS, [inbound.text] if inbound.origin is Origin.SYNTHESIS else []),
        section(Marker.ACTIVE_SESSIONS, context.sessions or ["None: nothing is running."]),
        "" if compact else _capacity(context),
        f"{Marker.PROVIDERS} {', '.join(context.providers)}",
        f"{Marker.YOUR_MODEL} {host}",
        section(Marker.PROVIDER_SWITCH, [context.switched], "Mention it only if it matters."),
        section(Marker.MODELS, [f"{row.name}: {row.text}" for row in context.models] or [str(host)]),
        section(Marker.CONNECTORS, context.connectors),
        section(Marker.NOTES, context.notes),
        f"{Marker.NOW} {f'{context.now:%H:%M}' if context.now else 'unknown'}",
        *_attachments(context, limit),
        _occasion(context),
    ]
    return "\n".join(filter(None, blocks))


def _capacity(context: Context) -> str:
    return (
        f"{Marker.SPAWN_CAPACITY} {context.running} running, {context.queued} queued. "
        f"You can start up to {context.spawn_room} sub-agents this turn; more can follow in later waves."
    )


def _attachments(context: Context, limit: int) -> list[str]:
    share = limit // max(len(context.attachments), 1)
    blocks = []
    for file in context.attachments:
        rest = f"\n({size(file.text)} bytes in all; read on with files.read)" * (size(file.text) > share)
        blocks.append(section(Marker.ATTACHMENT, [shorten(file.text, share) + rest], file.name))
    return blocks


def _occasion(context: Context) -> str:
    inbound = context.inbound
    match inbound.origin:
        case Origin.SYNTHESIS:
            return f"{Marker.SYSTEM} {SYNTHESISE}"
        case Origin.ROUTINE:
            lead = 'Nobody is typing. Your reply is sent to the person; "" sends nothing.'
            return section(Marker.SCHEDULED_LOOP, [inbound.text], lead)
    speaker = f" {defuse_line(inbound.actor.name)} writes, in a group." * inbound.actor.in_group
    channel = f"{Marker.CHANNEL} {inbound.channel}. Your reply goes back there by itself.{speaker}"
    return f"{channel} {context.channel_rules}".strip() + f"\n{Marker.USER}\n{defuse(inbound.text)}"
