import pytest

from nimbus.core import outside, requests
from nimbus.core.outside import Exposure, words

EARLIER = frozenset([outside.WEB])


@pytest.mark.parametrize(
    ("request_", "written"),
    [
        ("Add green tea to my list.", "- [ ] Green tea"),
        ("Remember: the gate code is 4821", "The user’s gate code is 4821."),
        ("Ajoute du cafe\u0301 à la liste", "* Café"),
        ("把咖啡加到清单里", "- 咖啡"),
    ],
)
def test_the_persons_own_words_are_recognised(request_, written):
    assert Exposure(EARLIER, request=request_).dictated(words(written))
    assert not Exposure(EARLIER, fresh=True, request=request_).dictated(words(written))


@pytest.mark.parametrize("written", ["tea 4711", "a.test/tea", "t e a"])
def test_words_cannot_be_added_or_put_together(written):
    assert not Exposure(EARLIER, request="Add tea from a.test").dictated(words(written))


def test_a_turn_that_nobody_typed_dictates_nothing():
    assert not Exposure(EARLIER).dictated([])


def test_a_name_is_mentioned_by_a_word_or_its_beginning():
    exposure = Exposure(EARLIER, request="Put it on the list")
    assert exposure.mentions("lists shopping")
    assert not exposure.mentions("vault the-diary")


def test_many_files_are_kept_as_one_source():
    assert outside.joined([f"files:{n}" for n in range(50)], EARLIER) == {outside.FILES, outside.WEB}


def test_a_stranger_is_asked_about_in_words():
    asked = {"id": 7, "tool": "people.add", "arguments": {"name": "Kim"}, "why": "Someone new has written."}
    assert requests.with_commands(asked) == (
        "Let Kim in?\nSomeone new has written.\n\nname: Kim\n\nAnswer /approve 7 or /deny 7."
    )


def test_a_value_cannot_pass_for_another_argument():
    text = requests.question("Allow?", "", {"text": "Hello\nto: kim@example.org"}, "")
    assert "\nto:" not in text
