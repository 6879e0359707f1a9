"""Commands on the owner's machine. Off until the owner turns it on."""

import sys
from pathlib import Path

from nimbus.core.people import Role
from nimbus.core.transcript import Json
from nimbus.store.config_file import Config
from nimbus.store.files import FileStore
from nimbus.store.skills import SkillStore
from nimbus.tools import processes
from nimbus.tools.allowed_commands import allowed_argv
from nimbus.tools.tool import Caller, tool

SHELL = ("cmd", "/c") if sys.platform == "win32" else ("/bin/sh", "-c")


class ShellTools:
    def __init__(self, config: Config, files: FileStore, skills: SkillStore) -> None:
        self._config, self._files, self._skills = config, files, skills

    @tool(
        "shell.run",
        role=Role.ADMIN,
        private=True,
        outside=True,
        essential=True,
        available="on",
        approval="asks",
    )
    async def run(self, caller: Caller, command: str) -> str:
        """Run a command on this machine. Name a skill's script as SKILL/PATH."""
        settings = self._config.settings.shell
        own = self._files.root / str(caller.actor.person) / "shell"
        folder = Path(settings.folder).expanduser() if settings.folder else own
        folder.mkdir(parents=True, exist_ok=True)
        finished = await processes.run(self._allowed(command) or [*SHELL, command], folder, settings.timeout)
        return f"{finished.ending}\n{finished.output}"

    def on(self, caller: Caller) -> bool:
        return self._config.settings.shell.enabled

    def asks(self, caller: Caller, arguments: Json) -> str:
        return "" if self._allowed(str(arguments.get("command"))) else "It runs a command on this machine."

    def _allowed(self, command: str) -> list[str] | None:
        folders = {id: self._skills.folder(id) for id in self._skills.approved().skills}
        return allowed_argv(command, self._config.settings.shell, folders)
