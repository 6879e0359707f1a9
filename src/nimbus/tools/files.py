"""The files family."""

import asyncio
from contextlib import suppress

from nimbus.core.errors import Refused
from nimbus.core.inbound import FileRef
from nimbus.core.people import Role
from nimbus.core.transcript import Json
from nimbus.store import people, shares
from nimbus.store.db import Database
from nimbus.store.files import component
from nimbus.tools import passages
from nimbus.tools.documents import text_of
from nimbus.tools.library import Library, Reach
from nimbus.tools.results import paged
from nimbus.tools.tool import Caller, Output, tool
from nimbus.tools.vision import for_vision, image_type

MATCHES = 20
SEARCHED_BYTES = 5 << 20  # a larger file is matched by its name alone


def opened(reach: Reach, ref: FileRef) -> Output:
    """A file's text, or its picture. It blocks."""
    data = reach.read(ref)
    if image_type(data):
        return Output(f"The image {ref}.", (for_vision(ref.name, data),))
    return Output(text_of(data))


class FileTools:
    def __init__(self, library: Library, db: Database) -> None:
        self._library, self._db = library, db
        self._editing = asyncio.Lock()

    @tool("artifact.save", essential=True)
    async def save(self, caller: Caller, project: str, name: str, text: str) -> str:
        """Save a text file, replacing any of that name."""
        ref, data = FileRef(project, name), text.encode()
        await asyncio.to_thread(self._library.of(caller.actor).save, ref, data)
        return f"Saved {ref} ({len(data)} bytes)."

    @tool("files.read", read_only=True, outside=True, essential=True)
    async def read(self, caller: Caller, project: str, name: str, offset: int = 0) -> Output:
        """Read a text file, PDF or image."""
        file = await asyncio.to_thread(opened, self._library.of(caller.actor), FileRef(project, name))
        return Output(paged(file.text, offset, caller.result_bytes), file.images)

    @tool("files.edit")
    async def edit(self, caller: Caller, project: str, name: str, old: str, new: str) -> str:
        """Replace one exact passage of a file. An empty `old` appends."""
        reach, ref = self._library.of(caller.actor), FileRef(project, name)
        async with self._editing:
            await asyncio.to_thread(lambda: reach.save(ref, passages.replace(reach.read(ref), old, new)))
        return f"Edited {ref}."

    @tool("files.list", read_only=True, essential=True)
    async def list(self, caller: Caller, project: str = "") -> str:
        """List files, as project/name."""
        files = self._library.of(caller.actor).files(project)
        lines = (f"{file.ref} ({file.size} B, {file.modified:%Y-%m-%d})" for file in files)
        return await asyncio.to_thread("\n".join, lines) or "There are no files."

    @tool("files.search", read_only=True, outside=True)
    async def search(self, caller: Caller, query: str) -> str:
        """Find the files that hold all of these words."""
        return await asyncio.to_thread(_search, self._library.of(caller.actor), query)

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


def _search(reach: Reach, query: str) -> str:
    found: list[str] = []
    for file in reach.files():
        text = ""
        with suppress(Refused, OSError):
            text = text_of(reach.read(file.ref)) if file.size <= SEARCHED_BYTES else ""
        if (lines := passages.find(query, str(file.ref), text)) is not None:
            found.append("\n  ".join([str(file.ref), *lines]))
        if len(found) == MATCHES:
            return "\n".join([*found, "(There may be more. Add a word.)"])
    return "\n".join(found) or "No file has those words."
