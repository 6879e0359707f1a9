import json

import pytest

from nimbus.core.contract.parse import parse_turn, read_turn


def written(**fields):
    return json.dumps({"reply": "ok", "memory": "", "ask": "", **fields})


def test_names_that_the_contract_would_cut_are_kept():
    order = {
        "op": "spawn",
        "task": "Compare them. " * 400,
        "provider": "my-own-little-server",
        "model": "meta-llama/llama-4-maverick-17b-128e-instruct",
        "skill": "compare-quotes-from-builders",
        "name": "kitchen-renovation-quotes",
        "project": "quarterly-tax-documents-2026",
        "attach": [f"vault/{'folder/' * 12}{n}.md" for n in range(6)],
    }
    turn = read_turn(written(session_ops=[order]))
    (kept,) = turn.session_ops
    assert {name: getattr(kept, name) for name in order} == order | {"attach": tuple(order["attach"])}
    assert turn.losses == ()
    assert parse_turn(written(session_ops=[order])).session_ops[0].project == "quarterly-tax-documents-"


@pytest.mark.parametrize(
    ("fields", "told"),
    [
        ({"memory": "x" * 1300}, "running memory"),
        ({"mem_write": [{"content": "é" * 601}]}, "first 1,200 bytes"),
        ({"mem_write": [{"content": f"Fact {n}"} for n in range(101)]}, "100 of 101 facts"),
        ({"mem_query": list("abcdefg")}, "6 of 7 memory searches"),
        ({"scratchpad": {"active": "x" * 241}}, "current work"),
        ({"scratchpad": {"long": ["x" * 161]}}, "first 160 bytes"),
        ({"session_ops": [{"op": "spawn", "task": "x", "project": "p" * 300}]}, "project name"),
    ],
)
def test_whatever_is_still_cut_is_named(fields, told):
    (loss,) = read_turn(written(**fields)).losses
    assert told in loss
