"""One archive of a home, which is consistent even while Nimbus runs."""

import os
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, MutableMapping
from contextlib import closing
from pathlib import Path
from typing import Any

from nimbus.core.errors import Conflict, NotFound, Refused, TooLarge
from nimbus.store.db import Reader
from nimbus.store.faults import storage_error
from nimbus.store.home import Home
from nimbus.store.migrate import VERSION

DATABASE, CONFIG = "nimbus.db", "config.toml"
FOLDERS = ("files", "skills", "skill-drafts")
SECRET_ENTRIES = ("token", "mcp")
SECRET_KEYS = ("api_key", "token", "search_key", "client_secret", "headers", "env")
MAX_MEMBERS = 1_000_000


def integrity(db: Reader) -> str:
    """What is wrong with the database, or nothing."""
    try:
        found = str(db.value("PRAGMA quick_check(1)"))
    except sqlite3.Error as why:
        return str(why)
    return "" if found == "ok" else found


def back_up(home: Home, target: Path, *, secrets: bool) -> None:
    if not home.database.exists():
        raise NotFound(f"{home.path} has no database yet.")
    if target.exists():
        raise Conflict(f"{target} exists already.")
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".nimbus-") as scratch:
        copy, draft = Path(scratch, DATABASE), Path(scratch, "archive")
        try:
            with closing(sqlite3.connect(home.database)) as live:
                live.execute("VACUUM INTO ?", (str(copy),))  # one snapshot, without deleted rows' leftovers
        except sqlite3.Error as why:
            raise storage_error(why, home.database) from None
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            archive.write(copy, DATABASE)
            if home.config.exists():
                text = home.config.read_text("utf-8-sig")
                archive.writestr(CONFIG, text if secrets else _without_secrets(text))
            for path in _files(home.path, (*FOLDERS, *SECRET_ENTRIES * secrets)):
                archive.write(path, path.relative_to(home.path).as_posix())
        draft.chmod(0o600)
        draft.replace(target)


def restore(home: Home, source: Path) -> Path | None:
    """The caller holds the lock. What is replaced is moved aside, to the folder that this returns."""
    with tempfile.TemporaryDirectory(dir=home.path, prefix=".restore-") as scratch:
        unpacked = Path(scratch)
        _unpack(source, unpacked)
        _check(unpacked / DATABASE, source)
        incoming = [path.name for path in unpacked.iterdir()]
        outgoing = {*incoming, f"{DATABASE}-wal", f"{DATABASE}-shm", *(FOLDERS if len(incoming) > 1 else ())}
        aside = None
        if present := [name for name in outgoing if os.path.lexists(home.path / name)]:
            (home.path / "backups").mkdir(exist_ok=True)
            aside = Path(tempfile.mkdtemp(dir=home.path / "backups", prefix="before-restore-"))
            for name in present:
                (home.path / name).rename(aside / name)
        for name in incoming:
            (unpacked / name).rename(home.path / name)
    return aside


def _unpack(source: Path, folder: Path) -> None:
    with source.open("rb") as file:
        if file.read(15) == b"SQLite format 3":  # the copy that is made before a migration
            shutil.copyfile(source, folder / DATABASE)
            return
    try:
        with zipfile.ZipFile(source) as archive:
            known = (DATABASE, CONFIG, *FOLDERS, *SECRET_ENTRIES)
            members = [m for m in archive.infolist() if m.filename.partition("/")[0] in known]
            if (
                len(members) > MAX_MEMBERS
                or sum(m.file_size for m in members) > shutil.disk_usage(folder).free
            ):
                raise TooLarge(f"{source} unpacks to more than the disk has room for.")
            for member in members:
                path = Path(archive.extract(member, folder))
                path.chmod(0o700 if member.is_dir() or member.external_attr >> 16 & 0o100 else 0o600)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        raise Refused(f"{source} is not a Nimbus backup, or is damaged.") from None


def _check(database: Path, source: Path) -> None:
    with closing(sqlite3.connect(database)) as connection:
        reader = Reader(connection)
        if (damage := integrity(reader)) or not (version := reader.value("PRAGMA user_version")):
            raise Refused(f"{source} holds no sound Nimbus database. {damage}".strip())
    if version > VERSION:
        raise Refused(f"{source} is from a newer release. Upgrade Nimbus first.")


def _files(root: Path, names: tuple[str, ...]) -> Iterator[Path]:
    for name in names:
        yield from [root / name] if (root / name).is_file() else ()
        for parent, _, files in os.walk(root / name):
            yield from (
                path
                for file in files
                if (path := Path(parent, file)).is_file() and not file.endswith(".part")
            )


def _without_secrets(text: str) -> str:
    """Comments go too, since an old key is often kept in one."""
    import tomlkit

    def strip(table: MutableMapping[str, Any]) -> dict[str, Any]:
        kept = {
            key: strip(value) if isinstance(value, dict) else value
            for key, value in table.items()
            if key not in SECRET_KEYS
        }
        if kept.get("search") in ("tavily", "brave"):  # invalid without its key
            del kept["search"]
        return kept

    try:
        return tomlkit.dumps(strip(tomlkit.parse(text).unwrap()))
    except ValueError:
        raise Refused(
            "config.toml is not valid TOML, so its secrets cannot be left out. Mend it first."
        ) from None
