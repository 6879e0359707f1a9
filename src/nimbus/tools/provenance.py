"""Finds and compares web addresses. One that the model was given is fixed, but one that it made can carry data out."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import quote, unquote

SCANNED_CHARACTERS = 300_000
MOST_ADDRESSES = 3000  # from one text
LONGEST = 2048

_AMPERSAND = re.compile(r"&amp;|&#0*38;|&#x0*26;|\\u0026", re.IGNORECASE)
_WORD = re.compile(r"""[^\s<>"`|\[\]\\，。、（）]+""")
_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_HOST = re.compile(r"[\w-]++(?:\.[\w-]++)++(?:[:/?#]|$)")
_ANY_SCHEME = re.compile(r"(?:https?|ftps?|wss?)://", re.IGNORECASE)
_HOST_AND_PATH = re.compile(r"(?:(?:[\w-]++\.)++[a-z]{2,}+|\d++(?:\.\d++){3})(?::\d++)?[/?].", re.IGNORECASE)
_ADDRESS_NAME = re.compile(r"url|uri|link|href|host|domain|site|endpoint|address", re.IGNORECASE)
_CLOSING = ".,;:!?)*_'"


def canonical(url: str) -> str:
    """Letters are never decoded: the choice between `a` and `%61` could carry data too."""
    url = _AMPERSAND.sub("&", url.strip()).partition("#")[0]
    if scheme := _SCHEME.match(url):
        url = url[scheme.end() :]
    host, *rest = re.split(r"(?=[/?])", url, maxsplit=1)
    path = quote("".join(rest), safe="%/:?@!$&*+,;=", errors="replace")
    path = re.sub(r"%[0-9a-fA-F]{2}", lambda code: code[0].upper(), path)
    return (host.lower() + path.removeprefix("/" if path.startswith("/?") else "")).removesuffix("/")


def addresses_in(text: str) -> set[str]:
    """In canonical form. One that ends in punctuation is there both with and without it."""
    return {canonical(address) for address in islice(_readings(text), MOST_ADDRESSES)} - {""}


def links_in(text: str) -> list[str]:
    """As they are written. A bare host is left out, because it cannot be told from a file's name."""
    links = []
    for word in _words(text):
        if scheme := _ANY_SCHEME.search(word):
            links.append(word[scheme.start() :].rstrip(_CLOSING))
        elif _HOST_AND_PATH.match(word):
            links.append(word.rstrip(_CLOSING))
    return links


def handed_over(value: object, name: str = "") -> Iterator[str]:
    """The addresses in a tool's arguments. One that begins a value is all of that value, as the tool takes it."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from handed_over(inner, key)
    elif isinstance(value, list):
        for inner in value:
            yield from handed_over(inner, name)
    elif isinstance(value, str):
        text = value.strip()
        is_named_as_one = _ADDRESS_NAME.search(name) and _HOST.match(text.removeprefix("//"))
        if is_named_as_one or _ANY_SCHEME.match(text) or len(text) > SCANNED_CHARACTERS:
            yield text
        else:
            yield from links_in(text)


def without_echoes(addresses: set[str], written: str) -> set[str]:
    """Leaves out those that stand, in any spelling, in the JSON that the model has `written`."""
    decoded = re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), written)
    plain = _loose(_AMPERSAND.sub("&", decoded[-SCANNED_CHARACTERS:]))
    return {address for address in addresses if _loose(address) not in plain}


def _loose(text: str) -> str:
    return re.sub(r"[\W_]+", "", unquote(unquote(text))).casefold()


def _words(text: str) -> list[str]:
    return _WORD.findall(_AMPERSAND.sub("&", text[:SCANNED_CHARACTERS]).replace("\\/", "/"))


def _readings(text: str) -> Iterator[str]:
    for word in _words(text):
        if len(word) > LONGEST:
            continue
        if scheme := _SCHEME.search(word):
            word = word[scheme.start() :]
        elif "." not in word or not _HOST.match(word.strip(_CLOSING + "(")):
            continue
        word = word.lstrip("(*_'")
        bare = len(word.rstrip(_CLOSING))
        for end in range(bare, min(bare + 2, len(word)) + 1):
            yield word[:end]
