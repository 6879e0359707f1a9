"""An address that a text gives is known again, and one with something added is not."""

import json

from inputs import spelled

from nimbus.tools import provenance

WORDS = ["https://", "HTTP://", "a.test", "www.", "/", "?", "&amp;", "&#38;", "\\u0026", "\\/", "#", "%2f", "%", "@", ":80",
         "(", ")", "[a](", "**", ".", " ", "\n", "é", "İ", "。", "\ud83d", "x" * 700]  # fmt: skip


def check(data):
    text = spelled(data, WORDS)
    given = provenance.addresses_in(text)
    assert provenance.without_echoes(given, json.dumps(text)) <= given
    for link in provenance.links_in(text):
        provenance.canonical(link)
    for address in given:
        assert provenance.canonical(f"https://{address}/§") not in given
    assert "b.test/page?a=1&b=2" in provenance.addresses_in(f"https://b.test/page?a=1&amp;b=2 {text}")
