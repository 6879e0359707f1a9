from pathlib import Path

import click

from nimbus.cli.client import Client, connect
from nimbus.cli.output import json_option, note, print_json, say, table, when
from nimbus.core.errors import NotFound, Refused
from nimbus.core.memories import HOURS, NOTHING_TO_IMPORT, holds_memories, not_imported
from nimbus.core.transcript import Json

limit_option = click.option("--limit", default=20, show_default=True)


@click.group()
def memory() -> None:
    """See and change long-term memory."""


@memory.command("list")
@limit_option
@click.option("--before", type=int, help="Start below this id.")
@json_option
def list_(limit: int, before: int | None, as_json: bool) -> None:
    """List memories, newest first."""
    _show({"limit": limit, "before": before}, as_json)


@memory.command()
@click.argument("words", nargs=-1, required=True)
@limit_option
@json_option
def search(words: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Find memories by words and meaning."""
    _show({"q": " ".join(words), "limit": limit}, as_json)


@memory.command()
@click.argument("words", nargs=-1, required=True)
@click.option("--ttl", type=click.Choice(list(HOURS)), default="permanent", show_default=True)
def add(words: tuple[str, ...], ttl: str) -> None:
    """Store a fact."""
    with connect() as client:
        ids = client.post("/api/memories", {"memories": [{"content": " ".join(words), "ttl": ttl}]})["ids"]
    say(f"Stored as {ids[0]}." if ids else "That is known already.")


@memory.command()
@click.argument("id", type=int)
@click.argument("words", nargs=-1)
@click.option("--importance", type=click.FloatRange(0, 1))
@click.option("--ttl", type=click.Choice(list(HOURS)))
def edit(id: int, words: tuple[str, ...], importance: float | None, ttl: str | None) -> None:
    """Change a memory's text, importance or lifetime."""
    _change(id, {"content": " ".join(words) or None, "importance": importance, "ttl": ttl})


@memory.command()
@click.argument("id", type=int)
def pin(id: int) -> None:
    """Show a memory to the model in every turn."""
    _change(id, {"pinned": True})


@memory.command()
@click.argument("id", type=int)
def unpin(id: int) -> None:
    """Show it only when it is recalled, and let its lifetime apply again."""
    _change(id, {"pinned": False})


@memory.command()
@click.argument("ids", type=int, nargs=-1, required=True)
def delete(ids: tuple[int, ...]) -> None:
    """Delete memories."""
    with connect() as client:
        for id in ids:
            client.send("DELETE", f"/api/memories/{id}")
            say(f"Deleted {id}.")


@memory.command()
@click.option("--format", type=click.Choice(["json", "markdown"]), default="json", show_default=True)
def export(format: str) -> None:
    """Print all memories. JSON keeps every field."""
    with connect() as client:
        # As bytes, so that the file is UTF-8 whatever the terminal's encoding.
        click.echo(client.read("GET", "/api/memories/export", format=format), nl=False)


@memory.command("import")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--again", is_flag=True, help="Also bring back what you deleted or edited after an earlier import."
)
def import_(paths: tuple[Path, ...], again: bool) -> None:
    """Read Markdown notes, or an export of Nimbus, ChatGPT or Claude: files, folders or zips."""
    files = [file for path in paths for file in _files_in(path)]
    with connect() as client:
        succeeded = [_import_file(client, file, again) for file in files]
    raise SystemExit(not all(succeeded))


def _import_file(client: Client, file: Path, again: bool) -> bool:
    try:
        result = client.post("/api/memories/import", file.read_bytes(), name=file.name, again=again)
    except OSError as why:
        note(f"nimbus: {file} cannot be read: {why.strerror}.")
        return False
    except Refused as why:
        note(f"nimbus: {why}")
        return False
    say(f"{file.name}: {result['added']} added, {result['known']} known already.")
    for notice in result["notices"]:
        note(notice)
    if result["withheld"]:
        note("To bring those back, add --again.")
    return True


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    root = path.resolve()
    files = {
        file.relative_to(root.parent).as_posix(): file for file in sorted(root.rglob("*")) if file.is_file()
    }
    wanted = [file for name, file in files.items() if holds_memories(name)]
    if not wanted:
        raise NotFound(f"{path} {NOTHING_TO_IMPORT}")
    for notice in not_imported(files):
        note(notice)
    return wanted


def _show(query: Json, as_json: bool) -> None:
    with connect() as client:
        found = client.get("/api/memories", **query)
        zone = client.zone
    if as_json:
        return print_json(found)
    rows = (
        (
            m["id"],
            when(m["created"], zone)[:10],
            "pinned" if m["pinned"] else "expired" if m["expired"] else m["ttl"],
            m["content"],
        )
        for m in found["memories"]
    )
    table(("id", "since", "lifetime", "content"), rows, "There are none.")


def _change(id: int, changes: Json) -> None:
    with connect() as client:
        changed = client.send("PATCH", f"/api/memories/{id}", changes)
    label = f"{id} (pinned)" if changed["pinned"] else str(id)
    say(f"{label}: {changed['content']}")
