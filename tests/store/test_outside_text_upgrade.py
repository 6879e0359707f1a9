"""What format 3 stored is guarded after the upgrade, and no "always" disappears unseen."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from nimbus.store import allowances, marks
from nimbus.store.db import Database

FIXTURE = Path(__file__).parents[1] / "fixtures/format-3/nimbus.db"
ALWAYS = "INSERT INTO allowed_tools VALUES (1, 'reply.telegram'), (1, 'shell.run');"
OUTSIDE_TEXT = {
    "forwarded": "UPDATE turns SET inbound = json_set(inbound, '$.outside', json('true')) WHERE id = 'm00000001';",
    "attached": """UPDATE turns SET inbound = json_insert(inbound, '$.attachments[0]', json('{}'))
                   WHERE id = 'm00000001';""",
    "fetched": """INSERT INTO steps VALUES ('m00000001', 99, 1, 0, 'Returned', '{"result": {"outside": true}}');""",
}


def old_database(folder, changes):
    path = shutil.copy(FIXTURE, folder)
    with closing(sqlite3.connect(path)) as old:
        old.executescript(changes)
    return Path(path)


def marked_after(folder, changes):
    subjects = [marks.chat("main"), marks.chat("parked"), marks.memory(1), marks.routine(1)]
    with closing(Database(old_database(folder, changes))) as db:
        return [subject for subject in subjects if marks.of(db.read, 1, [subject])]


def test_only_the_chat_that_heard_from_a_sub_agent_is_marked(tmp_path):
    assert marked_after(tmp_path, "") == [marks.chat("main")]


@pytest.mark.parametrize("way", OUTSIDE_TEXT)
def test_a_memory_written_after_outside_text_is_marked(tmp_path, way):
    assert marks.memory(1) in marked_after(tmp_path, OUTSIDE_TEXT[way])


def test_a_chat_that_was_started_afresh_is_not_marked(tmp_path):
    assert marked_after(tmp_path, "UPDATE chats SET window_after = 8;") == []


def test_a_folded_chat_is_marked(tmp_path):
    assert marked_after(tmp_path, "UPDATE chats SET window_after = 8, summary = 'Tides';") == [
        marks.chat("main")
    ]


def test_a_wake_up_of_such_a_chat_is_marked(tmp_path):
    assert marks.routine(1) in marked_after(tmp_path, "UPDATE routines SET kind = 'wakeup', chat = 'main';")


def test_an_always_for_telegram_still_holds(tmp_path):
    with closing(Database(old_database(tmp_path, ALWAYS))) as db:
        assert allowances.cover(db.read, 1, "reply.telegram", "telegram", 0)


def test_an_always_that_covered_every_command_is_listed_as_withdrawn(rig):
    nimbus = rig.configure("custom")
    old_database(nimbus.home, ALWAYS)
    rows = nimbus.start().get("/api/allowances").json()["allowances"]
    assert [(row["tool"], row["in_force"], row["withdrawn"]) for row in rows] == [
        ("reply.telegram", True, False),
        ("shell.run", False, True),
    ]
