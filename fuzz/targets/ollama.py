"""Ollama's lines give a round or a `Failure`, the same wherever they are split."""

import json
from dataclasses import asdict, replace

from inputs import damage, pieces
from wire.talk import request

from targets.streams import outcome, storable

ASKED = request("custom")
ASKED = replace(ASKED, host=replace(ASKED.host, server="ollama"))
CALL = {"id": "a", "function": {"name": "files_read", "arguments": {"name": "é.md"}}}
LINES = json.dumps(
    [
        {"message": {"content": "", "thinking": "Hmm."}},
        {"message": {"content": "Looking.", "tool_calls": [CALL, CALL]}},
        {"message": {"content": ""}, "done": True, "done_reason": "stop", "eval_count": 3, "error": None},
    ]
)


def check(data):
    if len(data) < 2:
        return
    answer = "".join(json.dumps(line) + "\n" for line in damage(json.loads(LINES), data[2:20])).encode()
    place = len(answer) * data[0] // 255
    answer = answer[:place] + data[20:] + answer[place:]
    round_, shown = outcome(ASKED, [answer], headers={})
    assert outcome(ASKED, pieces(answer, data[1:2]), headers={}) == (round_, shown)
    if shown is not None:
        storable([asdict(round_), [piece.text for piece in shown]])
