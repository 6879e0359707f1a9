"""The whole assistant, as its channels see it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from nimbus.engine.approvals import Approvals
from nimbus.engine.commands import Commands
from nimbus.engine.door import Door
from nimbus.engine.firing import Firing
from nimbus.engine.fold import Folds
from nimbus.engine.hooks import Hooks
from nimbus.engine.inbox import Inbox
from nimbus.engine.outbox import Outbox
from nimbus.engine.parts import Parts
from nimbus.engine.subagents.reporting import Reporting
from nimbus.memory.recall import Recall
from nimbus.providers.local.runtime import LocalRuntime
from nimbus.providers.speech import Speech
from nimbus.store.skills import SkillStore
from nimbus.tools.device import DeviceTools
from nimbus.tools.mcp.hub import Hub


@dataclass(frozen=True, slots=True)
class Assistant:
    home: Path
    parts: Parts
    hooks: Hooks
    commands: Commands
    inbox: Inbox
    outbox: Outbox
    approvals: Approvals
    door: Door
    folds: Folds
    recall: Recall
    firing: Firing
    reporting: Reporting
    skills: SkillStore
    hub: Hub
    device: DeviceTools
    local: LocalRuntime
    speech: Callable[[], Speech]
