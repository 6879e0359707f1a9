from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from nimbus.core.errors import NotFound, Refused
from nimbus.core.inbound import FileRef
from nimbus.store.files import FileStore

PLAN = FileRef("trip", "plan.md")


@pytest.fixture
def store(tmp_path):
    return FileStore(tmp_path / "files")


def test_a_file_belongs_to_one_person(store):
    store.save(1, PLAN, b"ferry")
    assert store.read(1, PLAN) == b"ferry"
    assert [(file.ref, file.size) for file in store.list(1)] == [(PLAN, 5)]
    assert store.list(2) == store.list(1, "other") == []
    with pytest.raises(NotFound):
        store.read(2, PLAN)


@pytest.mark.parametrize(
    "bad", ["", ".", "..", "../..", "a/b", "a\\b", "C:", "a\0", "a\nb", "@2", "NUL.txt", "x" * 300, "\ud83d"]
)
def test_only_one_path_component_is_a_name(store, bad):
    for ref in (FileRef(bad, "n.md"), FileRef("p", bad)):
        with pytest.raises(Refused):
            store.save(1, ref, b"x")
    assert not store.root.exists()


def test_an_accent_typed_either_way_names_the_same_file(store):
    store.save(1, FileRef("p", "cafe\u0301.md"), b"x")
    assert store.read(1, FileRef("p", "caf\u00e9.md")) == b"x"


@settings(derandomize=True, max_examples=60, deadline=None)
@given(wanted=st.text(max_size=300))
@example(wanted="con.txt")
@example(wanted="é" * 300 + ".pdf")
def test_any_outside_name_can_be_made_safe(tmp_path_factory, wanted):
    store = FileStore(tmp_path_factory.getbasetemp() / "names")
    ref = store.free_name(1, "in", wanted)
    assert store.path(1, ref).parent == store.root / "1" / "in"


def test_files_that_arrive_together_under_one_name_are_all_kept(store):
    with ThreadPoolExecutor(8) as pool:
        refs = list(pool.map(lambda n: store.add(1, "in", "C:\\pics\\a.jpg", bytes([n])), range(8)))
    assert [store.read(1, ref) for ref in refs] == [bytes([n]) for n in range(8)]
    assert {"a.jpg", "a-2.jpg"} < {ref.name for ref in refs}


def test_a_failed_write_keeps_the_old_content(store, monkeypatch):
    def full(_):
        raise OSError("No space left on device")

    store.save(1, PLAN, b"old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError):
        store.save(1, PLAN, b"new")
    assert [path.read_bytes() for path in store.path(1, PLAN).parent.iterdir()] == [b"old"]
