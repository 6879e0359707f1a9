import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nimbus.core.contract.partial import ReplyStream


def shown(pieces):
    stream = ReplyStream()
    return "".join(map(stream.feed, pieces)), stream.is_prose


@pytest.mark.parametrize(
    ("text", "reply", "prose"),
    [
        (r'{"reply": "a\n\"b\" \\ \u00e9 \ud83d\ude00", "memory": "m"}', 'a\n"b" \\ é 😀', False),
        (r'{"memory": "say, \"reply\": \"no\"", "reply": "yes"}', "yes", False),
        (r'{"reply": "a\ud83d b\ude00\ud83d"}', "a\ufffd b\ufffd\ufffd", False),
        (r'{"reply": "good \q and then a bad escape"}', "good ", False),
        ('```json\n{"reply": "fenced"}\n```', "fenced", False),
        ('<think>{"reply": "no"}</think> {"reply": "yes"}', "yes", False),
        ("{" + " " * 200 + '"reply"\n:\n"far"}', "far", False),
        ("<think>never closed", "", False),
        ("  Just words.", "Just words.", True),
        ("`ls` lists files", "`ls` lists files", True),
        ("<think>hm</think><b>bold</b>", "<b>bold</b>", True),
        ("<think>a</think><think>b</think>c", "", True),
        ('{"reply": "Saved. <tool_call>{}"}', "Saved. ", False),
        ('{"reply": "a < b, and a[TO <"}', "a < b, and a[TO <", False),
    ],
)
def test_the_reply_is_the_same_wherever_the_text_is_split(text, reply, prose):
    assert shown(text) == (reply, prose)
    for cut in range(len(text)):
        assert shown([text[:cut], text[cut:]]) == (reply, prose)


@given(st.text(), st.booleans(), st.integers(1, 9))
def test_the_pieces_add_up_to_the_parsed_reply(reply, escaped, step):
    text = json.dumps({"reply": reply, "memory": "never shown"}, ensure_ascii=escaped)
    assert shown(text[at : at + step] for at in range(0, len(text), step)) == (reply, False)


def test_words_show_before_the_object_is_whole():
    stream = ReplyStream()
    assert [stream.feed(p) for p in ('{"re', 'ply":"Hel', "lo \\ud83d", "\\ude00")] == [
        "",
        "Hel",
        "lo ",
        "😀",
    ]
