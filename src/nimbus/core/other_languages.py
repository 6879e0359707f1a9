"""Times in other languages, put into English for the one grammar.

dateparser translates word by word and drops what it takes for filler. So only the few plain shapes below are
taken: a delay, or a day and then a time of day.
"""

import re
from functools import cache
from typing import Any

LANGUAGES = ("de", "es", "fr", "it", "nl", "pl", "pt", "ru", "sv")
LONGEST = 80
SHORTEST_NAME = 5  # of a day; shorter words are too often something else

_DELAY = re.compile(r"in (\d+(,\d\d?)? (second|minute|hour|week|month)|\d+ hour \d+ minute)")
_DAYS_AHEAD = re.compile(r"in (\d+) day")
_DAY_AND_CLOCK = re.compile(
    r"(?:am )?(?P<day>0 day ago|in \d+ day|[a-z]{3,6}day|\d\d?\.? (?!hour|year|week)[a-z]{3,9})?"
    r" ?(?P<hour>\d\d?)(?P<minutes>[:.]\d\d)?(?P<unit> hour)?"
)
_AT = re.compile(r"(?<!\S)(um|a las|alle|à|às|om|o|в) \d|\d ?(uhr|h)\b")
_EVERY_WEEK = re.compile(r"le \D")  # "le lundi" is every Monday


def in_english(words: str) -> str | None:
    """None unless every language that can read the words agrees."""
    words = " ".join(words.lower().split())
    if len(words) > LONGEST or _EVERY_WEEK.match(words):
        return None
    readings = {_reading(words, language) for language in _languages()} - {None}
    return readings.pop() if len(readings) == 1 else None


def names_a_day(word: str) -> bool:
    translations = (_translated(word, language) for language in _languages())
    return any(re.search(r"day\b", translation) for translation in translations)


def _reading(words: str, language: Any) -> str | None:
    english = _translated(words, language)
    if not english or _is_doubtful(words.split(), language):
        return None
    if _DELAY.fullmatch(english):
        return english
    if days := _DAYS_AHEAD.fullmatch(english):
        return english if days[1] in words else None  # "tomorrow" is translated so too, and lacks its time
    found = _DAY_AND_CLOCK.fullmatch(english)
    if not found or not (found["minutes"] or _AT.search(words)):  # "Freitag 15" may be a date
        return None
    # "demain à 8 heures" and "a day and 8 hours" are translated alike.
    if found["unit"] and "day" not in _translated(words.split()[0], language):
        return None
    day = (found["day"] or "").replace("0 day ago", "today")
    return f"{day} at {found['hour']}{found['minutes'] or ''}".strip()


def _is_doubtful(words: list[str], language: Any) -> bool:
    ends_in_filler = words[-1] != "uhr" and words[-1] in ("in", *language.info["skip"])
    is_abbreviated = len(words[0]) < SHORTEST_NAME and re.match(r"[a-z]+day", _translated(words[0], language))
    return ends_in_filler or bool(is_abbreviated)  # "Sam" is a name before it is a Saturday


def _translated(words: str, language: Any) -> str:
    """Empty unless the language has all of the words."""
    from dateparser.conf import settings

    if not language.is_applicable(words, settings=settings):
        return ""
    return " ".join(language.translate(words, settings=settings).split())


@cache
def _languages() -> list[Any]:
    from dateparser.languages.loader import default_loader

    return list(default_loader.get_locales(languages=list(LANGUAGES)))
