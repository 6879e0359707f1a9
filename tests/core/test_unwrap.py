import pytest

from nimbus.core.contract.reasoning import split_thinking
from nimbus.core.contract.unwrap import is_prose, reply_in, unwrap

TURN = '{"reply": "a } and ``` and </think>", "memory": "", "ask": ""}'


@pytest.mark.parametrize(
    "wrapping",
    [
        "%s",
        "\n %s \n",
        "```json\n%s\n```",
        '<think>maybe {"reply": "no"}</think>\n%s',
        "Here it is: %s Anything else?",
        'With {"size": 1} and {"broken} in mind:\n```\n%s\n```',
        '{"name": "orch_turn", "arguments": %s}',
    ],
)
def test_the_object_is_found_in_its_wrapping(wrapping):
    assert unwrap(wrapping % TURN) == TURN
    assert not is_prose(wrapping % TURN)


@pytest.mark.parametrize("first", ['"device": []', '"scratchpad": null', '"thought": "hm"'])
def test_a_turn_is_not_shown_as_prose_whichever_key_comes_first(first):
    turn = f"{{{first}, {TURN[1:]}"
    assert not is_prose(turn)
    assert unwrap(f"```json\n{turn}\n```") == turn


@pytest.mark.parametrize(
    "text",
    [
        "Paris.",
        "",
        'Set the limit to {"memory": "512Mi"} and restart.',
        'The API answers {"id": 1, "reply": "pong"}.',
        '```json\n{"city": "Paris"}\n```',
    ],
)
def test_an_answer_that_only_shows_json_is_prose(text):
    assert is_prose(text)
    assert unwrap(text) == text


@pytest.mark.parametrize("text", [TURN[:-1], TURN[:14], f'{{"reply": "", "calls": [{{"arguments": {TURN}}}'])
def test_an_object_that_was_cut_off_is_neither_mended_nor_prose(text):
    assert unwrap(text) == text
    assert not is_prose(text)
    assert reply_in(text) is None


def test_only_a_leading_block_is_thinking_and_it_need_not_close():
    assert split_thinking(" <think> a </think> b") == ("a", "b")
    assert split_thinking("<think>a") == ("a", "")
    assert split_thinking("b <think>a</think>") == ("", "b <think>a</think>")


def test_a_reply_can_be_saved_from_an_object_that_lacks_the_rest():
    texts = ['{"reply": "hi"}', '{"reply": 1}', "[]", "[" * 5000]
    assert [reply_in(text) for text in texts] == ["hi", None, None, None]
