import json
from contextlib import suppress

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nimbus.core.contract.fields import COMPACT_SCHEMA, TURN_SCHEMA
from nimbus.core.contract.parse import ContractError, parse_turn
from nimbus.core.turn import MemoryWrite, Scratchpad, ScratchpadUpdate, SessionOp, Spawn, Turn

ARRAYS = ("device", "mem_write", "mem_query", "session_ops", "spawn", "await")
KEYS = ("op", "task", "content", "importance", "permanent", "ttl", "attach", "provider", "active", "short")
any_text = st.text(st.characters(), max_size=8) | st.sampled_from(["spawn", "\ud83d", " ", "days"])
any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | any_text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=8,
)


def written(**fields):
    return json.dumps({"reply": "hi", "memory": "", "ask": ""} | fields)


def parsed(**fields):
    return parse_turn(written(**fields))


def test_three_strings_are_a_whole_turn_and_unknown_fields_are_ignored():
    assert parsed() == parsed(mood="good") == Turn("hi")


@pytest.mark.parametrize(
    "text", ["", " ", "hello", '{"reply":"hi","memory":"","ask":"', f"```{written()}```", "[" * 5000]
)
def test_what_is_not_json_is_a_json_error(text):
    with pytest.raises(ContractError, match=r"^JsonError"):
        parse_turn(text)


@pytest.mark.parametrize("text", ["[1]", "42", "null", '"hi"', f"[{written()}]"])
def test_json_that_is_no_object_is_named_as_such(text):
    with pytest.raises(ContractError, match=r"^NotObject"):
        parse_turn(text)


@pytest.mark.parametrize("name", ["reply", "memory", "ask"])
def test_a_missing_or_mistyped_string_is_named(name):
    rest = {key: "" for key in ("reply", "memory", "ask") if key != name}
    with pytest.raises(ContractError, match=f"^MissingField: {name}$"):
        parse_turn(json.dumps(rest))
    for value in (None, 1, ["a"], {}, True):
        with pytest.raises(ContractError, match=f"^WrongType: {name}$"):
            parsed(**{name: value})


def kept(place, text):
    """What is left of `text` when it is put at that place of a turn."""
    match place.split("."):
        case ["memory"]:
            return parsed(memory=text).memory
        case ["mem_query"]:
            return parsed(mem_query=[text]).mem_query[0]
        case ["session_ops", "attach"]:
            return parsed(session_ops=[{"op": "spawn", "attach": [text]}]).session_ops[0].attach[0]
        case ["scratchpad", "active"]:
            return parsed(scratchpad={"active": text}).scratchpad.active
        case ["scratchpad", tier]:
            return getattr(parsed(scratchpad={tier: [text]}).scratchpad, tier)[0]
        case [array, key]:
            return getattr(
                getattr(parsed(**{array: [{"op": "spawn", "task": "t", key: text}]}), array)[0], key
            )


CAPS = {
    "memory": 1200, "mem_write.content": 1200, "mem_query": 4095,
    "session_ops.id": 15, "session_ops.task": 4095, "session_ops.provider": 15, "session_ops.model": 39,
    "session_ops.skill": 23, "session_ops.name": 23, "session_ops.project": 24, "session_ops.attach": 73,
    "session_ops.message": 4095,
    "spawn.task": 4095, "spawn.provider": 15, "spawn.model": 39, "spawn.skill": 23, "spawn.name": 23,
    "spawn.category": 15, "spawn.note": 79,
    "scratchpad.active": 240, "scratchpad.short": 160, "scratchpad.mid": 160, "scratchpad.long": 160,
}  # fmt: skip


@pytest.mark.parametrize(("place", "limit"), CAPS.items())
def test_a_cap_counts_bytes_and_never_cuts_a_character(place, limit):
    assert kept(place, "a" * (limit + 1)) == "a" * limit
    for sign in "é語😀":
        fits = "a" * (limit - len(sign.encode()))
        assert kept(place, fits + sign + "z") == fits + sign
        assert kept(place, fits + "a" + sign) == fits + "a"


def test_reply_and_ask_have_no_cap():
    long = "語" * 50_000
    assert parsed(reply=long, ask=long) == Turn(long, ask=long)


def test_a_provider_that_grows_in_lower_case_still_fits():
    assert len(kept("spawn.provider", "İ" * 7).encode()) <= 15


def test_bad_items_do_not_use_up_the_six_places():
    items = [None, {}, 7] * 3 + [{"op": "spawn", "task": f"{n}", "content": f"{n}"} for n in range(9)]
    turn = parsed(mem_write=items, session_ops=items, spawn=items, mem_query=[0, " ", *"012345678"])
    assert [fact.content for fact in turn.mem_write] == list(turn.mem_query) == list("012345")
    assert [op.task for op in turn.session_ops] == [old.task for old in turn.spawn] == list("012345")


@pytest.mark.parametrize(
    ("given_", "expected"),
    [
        ({}, MemoryWrite("x", 0.5, False, "")),
        ({"importance": 1, "permanent": True, "ttl": "days"}, MemoryWrite("x", 1, True, "days")),
        ({"importance": -3}, MemoryWrite("x", 0)),
        ({"importance": 10**400}, MemoryWrite("x", 1)),
        ({"importance": float("nan")}, MemoryWrite("x")),
        ({"importance": True, "permanent": "yes", "ttl": "forever"}, MemoryWrite("x")),
    ],
)
def test_a_fact_is_clamped_and_defaulted(given_, expected):
    assert parsed(mem_write=[{"content": "x"} | given_]).mem_write == (expected,)


def test_a_number_too_long_for_python_does_not_cost_the_reply():
    assert parse_turn(written(device=["N"]).replace('"N"', "9" * 9000)).reply == "hi"


def test_retired_ops_are_still_read_and_unknown_ones_dropped():
    ops = [{"op": op} for op in ("tell", "poll", "list", "terminate", "dance", "SPAWN", 1, None)]
    assert [op.op for op in parsed(session_ops=ops).session_ops] == ["tell", "poll", "list", "terminate"]


def test_a_spawn_has_a_lower_case_provider_and_four_attachments():
    op = {"op": "spawn", "task": "t", "provider": "OpenAI", "model": 4, "attach": [1, *"abcde"]}
    assert parsed(session_ops=[op]).session_ops == (
        SessionOp("spawn", "", "t", "openai", attach=tuple("abcd")),
    )


def test_the_retired_arrays_are_read_but_not_advertised():
    turn = parsed(spawn=[{"task": "t", "note": ""}, {"task": ""}], **{"await": [" j1 ", "\t", 3, *"abcdefg"]})
    assert turn.spawn == (Spawn("t", category="research", note="On it."),)
    assert turn.awaited == ("j1", *"abcdefg")
    assert not {"spawn", "await"} & TURN_SCHEMA["properties"].keys()


def test_a_device_item_is_carried_as_compact_json():
    assert parsed(device=["led", {"type": "tts", "text": "é"}]).device == ('{"type":"tts","text":"é"}',)


@pytest.mark.parametrize("value", [None, "x", [], 3])
def test_a_scratchpad_that_is_no_object_changes_nothing(value):
    assert parsed(scratchpad=value).scratchpad is None


def test_a_list_replaces_its_tier_and_null_keeps_it():
    update = parsed(scratchpad={"active": None, "short": [" ", 1, *"abcdefghij"], "mid": [], "long": "x"})
    before = Scratchpad("now", ("s",), ("m",), ("l",))
    assert before.updated(update.scratchpad) == Scratchpad("now", tuple("abcdefgh"), (), ("l",))
    assert parsed(scratchpad={"active": ""}).scratchpad == ScratchpadUpdate(active="")


def test_half_a_surrogate_pair_becomes_a_replacement_character():
    assert parsed(reply="a\ud83d", memory="\ude00") == Turn("a\ufffd", "\ufffd")


@pytest.mark.parametrize("schema", [TURN_SCHEMA, COMPACT_SCHEMA])
def test_the_parser_keeps_all_that_a_schema_asks_for(schema):
    def sample(node):
        kind = node["type"] if isinstance(node["type"], str) else node["type"][0]
        if kind == "object":
            return {key: sample(child) for key, child in node["properties"].items()}
        if kind == "array":
            return [sample(node["items"])]
        return node.get("enum", [{"string": "x", "boolean": True}.get(kind, 1)])[0]

    jsonschema.validate(sample(schema), schema)
    turn = parse_turn(json.dumps(sample(schema)))
    assert all(getattr(turn, name) for name in schema["properties"])


@given(st.text() | any_json.map(json.dumps), st.integers(0, 40))
def test_no_input_raises_anything_but_a_parse_error(noise, place):
    for text in (noise, written()[:place] + noise + written()[place:]):
        with suppress(ContractError):
            assert isinstance(parse_turn(text), Turn)


@given(st.dictionaries(st.sampled_from([*ARRAYS, "scratchpad"]), any_json | st.lists(any_json, max_size=3)))
def test_no_bad_item_costs_the_reply(fields):
    turn = parsed(**fields)
    assert turn.reply == "hi"
    assert "\\ud83d" not in repr(turn).replace("\\\\", "")


@given(st.integers(0, len(written(mem_query=["a"])) - 1))
def test_json_that_was_cut_off_is_never_a_turn(cut):
    with pytest.raises(ContractError, match=r"^JsonError"):
        parse_turn(written(mem_query=["a"])[:cut])
