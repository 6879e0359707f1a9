"""The file store."""

import asyncio
from typing import Annotated

from pydantic import Field
from starlette.responses import Response

from nimbus.core.errors import Refused
from nimbus.core.inbound import FileRef
from nimbus.core.people import Role
from nimbus.core.transcript import Json
from nimbus.store import shares
from nimbus.store.files import component
from nimbus.tools.vision import image_type
from nimbus.web import answers
from nimbus.web.routes import Body, Call, Limit, Short, route

Name = Annotated[str, Field(min_length=1, max_length=1000)]


class Sharing(Body):
    shared: bool


@route("POST", "/api/uploads", upload=True)
async def upload(call: Call, name: Name, project: Short = "uploads") -> FileRef:
    """Keep the body as a file, under that name or the nearest free one."""
    if not (data := await call.read(call.upload_limit)):
        raise Refused(f"{name[:80]} is empty.")
    return await asyncio.to_thread(call.parts.library.store.add, call.person, component(project), name, data)


@route("GET", "/api/files")
async def listed(call: Call, project: Short = "", limit: Limit = 1000, before: str = "") -> Json:
    """The files within this person's reach, by project and name. `before` is the project/name to go on after."""
    reach = call.parts.library.of(call.actor)
    shared = {ref for person, ref in shares.everyone(call.db.read) if person == call.person}
    found = await asyncio.to_thread(
        lambda: sorted(reach.listing(project).files, key=lambda file: str(file.ref))
    )
    rows = [
        {
            "project": f.ref.project,
            "name": f.ref.name,
            "size": f.size,
            "at": f.modified.timestamp(),
            "shared": f.ref in shared,
            "own": f.ref.project not in reach.folders and not f.ref.project.startswith("@"),
        }
        for f in found
        if str(f.ref) > before
    ]
    return {"files": rows[:limit]}


@route("GET", "/api/files/{project}/{name:path}")
async def read(call: Call, project: Short, name: Name) -> Response:
    """A file's bytes. Only a picture is shown in place; anything else is a download."""
    data = await asyncio.to_thread(call.parts.library.of(call.actor).read, FileRef(project, name))
    picture = image_type(data)
    return answers.download(
        data, name.rpartition("/")[2], picture or "application/octet-stream", inline=bool(picture)
    )


@route("PUT", "/api/files/{project}/{name:path}", upload=True)
async def write(call: Call, project: Short, name: Name) -> None:
    """Replace a file, or make it."""
    data = await call.read(call.upload_limit)
    await asyncio.to_thread(call.parts.library.of(call.actor).save, FileRef(project, name), data)


@route("PATCH", "/api/files/{project}/{name:path}", Role.USER)
async def share(call: Call, project: Short, name: Name, body: Sharing) -> None:
    """Let the household read one of this person's files, or stop that."""
    call.parts.library.store.existing(call.person, ref := FileRef(component(project), component(name)))
    await call.db.write(lambda tx: (shares.add if body.shared else shares.drop)(tx, call.person, ref))


@route("DELETE", "/api/files/{project}/{name:path}")
async def delete(call: Call, project: Short, name: Name) -> None:
    """Delete one of this person's own files."""
    call.parts.library.store.delete(call.person, ref := FileRef(component(project), component(name)))
    await call.db.write(lambda tx: shares.drop(tx, call.person, ref))
