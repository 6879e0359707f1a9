"""Any text gives a turn or a parse error, and no damage to the optional fields costs the reply."""

import json
from contextlib import suppress
from dataclasses import asdict

from inputs import damage, spelled

from nimbus.core import caps
from nimbus.core.contract.parse import ContractError, parse_turn
from nimbus.core.contract.unwrap import is_prose, reply_in, unwrap
from nimbus.core.device import validate
from nimbus.core.errors import Refused

REQUIRED = {"reply": "hi", "memory": "", "ask": ""}
OPTIONAL = json.dumps(
    {
        "device": [
            {"type": "led", "mode": "pulse", "r": 1},
            {"type": "config", "name": "n", "theme": "dark"},
        ],
        "mem_write": [{"content": "c", "importance": 1, "permanent": True, "ttl": "days"}],
        "mem_query": ["q"],
        "session_ops": [{"op": "spawn", "task": "t", "provider": "P", "name": "n", "attach": ["a/b"]}],
        "scratchpad": {"active": "a", "short": ["s"], "mid": [], "long": None},
        "spawn": [{"task": "t", "note": "n"}],
        "await": ["j1"],
    }
)
WORDS = [json.dumps(REQUIRED)[:-1], '{"reply":', ',"device":[', ',"mem_write":[{"content":', '"calls":', "<think>",
         "</think>", "```json\n", "\\ud83d", "\\ude00", "😀", "1e999", "NaN", "[" * 300, "]" * 300, "}]}", '""',
]  # fmt: skip


def check(data):
    text = spelled(data, WORDS)
    found = unwrap(text)
    assert found in text
    (reply_in(found) or "").encode()
    with suppress(ContractError):
        usable(parse_turn(found))
        assert not is_prose(text)
    turn = parse_turn(json.dumps(damage(json.loads(OPTIONAL), data[:24]) | REQUIRED))
    assert turn.reply == "hi"
    usable(turn)


def usable(turn):
    json.dumps(asdict(turn), ensure_ascii=False, allow_nan=False).encode()
    assert all(
        len(fact.content.encode()) <= caps.MEMORY and 0 <= fact.importance <= 1 for fact in turn.mem_write
    )
    for item in turn.device:
        with suppress(Refused):
            validate(item)
