"""The files family."""

import asyncio
from collections import defaultdict

from nimbus.core.errors import Refused
from nimbus.core.inbound import FileRef
from nimbus.core.people import Role
from nimbus.core.text import size
from nimbus.core.transcript import Json
from nimbus.store import people, shares
from nimbus.store.db import Database
from nimbus.store.files import component
from nimbus.tools import documents, file_hints, passages
from nimbus.tools.file_search import FileSearch
from nimbus.tools.library import Library, Reach
from nimbus.tools.reading import in_parts, noted
from nimbus.tools.results import MARKER_BYTES, paged
from nimbus.tools.tool import Caller, Output, tool

LISTED = 2000
STRUCK = "[secret]"


def opened(reach: Reach, ref: FileRef) -> Output:
    document = documents.of_bytes(str(ref), reach.read(ref))
    return Output(noted(document.text, document.notices), document.images)


class FileTools:
    def __init__(self, library: Library, db: Database) -> None:
        self._library, self._db = library, db
        self._searching: dict[int, asyncio.Lock] = defaultdict(asyncio.Lock)

    @tool("artifact.save", essential=True)
    async def save(self, caller: Caller, project: str, name: str, text: str) -> str:
        """Save a text file, replacing any of that name."""
        reach, ref = self._library.of(caller.actor), FileRef(project, name)
        await asyncio.to_thread(self._save, reach, ref, text)
        return f"Saved {ref} ({size(text)} bytes)."

    @tool("files.read", read_only=True, outside=True, essential=True)
    async def read(self, caller: Caller, project: str, name: str, offset: int = 0) -> Output:
        """Read a text file, PDF or image."""
        ref = FileRef(project, name)
        await asyncio.to_thread(file_hints.check_exists, self._library.of(caller.actor), ref)
        file = await self._library.open(caller.actor, ref)
        notices = file.notices
        if size(file.text) > caller.result_bytes - MARKER_BYTES:
            notices += (in_parts(str(ref)),)
        return Output(paged(file.text, offset, caller.result_bytes), file.images, notices=notices)

    @tool("files.edit")
    async def edit(self, caller: Caller, project: str, name: str, old: str, new: str) -> str:
        """Replace one exact passage of a file. An empty `old` appends."""
        return await asyncio.to_thread(
            self._edit, self._library.of(caller.actor), FileRef(project, name), old, new
        )

    @tool("files.list", read_only=True, essential=True)
    async def list(self, caller: Caller, project: str = "") -> Output:
        """List files, as project/name."""
        return await asyncio.to_thread(_listed, self._library.of(caller.actor), project)

    @tool("files.search", read_only=True, outside=True)
    async def search(self, caller: Caller, query: str) -> Output:
        """Find passages in the files by a few words."""
        async with self._searching[caller.actor.speaker]:  # so that one person takes one thread
            return await FileSearch(self._library, caller.actor, query).run(caller.result_bytes)

    @tool(
        "files.share",
        role=Role.USER,
        attended=True,
        private=True,
        available="others",
        approval="after_outside",
    )
    async def share(self, caller: Caller, project: str, name: str) -> str:
        """Let the rest of the household read a file."""
        person, ref = caller.actor.person, FileRef(component(project), component(name))
        self._library.store.existing(person, ref)
        await self._db.write(lambda tx: shares.add(tx, person, ref))
        return f"Shared {ref}. The others can read it in the project @{person}-{ref.project}."

    def others(self, caller: Caller) -> bool:
        return people.is_household(self._db.read)

    def after_outside(self, caller: Caller, arguments: Json) -> str:
        return "Outside text has entered this turn, and this shows a file to other people." * caller.outside

    def _save(self, reach: Reach, ref: FileRef, text: str) -> None:
        file_hints.check_new_name(reach, ref)
        with reach.changing():
            if STRUCK in text and reach.has(ref):
                before = reach.read(ref).decode(errors="replace")
                if self._library.hide(before) != before:
                    raise Refused(f"Not saved: {STRUCK} would replace a real key in {ref}. Use files.edit.")
            reach.save(ref, text.encode())

    def _edit(self, reach: Reach, ref: FileRef, old: str, new: str) -> str:
        if old or reach.has(ref):
            file_hints.check_exists(reach, ref)
            done = f"Edited {ref}." if old else f"Added to {ref}."
        else:
            file_hints.check_new_name(reach, ref)
            done = f"Made the new file {ref}. {file_hints.nearest(reach, ref)}".strip()
        with reach.changing():
            before = reach.read(ref) if reach.has(ref) else b""
            reach.save(ref, passages.replace(before, old, new, self._library.hide))
        return done


def _listed(reach: Reach, project: str) -> Output:
    listing = reach.listing(project)
    notices = tuple(listing.notices)
    if len(listing.files) > LISTED:
        notices += (f"Only the first {LISTED:,} of {len(listing.files):,} files were listed.",)
    lines = [f"{file.ref} ({file.size} B, {file.modified:%Y-%m-%d})" for file in listing.files[:LISTED]]
    if len(listing.files) > LISTED:
        lines.insert(0, "(To see the others, list one project or project/subfolder.)")
    if not lines and (projects := reach.projects()) and project:
        lines = [f"There are no files in {project[:80]}. The projects are: {', '.join(projects[:30])}."]
    return Output(noted("\n".join(lines) or "There are no files.", notices), notices=notices)
