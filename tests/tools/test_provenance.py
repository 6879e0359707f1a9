import json

import pytest

from nimbus.core.transcript import Call, Result, Round
from nimbus.tools.provenance import was_supplied


def ran(tool, result, **arguments):
    return Round("p", "m", calls=(Call("1", tool, json.dumps(arguments)),), results=(Result("1", result),))


@pytest.mark.parametrize(
    ("url", "text"),
    [
        ("https://news.test/", "look at News.test, please"),
        ("https://a.test/x#part", "see [this](https://a.test/x)."),
        ("https://a.test/Caf%C3%A9_(film)", "https://a.test/Café_(film)"),
        ("https://a.test/x?y=1", '{"url": "https://a.test/x?y=1"}'),
    ],
)
def test_an_address_counts_however_it_was_written(url, text):
    assert was_supplied(url, [text], [])
    assert was_supplied(url, [], [ran("web.search", text, query="q")])


@pytest.mark.parametrize(
    "url",
    [
        "https://a.test/page?d=diary",
        "https://a.test/pa",
        "https://diary.a.test/page",
        "https://a.test/PAGE",
        "",
    ],
)
def test_a_changed_address_does_not_count(url):
    assert not was_supplied(url, ["open https://a.test/page"], [])


def test_the_models_own_words_read_back_do_not_count():
    url = "https://a.test/é?d=diary"
    assert not was_supplied(url, [], [ran("artifact.save", "Saved", text=url), ran("files.read", url)])
    assert not was_supplied(url, [], [ran("web.fetch", f"Refused: {url}", url=url)])
