"""Reads the files that people bring into drafts. A file is read whole or refused whole."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time, tzinfo
from pathlib import PurePosixPath

from pydantic import TypeAdapter, ValidationError

from nimbus.core.errors import Refused, TooLarge
from nimbus.core.memories import MAX_BYTES, MAX_IMPORT_BYTES, Draft, holds_memories
from nimbus.core.text import whole_json
from nimbus.memory.chatgpt import Conversation
from nimbus.memory.exports import Export
from nimbus.memory.markdown_notes import day_in, notes
from nimbus.memory.words import pieces

_JSON = re.compile(r'\s*(\{\s*"|\[\s*[{\]])')
_NOISE = re.compile(r"\x1b\[[\d;]*m|\0")  # a terminal's colours, and padding


def read(name: str, data: bytes, zone: tzinfo) -> list[Draft]:
    files = _unzipped(name, data) if data.startswith(b"PK\x03\x04") else [(name, data)]
    return [
        replace(draft, content=piece.strip())
        for file in files
        for draft in _drafts(*file, zone)
        for piece in pieces(_NOISE.sub("", draft.content), MAX_BYTES)
    ]


def _unzipped(name: str, data: bytes) -> list[tuple[str, bytes]]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [m for m in archive.infolist() if holds_memories(m.filename)]
            if sum(member.file_size for member in members) > MAX_IMPORT_BYTES:
                raise TooLarge(f"{name} unpacks to more than {MAX_IMPORT_BYTES >> 20} MB of text.")
            files = [(PurePosixPath(member.filename).name, archive.read(member)) for member in members]
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise Refused(f"{name} is a damaged or encrypted zip file.") from error
    if not files:
        raise Refused(f"{name} holds no conversations.json, MEMORY.md or memory/*.md.")
    return files


def _drafts(name: str, data: bytes, zone: tzinfo) -> Iterator[Draft]:
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Refused(
            f"{name} is not UTF-8 text (line {line}). Save it as UTF-8 and import it again."
        ) from None
    if not name.lower().endswith(".md") and (
        "\0" in text or name.lower().endswith((".html", ".pdf", ".rtf"))
    ):
        raise Refused(f"{name} is not Markdown, a JSON export or a zip of them.")
    text = _NOISE.sub("", text)
    is_json = name.lower().endswith(".json") or _JSON.match(text)
    return _from_json(name, text) if is_json else _from_markdown(name, text, zone)


def _from_markdown(name: str, text: str, zone: tzinfo) -> Iterator[Draft]:
    for note in notes(text, day_in(name)):
        yield Draft(
            note.text,
            source=name,
            passage=None if note.listed else f"{name} {note.section}",
            created=datetime.combine(note.day, time(12), zone).timestamp() if note.day else None,
        )


def _from_json(name: str, text: str) -> Iterator[Draft]:
    if not text.strip():
        raise Refused(f"{name} is empty. Export it again.")
    try:
        value = whole_json(json.loads(text))
        if isinstance(value, dict) and "mapping" not in value:
            yield from (row.draft(name) for row in Export.model_validate(value).memories)
            return
        listed = [value] if isinstance(value, dict) else value
        for n, conversation in enumerate(TypeAdapter(list[Conversation]).validate_python(listed)):
            yield from conversation.drafts(f"{name} {n}")
    except json.JSONDecodeError as error:
        raise Refused(f"{name} is not valid JSON: {error.msg} (line {error.lineno}).") from None
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"])) or "the file"
        raise Refused(f"{name} is not a Nimbus or ChatGPT export: {where}: {fault['msg']}.") from None
    except RecursionError:
        raise Refused(f"{name} is nested too deeply.") from None
