"""Times as people type them: the one grammar of /remind, routines, the command line and the model's tools."""

import re
from datetime import date, datetime, tzinfo

from nimbus.core import moments, repeats
from nimbus.core.day_words import may_name_a_day
from nimbus.core.errors import Refused
from nimbus.core.schedule import Schedule, checked
from nimbus.core.time_words import Phrase, Sort, counts_days, phrases, weekday_number

EXAMPLES = '"in 45 minutes", "tomorrow at 8am", "weekdays 08:00" or "every 2 hours"'
_CRON = re.compile(r"cron\s+(.*)|(@[a-z]+|(?:[\d*][\d*/,-]*\s+){2}[\d*L]\S*\s+\S+\s+\S+)", re.IGNORECASE)
_ONCE = re.compile(r"once\s+(?!an?\s)", re.IGNORECASE)
_ADDRESS = re.compile(r"\A\s*me\s+", re.IGNORECASE)
_JOINING = re.compile(r"\A[\s,.:;]*(?:[-\u2013\u2014]\s+)?(?:to\s+)?", re.IGNORECASE)
_SPOKEN_OF = re.compile(r"\b(?:for|about|of|from|since|until|before|the|a|my|is|was)\s+\Z", re.IGNORECASE)
_QUALIFIED = re.compile(
    r",?\s+(?:(?:except|until|till|starting|between|next|every|each|[ap]\.?m)\b|(?:and|or|to|-|for|from)\s+\d"
    r"|(?:and|or)\s+(?:at|on|in|tomorrow)\b|\d\d?(?:st|nd|rd|th)\b|on\s+(?!the\s+[a-z]))",
    re.IGNORECASE,
)
_NUMBER = re.compile(r",?\s+\d")
_DAY_SORTS = (Sort.DAY, Sort.WEEKDAY, Sort.DAYS, Sort.MONTHLY, Sort.EVERY, Sort.VAGUE)


def read(text: str, now: float, zone: tzinfo, *, weekly: bool = False) -> Schedule:
    """One time or a repeating one. With `weekly`, a bare "fri 18:00" is every Friday."""
    text = text.strip()
    if text.lower() == "webhook":
        return Schedule(kind="webhook")
    if len(text) <= moments.LONGEST_PHRASE and (cron := _CRON.fullmatch(text)):
        return checked(kind="cron", expr=cron[1] or cron[2])
    if prefix := _ONCE.match(text):
        return once(moments.moment_of(text[prefix.end() :], now, zone), zone)
    phrase = moments.whole_phrase(text, EXAMPLES)
    first = phrase.pieces[0]
    is_bare_weekday = first.sort is Sort.WEEKDAY and str(first).lower() == first["weekday"]
    if weekly and is_bare_weekday and all(piece.sort is Sort.CLOCK for piece in phrase.pieces[1:]):
        return repeats.on_weekdays(phrase, [weekday_number(first["weekday"])])
    return _schedule(phrase, now, zone)


def once(moment: float, zone: tzinfo) -> Schedule:
    return Schedule(kind="once", at=datetime.fromtimestamp(moment, zone).isoformat())


def split(text: str, now: float, zone: tzinfo) -> tuple[Schedule, str]:
    """Takes the time out of a reminder, wherever it stands. Returns it, and the words that are left."""
    text = _ADDRESS.sub("", text).strip()
    chosen = _chosen(text)
    whole = Phrase(tuple(piece for phrase in chosen for piece in phrase.pieces))
    for phrase in chosen:
        if _may_be_more(text, phrase, whole, datetime.fromtimestamp(now, zone).date()):
            raise _unclear(f'The words beside "{phrase}" may be part of the time.')
    schedule = _schedule(whole, now, zone)
    for phrase in reversed(chosen):
        before, after = text[: phrase.start].rstrip(" ,"), text[phrase.end :]
        text = before + after if before else _JOINING.sub("", after)
    return schedule, _JOINING.sub("", text).strip()


def _schedule(phrase: Phrase, now: float, zone: tzinfo) -> Schedule:
    if phrase.repeats:
        return repeats.schedule_named(phrase, now, zone)
    return once(moments.moment_named(phrase, now, zone), zone)


def _chosen(text: str) -> list[Phrase]:
    """The phrases that say when to remind, as opposed to those that the reminder speaks of."""
    found = [phrase for phrase in phrases(text) if _may_say_when(phrase, text)]
    if not found:
        raise Refused(f"Say when, as in {EXAMPLES}.")
    first, *others = found
    if first.start == 0:
        if text.startswith(":", first.end) or _is_complete(first):
            return [first]
        if first.has(Sort.DELAY) and (len(others) != 1 or _names_a_day(others[0])):
            return [first]  # "in 2 days ask about Friday"
        if not any(map(_names_a_day, found)):
            return [first]  # "14:30 leave for the train at 15:00"
    if not others:
        return [first]
    last = others[-1]
    ends_the_text = not text[last.end :].strip(" .!")
    if ends_the_text and last.has(Sort.DELAY) and first.start > 0:
        return [last]
    if ends_the_text and len(others) == 1 and not first.has(Sort.CLOCK) and not _names_a_day(last):
        return [first, last]  # "tomorrow call Kim at 5pm"
    raise _unclear(f'Both "{first}" and "{last}" name a time.')


def _may_be_more(text: str, phrase: Phrase, whole: Phrase, today: date) -> bool:
    """Whether words that were not understood could change the time."""
    if whole.has(Sort.DELAY) or text.startswith(":", phrase.end):
        return False
    if _QUALIFIED.match(text, phrase.end):
        return True
    if whole.has(Sort.CLOCK):
        beside = text[: phrase.start].split()[-1:] + text[phrase.end :].split()[:1]
        return not _names_a_day(whole) and any(may_name_a_day(word, today) for word in beside)
    return not whole.has(Sort.STAMP, Sort.EVERY) and bool(_NUMBER.match(text, phrase.end))  # "tonight 9 bins"


def _may_say_when(phrase: Phrase, text: str) -> bool:
    first = phrase.pieces[0]
    if len(phrase.pieces) == 1:
        is_adjective = first["unit"].endswith("ly") and phrase.start > 0 and phrase.end < len(text)
        if str(first).lower() in ("sun", "sat") or is_adjective:
            return False  # "sun cream", "send weekly report"
        if first.sort is Sort.PART and not first["marked"]:
            return False
    if phrase.start == 0:
        return True
    is_bare_span = first.sort is Sort.DELAY and not (first["marked"] or first["hence"] or first["hours"])
    if is_bare_span and phrase.end < len(text):
        return False  # "buy 2 m of rope"
    if str(first).lower().startswith(("at ", "in ", "on ", "every ")):
        return True
    return not _SPOKEN_OF.search(text[max(0, phrase.start - 10) : phrase.start])


def _names_a_day(phrase: Phrase) -> bool:
    return phrase.has(*_DAY_SORTS, Sort.STAMP, Sort.DELAY)


def _is_complete(phrase: Phrase) -> bool:
    """Whether it lacks neither a day nor a time of day."""
    if phrase.has(Sort.CLOCK):
        return _names_a_day(phrase)
    if delay := phrase.get(Sort.DELAY):
        return not counts_days(delay)
    return phrase.has(Sort.STAMP) or any(piece["spans"] for piece in phrase.all(Sort.EVERY))


def _unclear(why: str) -> Refused:
    return Refused(f"{why} Put the whole time first, then a colon: /remind Friday 9am: ring the vet")
