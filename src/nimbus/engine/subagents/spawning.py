"""What a turn is told of its sub-agents, and what comes of its session_ops."""

import re
from dataclasses import replace

from nimbus.core import caps
from nimbus.core.errors import Conflict, NotFound, Refused, TooMany
from nimbus.core.events import Event
from nimbus.core.inbound import Inbound, Origin
from nimbus.core.people import Role
from nimbus.core.text import one_line, shorten
from nimbus.core.transcript import Json
from nimbus.core.turn import SessionOp
from nimbus.engine import speaking
from nimbus.engine.hooks import Ending
from nimbus.engine.parts import Parts
from nimbus.store import jobs, messages, notes, usage
from nimbus.store.db import Reader, Transaction
from nimbus.store.files import component
from nimbus.store.jobs import State, SubAgent
from nimbus.store.messages import Kind, Message
from nimbus.store.skills import SkillStore


def note_event(parts: Parts, tx: Transaction, job: SubAgent, turn: str, text: str) -> None:
    data = {"job": job.tag, "name": job.name}
    messages.add(
        tx, Message(job.person, job.chat, turn, Kind.SUBAGENT, "tool", text, parts.clock.now(), data)
    )
    tx.after_commit(lambda: parts.bus.publish(Event("job", job.person, job.chat, turn, data)))


def overspent(parts: Parts, db: Reader, root: str) -> str:
    """Why the run that this turn set going may spend no more."""
    limits, spent = parts.config.settings.subagents, usage.of_runs(db, jobs.runs_of(db, root))
    if spent.tokens >= limits.max_tokens:
        return f"This run has used its {limits.max_tokens:,} tokens (subagents.max_tokens)."
    return f"This run has spent its ${limits.max_dollars:g} (subagents.max_dollars)." * (
        spent.dollars >= limits.max_dollars
    )


def terminate(parts: Parts, tx: Transaction, job: SubAgent) -> None:
    if not jobs.end(tx, job.id, State.TERMINATED, "It was stopped on request.", parts.clock.now()):
        raise Conflict(f"{job.tag} had already ended.")
    note_event(parts, tx, job, job.root, f"{job.name} was terminated.")


class Spawning:
    def __init__(self, parts: Parts, skills: SkillStore) -> None:
        self._parts, self._skills = parts, skills

    async def source(self, inbound: Inbound) -> Json:
        live = jobs.live(self._parts.db.read, inbound.actor.person)
        queued = sum(job.state is State.QUEUED for job in live)
        room = min(caps.JOBS, caps.PENDING_SPAWNS - queued) * inbound.actor.role.at_least(Role.USER)
        return {
            "sessions": tuple(
                f"{j.tag} {j.name} ({j.state}): {shorten(one_line(j.spawn.task), 80)}" for j in live
            ),
            "running": len(live) - queued,
            "queued": queued,
            "spawn_room": max(room, 0),
        }

    def apply(self, tx: Transaction, ending: Ending) -> None:
        if not ending.turn or not (ending.turn.session_ops or ending.turn.spawn):
            return
        retired = (
            SessionOp("spawn", "", s.task, s.provider, s.model, s.skill, s.name) for s in ending.turn.spawn
        )
        inbound, spawns, refused = ending.inbound, 0, []
        for op in (*ending.turn.session_ops, *retired):
            try:
                if op.op == "spawn":
                    self._spawn(tx, ending, op, spawns := spawns + 1)
                elif op.op == "terminate":
                    self._terminate(tx, inbound, op.id or op.name)
                else:
                    raise Refused("it is retired; results come by themselves in a later turn.")
            except Refused as why:
                refused.append(
                    f"{op.op} {op.name or op.id or shorten(one_line(op.task), 40)} was refused: {why}"
                )
                notes.add(tx, inbound.actor.person, inbound.chat, refused[-1])
        if spawns and refused and not jobs.live(tx, inbound.actor.person):
            # No later turn will come by itself to pass this on, and the reply has promised the work.
            speaking.say(
                self._parts,
                tx,
                inbound.actor.person,
                inbound.chat,
                f"No sub-agent started. {refused[0]}",
                aside=True,
            )

    def _spawn(self, tx: Transaction, ending: Ending, op: SessionOp, number: int) -> None:
        parts, inbound = self._parts, ending.inbound
        earlier = jobs.reported_in(tx, ending.outcome.turn) if inbound.origin is Origin.SYNTHESIS else []
        deepest = max(earlier, key=lambda job: job.wave, default=None)
        root, wave = (deepest.root, deepest.wave + 1) if deepest else (ending.outcome.turn, 1)
        queued = sum(job.state is State.QUEUED for job in jobs.live(tx, inbound.actor.person))
        if not inbound.actor.role.at_least(Role.USER):
            raise Refused("a guest cannot start sub-agents.")
        if not op.task.strip():
            raise Refused("it has no task.")
        if number > caps.JOBS or queued >= caps.PENDING_SPAWNS:
            raise TooMany(
                f"the limit is {caps.JOBS} a turn and {caps.PENDING_SPAWNS} queued. Start it in a later wave."
            )
        if wave > parts.config.settings.subagents.max_waves:
            raise TooMany(f"this run has had its {wave - 1} waves (subagents.max_waves).")
        if why := overspent(parts, tx, root):
            raise TooMany(why)
        if op.skill:
            self._skills.get(op.skill)
        if op.project:
            component(op.project)
        named = replace(
            op, name=re.sub(r"[^\w-]+", "-", op.name).strip("-"), task=parts.config.secrets.hide(op.task)
        )
        job = jobs.add(tx, replace(inbound, text="", key="", attachments=()), named, root, wave, ending.now)
        note_event(parts, tx, job, ending.outcome.turn, f"{job.name} was started: {named.task}")

    def _terminate(self, tx: Transaction, inbound: Inbound, wanted: str) -> None:
        found = [
            job
            for job in jobs.live(tx, inbound.actor.person)
            if wanted in (job.tag, job.spawn.name or job.tag)
        ]
        if not found:
            raise NotFound("no such sub-agent is running.")
        terminate(self._parts, tx, found[0])
