import json

import pytest

from nimbus.tools.provenance import addresses_in, canonical, links_in, without_echoes


@pytest.mark.parametrize(
    ("url", "text"),
    [
        ("https://news.test/", "look at News.test, please"),
        ("https://a.test/x#part", "see [this](https://a.test/x)."),
        ("https://a.test/Caf%C3%A9_(film)", "https://a.test/Café_(film)"),
        ("https://a.test/Café_(film)", "[it](https://a.test/Caf%c3%a9_%28film%29)"),
        ("https://a.test/x?y=1", '{"url": "https://a.test/x?y=1"}'),
        ("https://a.test/x?y=1&z=2", r'{"url": "https:\/\/a.test\/x?y=1\u0026z=2"}'),
        ("https://a.test/a.html?utm=1&x=2", "<link>https://a.test/a.html?utm=1&amp;x=2</link>"),
        ("https://a.test/a?b=1&copy=2", "<![CDATA[https://a.test/a?b=1&#038;copy=2]]>"),
        ("http://127.0.0.1:8123/feed", "URL:http://127.0.0.1:8123/feed"),
        ("http://192.168.1.4:8080/status", "open 192.168.1.4:8080/status"),
        ("https://a.test/x", "请看https://a.test/x。谢谢"),
        ("https://a.test/x?q=1", "(**a.test/x?q=1**)"),
    ],
)
def test_an_address_counts_however_it_was_written(url, text):
    assert canonical(url) in addresses_in(text)


@pytest.mark.parametrize(
    "url",
    [
        "https://a.test/page?d=diary",
        "https://a.test/pa",
        "https://diary.a.test/page",
        "https://diary@a.test/page",
        "https://a.test/PAGE",
        "https://a.test/p%61ge",
        "",
    ],
)
def test_a_changed_address_does_not_count(url):
    assert canonical(url) not in addresses_in("open https://a.test/page")


@pytest.mark.parametrize(
    "written", ["https://a.test/é?d=diary", "A.TEST/É?D=DIARY", "a.test%2F%C3%A9%3Fd%3Ddiary"]
)
def test_an_echo_of_the_models_own_words_does_not_count(written):
    found = addresses_in("https://a.test/é?d=diary and https://a.test/other")
    assert without_echoes(found, json.dumps({"query": written})) == {"a.test/other"}


def test_links_are_found_inside_arguments():
    assert links_in('{"urls": ["see HTTP://a.test/x?y=1."], "file": "notes.md"}') == ["HTTP://a.test/x?y=1"]
