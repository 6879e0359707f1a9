"""The skills family. What the model saves does nothing until the owner approves it."""

from nimbus.core.people import Role
from nimbus.store.skills import SkillStore
from nimbus.tools.asking import Asking
from nimbus.tools.results import paged
from nimbus.tools.tool import Caller, tool

SKILL = "skill"
"""The kind of its approvals."""


class SkillTools:
    def __init__(self, skills: SkillStore, asking: Asking) -> None:
        self._skills, self._asking = skills, asking

    @tool("skill.list", read_only=True, available="any")
    async def list(self, caller: Caller) -> str:
        """List the skills."""
        return "\n".join(
            f"{skill.id}: {skill.description}" for skill in self._skills.approved().skills.values()
        )

    @tool("skill.get", read_only=True, essential=True, available="any")
    async def get(self, caller: Caller, id: str, file: str = "", offset: int = 0) -> str:
        """Read a skill's instructions, or another of its files."""
        if file:
            return paged(self._skills.read(id, file), offset, caller.result_bytes)
        files = ", ".join(self._skills.files(id)[:100])
        text = self._skills.get(id).instructions + (files and f"\n\nIts other files: {files}")
        return paged(text, offset, caller.result_bytes)

    @tool("skill.save", role=Role.ADMIN, attended=True)
    async def save(self, caller: Caller, id: str, md: str) -> str:
        """Propose a skill: a SKILL.md with name and description in YAML front matter."""
        skill = self._skills.propose(id, md)
        arguments = {"id": id, "md": md, "digest": skill.digest}
        why = "A skill is instructions that later turns will follow."
        await self._asking.db.write(
            lambda tx: self._asking.add(tx, caller, SKILL, id, "skill.save", arguments, why)
        )
        return f"Saved {id} as a draft. It does nothing until the owner approves it."

    def any(self, caller: Caller) -> bool:
        return bool(self._skills.approved().skills)
