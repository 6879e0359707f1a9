"""The files within one person's reach: their own, those shared with them, and the granted folders."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from nimbus.core.errors import Forbidden, NotFound, TooLarge
from nimbus.core.inbound import FileRef
from nimbus.core.people import Actor, Role
from nimbus.store import shares
from nimbus.store.config_file import Config
from nimbus.store.db import Database
from nimbus.store.files import FileInfo, FileStore, write_atomically
from nimbus.tools.folders import Folder

MAX_READ = 64 << 20
MAX_LISTED = 5000  # from each folder


@dataclass(frozen=True, slots=True)
class Reach:
    """Its methods touch only the disk, so they can run in a thread."""

    store: FileStore
    person: int
    folders: dict[str, Folder]
    shared: dict[FileRef, Path]  # under the project @PERSON-PROJECT

    def path(self, ref: FileRef) -> Path:
        if ref.project in self.folders:
            path: Path | None = self.folders[ref.project].path(ref.name)
        elif ref.project.startswith("@"):
            path = self.shared.get(ref)
        else:
            return self.store.existing(self.person, ref)
        if path is None or not path.is_file():
            raise NotFound(f"There is no file {ref}.")
        return path

    def read(self, ref: FileRef) -> bytes:
        path = self.path(ref)
        if path.stat().st_size > MAX_READ:
            raise TooLarge(f"{ref} is over {MAX_READ >> 20} MB.")
        return path.read_bytes()

    def save(self, ref: FileRef, data: bytes) -> None:
        folder = self.folders.get(ref.project)
        if ref.project.startswith("@") or (folder and not folder.editable):
            raise Forbidden(f"The project {ref.project} is read-only.")
        if folder is None:
            return self.store.save(self.person, ref, data)
        path = folder.path(ref.name)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data)

    def files(self, project: str = "") -> Iterator[FileInfo]:
        if project not in self.folders and not project.startswith("@"):
            yield from self.store.list(self.person, project)
        for ref, path in self.shared.items():
            if project in ("", ref.project):
                with suppress(FileNotFoundError):
                    yield FileInfo.of(ref, path.stat())
        for name, folder in self.folders.items():
            if project == name or (not project and folder.root.is_dir()):
                yield from islice(folder.files(), MAX_LISTED)


class Library:
    def __init__(self, config: Config, db: Database, home: Path) -> None:
        self._config, self._db, self._home = config, db, home
        self.store = FileStore(home / "files")

    def folders(self, actor: Actor) -> dict[str, Folder]:
        return {
            name: Folder(name, Path(granted.path).expanduser(), granted.editable, self._home)
            for name, granted in self._config.settings.folders.items()
            if actor.role.at_least(Role(granted.role)) and not actor.in_group
        }

    def of(self, actor: Actor) -> Reach:
        household = actor.role.at_least(Role.USER) and not actor.in_group
        shared = {
            FileRef(f"@{person}-{ref.project}", ref.name): self.store.path(person, ref)
            for person, ref in (shares.everyone(self._db.read) if household else ())
            if person != actor.person
        }
        return Reach(self.store, actor.person, self.folders(actor), shared)
