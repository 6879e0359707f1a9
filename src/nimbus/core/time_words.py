"""Finds the words that name a time, and says what kind each is.

dateparser passes over words that it does not know: it reads "tonight at 9" as now. So it is handed only pieces
that were recognised here, and a word that is left over is never ignored.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_SMALL = (
    *("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_VALUES = {
    **{word: value for value, word in enumerate(_SMALL, 1)},
    **{word: 10 * value for value, word in enumerate(_TENS, 2)},
    **{word: value for value, word in enumerate(_ORDINALS, 1)},
    "couple": 2,
    "other": 2,
}

# A space in these patterns stands for any run of white space.
_SPELLED = rf"(?:(?:{'|'.join(_TENS)})(?:[-\s](?:{'|'.join(_SMALL[:9])}))?|{'|'.join(reversed(_SMALL))})"
_FRACTION = r"(?:half(?: an?|(?=[-\s]))|an? half|(?:a |three )?quarters?(?: of)?(?: an?)?)"
_COUNT = (
    rf"(?:\d{{1,9}}(?:\.\d{{1,3}}|,\d\d?)?|(?:{_FRACTION}|{_SPELLED}|(?:a )?couple(?: of)?|an?)(?=[-\s]))"
)
_UNIT = (
    r"(?:sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|days?|w(?:ee)?ks?|fortnights?|months?|y(?:ea)?rs?|[smhdw])"
)
SPAN = rf"({_COUNT})( and a half)?[-\s]?({_UNIT})(?![a-z])( and a half(?! {_UNIT}\b))?"
_SPANS = rf"{SPAN}(?:(?:,? and |,? )?{SPAN}){{0,4}}"
WEEKDAY = (
    r"(?:mon(?:day)?|tue(?:s|sday)?|wed(?:s|nesday)?|thu(?:rs?|rsday)?|fri(?:day)?|sat(?:urday)?|sun(?:day)?)"
)
THROUGH = r"(?:\s?[-\u2013]\s?| (?:to|through|thru) )"
_WEEKDAY_LIST = rf"{WEEKDAY}s?(?:(?:{THROUGH}|\s?[,/&]\s?|,? and | ){WEEKDAY}s?)"
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_NTH = rf"(?:\d\d?(?:st|nd|rd|th)|{'|'.join(_ORDINALS)})"
_DAY_NUMBER = rf"(?:{_NTH}|\d\d?)"
_YEAR = r"(?:(?:,? |-)(?P<year>\d{4}))?"
_PART = r"(?P<part>morning|afternoon|evening|night)"
_HALF = r"\s?(?P<half>[ap])\.?m\b\.?"
_HOUR = rf"(?P<hour>\d\d?|{'|'.join(_SMALL[:12])})"
_MINUTE = rf"(?:[:.](?P<minute>\d\d)(?::(?P<second>\d\d))?|[-\s](?P<spelled>{_SPELLED}))"
_AT = r"(?:(?:at|by) (?:about |around )?|around |@\s?)"
_WHICH_HALF = r"(?:(?:in the|this) (?:morning|afternoon|evening)|tonight|at night)"
_EVERY = r"(?:every|each)"
_OFFSET = r"[-+]\d\d(?::?\d\d)?"


class Sort(Enum):
    STAMP = auto()  # an ISO date and time
    DELAY = auto()
    DAY = auto()  # today, tomorrow or a date
    WEEKDAY = auto()
    PART = auto()  # of the day
    CLOCK = auto()
    ZONE = auto()
    EVERY = auto()  # how often
    DAYS = auto()  # several weekdays, or one every week
    MONTHLY = auto()  # a day of every month
    VAGUE = auto()  # it is about time, and names none that can be kept


_OF_A_MONTH = rf"(?: day| (?P<weekday>{WEEKDAY}))?"
_ON_OR_EVERY = rf"(?:on |(?P<yearly>{_EVERY}) )?"
_PAST_OR_TO = rf"(?P<lead>half|(?:a )?quarter|\d\d?|{_SPELLED})(?: min(?:ute)?s)? (?P<side>past|to)"
_IN = r"(?P<marked>(?:in|after) (?:about |around )?|\+)"
_STAMP = rf"\d{{4}}-\d\d-\d\d[T\s]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|{_OFFSET})?"

# The first that matches is taken. A `follower` counts only after another piece, as in "Friday 15th" or "tomorrow 8".
_PATTERNS = (
    # 2027-03-01T09:00
    (Sort.STAMP, rf"(?:at |on )?(?P<stamp>{_STAMP})(?!{_HALF})"),

    # on the 1st of each month; every last Friday of the month; monthly on the 15th
    (Sort.MONTHLY, rf"(?:on )?(?:the )?(?P<nth>{_NTH}|last){_OF_A_MONTH} (?:of |in )?{_EVERY} month"),
    (Sort.MONTHLY, rf"{_EVERY} (?P<nth>{_NTH}|last){_OF_A_MONTH} (?:of|in) (?:the|a) month"),
    (Sort.MONTHLY, rf"(?:monthly|{_EVERY} month),? (?:on )?(?:the |day )?(?P<nth>{_DAY_NUMBER}|last){_OF_A_MONTH}"),

    # mon-fri; Mondays; every weekday; weekday mornings
    (Sort.VAGUE, rf"{_EVERY} (?:other|second|2nd) {WEEKDAY}|(?:twice|\w+ times) (?:a|per) \w+"),
    (Sort.DAYS, rf"(?:{_EVERY} |on )?(?P<days>{_WEEKDAY_LIST}{{1,6}}|(?:week|work)\s?days|weekends|{WEEKDAY}(?<=day)s)"),
    (Sort.DAYS, rf"{_EVERY} (?P<days>{WEEKDAY}|(?:week|work|working|business)\s?day|weekend)"),
    (Sort.DAYS, rf"(?:on )?(?P<days>weekday|{WEEKDAY})(?= (?:morning|afternoon|evening|night)s)"),

    # every 2 hours; every day; daily; the "every" of "every morning"
    (Sort.EVERY, rf"{_EVERY} (?P<spans>{_SPANS}|other {_UNIT})"),
    (Sort.EVERY, rf"(?:{_EVERY}\s?|once an? )(?:single )?(?P<unit>minute|hour|day|week|fortnight|month|year)"),
    (Sort.EVERY, r"(?P<unit>hourly|daily|nightly|weekly|fortnightly|monthly|yearly|annually)"),
    (Sort.EVERY, rf"{_EVERY}(?= (?:morning|afternoon|evening|night))"),

    # What begins like a delay: at 14h30; 10 minutes past 7; at 7 30; 14h30; an hour before; half seven
    (Sort.CLOCK, rf"{_AT}(?P<hour>\d\d?)h(?P<minute>\d\d)?"),
    (Sort.CLOCK, rf"{_AT}?{_PAST_OR_TO} {_HOUR}(?:{_HALF})?"),
    (Sort.VAGUE, rf"(?:at \d\d?|(?:in )?\d\d?\s?h(?:ours?)?) [1-5][05](?!\s?(?:{_UNIT}|[ap]\.?m)\b)|\d\d?h\d\d"),
    (Sort.VAGUE, rf"{_SPANS} (?:ago|before|after|from(?! now\b))|{_AT}?half {_HOUR}|on \d\d?\.\d\d?"),
    (Sort.VAGUE, rf"{_IN}\d\d?[.,](?:15|30|45)\s?h(?:ours?|rs?)?"),  # minutes, or hundredths?

    # in 1h30; in an hour and a half
    (Sort.DELAY, r"in (?P<hours>\d\d?)h(?P<minutes>\d\d)"),
    (Sort.DELAY, rf"{_IN}?(?P<spans>{_SPANS})(?P<hence> from now| later|'? time)?"),

    # tomorrow; 2027-03-01; 25/12; 3rd of March; March 3; the 15th
    (Sort.DAY, r"(?:later )?(?P<near>today|tonight|tomorrow|tmrw?|(?:the )?day after tomorrow)"),
    (Sort.DAY, r"(?:on )?(?P<iso>\d{4}[-/]\d\d?[-/]\d\d?)"),
    (Sort.DAY, r"(?:on )?(?P<numbers>\d\d?/\d\d?(?:/\d\d(?:\d\d)?)?|\d\d?-\d\d?-\d{4}|\d\d?\.\d\d?\.(?:\d\d(?:\d\d)?)?)"),
    (Sort.DAY, rf"{_ON_OR_EVERY}(?:the )?(?P<nth>{_DAY_NUMBER})(?:\.? (?:of )?|-)?(?P<month>{MONTH}){_YEAR}"),
    (Sort.DAY, rf"{_ON_OR_EVERY}(?P<month>{MONTH})\.? (?:the )?(?P<nth>{_DAY_NUMBER})(?!{_HALF}){_YEAR}"),
    (Sort.DAY, r"(?:on the |on |the )(?P<nth>\d\d?(?:st|nd|rd|th))(?! (?:of|floor)\b)"),
    (Sort.DAY, r"(?P<follower>(?P<nth>\d\d?(?:st|nd|rd|th)))"),

    # Friday next week; next week on Friday; this Friday
    (Sort.WEEKDAY, rf"(?:on )?(?P<weekday>{WEEKDAY}),? (?:of )?(?P<week>next|this) week"),
    (Sort.WEEKDAY, rf"(?P<week>next|this) week,? (?:on )?(?P<weekday>{WEEKDAY})"),
    (Sort.VAGUE, rf"{WEEKDAY} (?:week|after next)|last {WEEKDAY}|yesterday|in {MONTH}"),
    (Sort.VAGUE, r"(?:on |in )?(?:next|this|last|the) (?:weekend|week|month|year)"),
    (Sort.WEEKDAY, rf"(?:on )?(?:(?P<which>this coming|this|next|coming) )?(?P<weekday>{WEEKDAY})"),

    # in the evening; noon; 9:30pm; 14:30; 9 o'clock; at 0900; at seven thirty
    (Sort.PART, rf"(?P<marked>in the |at |(?:later )?(?P<today>this) )?{_PART}s?"),
    (Sort.CLOCK, rf"{_AT}?(?:12(?::00)? )?(?P<named>noon|midday|midnight)"),
    (Sort.CLOCK, rf"{_AT}?{_HOUR}(?:{_MINUTE}|\s?(?P<spaced>[0-5]\d))?(?: o['\u2019]?clock)?{_HALF}"),
    (Sort.CLOCK, rf"{_AT}?(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?::(?P<second>\d\d))?(?:\s?h(?:rs)?)?"),
    (Sort.CLOCK, rf"{_AT}?{_HOUR}(?: o['\u2019]?clock|(?= {_WHICH_HALF}))"),
    (Sort.CLOCK, rf"{_AT}(?P<hour>[0-2]\d)(?P<minute>[0-5]\d)"),
    (Sort.CLOCK, rf"(?:at (?:about |around )?|@\s?){_HOUR}{_MINUTE}?"),
    (Sort.CLOCK, r"(?P<follower>(?P<hour>\d\d?))\Z"),

    # UTC+2; Europe/Paris; EST; London time
    (Sort.ZONE, r"(?:UTC|GMT)(?P<offset>[-+]\d\d?(?::?\d\d)?)?|(?P<bare>[-+]\d\d:\d\d)|(?P<own>(?:local|my) time)"),
    (Sort.ZONE, r"(?P<place>(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific)/[\w/-]+)"),
    (Sort.ZONE, r"(?P<short>[ECMP][SD]?T|CES?T|EES?T|BST|IST|JST|KST|SGT|HKT|MSK|A[ECW][SD]T|NZ[SD]T)"),
    (Sort.ZONE, r"(?P<short>(?:eastern|pacific)(?: time)?|(?:central|(?-i:[A-Z][A-Za-z]+(?: [A-Z][a-z]+)?)) time)"),
)  # fmt: skip

# A piece ends with a word. "Friday's report" and "tomorrow is bin day" are about a day, and name none.
_END = r"(?=[,.:;!?]?(?:\s|\Z))(?! is\b)"
_BETWEEN = re.compile(r",?\s+")
_ALSO = re.compile(r",?\s+(?:and|or|&)\s+|,\s*", re.IGNORECASE)
_SPACE = re.compile(r"\s")
_WORD = re.compile(r"\S+")


@dataclass(frozen=True, slots=True)
class Piece:
    sort: Sort
    found: re.Match[str]

    def __getitem__(self, name: str) -> str:
        return " ".join((self.found.groupdict().get(name) or "").lower().split())

    def __str__(self) -> str:
        return self.found[0]


@dataclass(frozen=True, slots=True)
class Phrase:
    """Pieces that stand together and name one time, or one schedule."""

    pieces: tuple[Piece, ...]

    @property
    def start(self) -> int:
        return self.pieces[0].found.start()

    @property
    def end(self) -> int:
        return self.pieces[-1].found.end()

    @property
    def repeats(self) -> bool:
        return self.has(Sort.EVERY, Sort.DAYS, Sort.MONTHLY) or any(piece["yearly"] for piece in self.pieces)

    @property
    def names_a_day(self) -> bool:
        return any(piece.sort not in (Sort.PART, Sort.CLOCK, Sort.ZONE) for piece in self.pieces)

    def has(self, *sorts: Sort) -> bool:
        return any(piece.sort in sorts for piece in self.pieces)

    def all(self, sort: Sort) -> list[Piece]:
        return [piece for piece in self.pieces if piece.sort is sort]

    def get(self, sort: Sort) -> Piece | None:
        return next(iter(self.all(sort)), None)

    def __str__(self) -> str:
        return " ".join(map(str, self.pieces))


def phrases(text: str) -> Iterator[Phrase]:
    """Every phrase in the text, in order."""
    text = _SPACE.sub(" ", text)  # phones put a no-break space before PM
    position = 0
    while word := _WORD.search(text, position):
        position = word.end()
        first = _piece_at(text, word.start())
        if first and _may_begin(first):
            phrase = _grown(Phrase((first,)), text)
            position = phrase.end
            yield phrase


def number(words: str) -> float:
    """Of digits, or of words such as "forty-five", "half an" and "3rd"."""
    if digits := re.match(r"\d+(?:[.,]\d+)?", words):
        return float(digits[0].replace(",", "."))
    parts = re.split(r"[-\s]+", words.lower())
    count = sum(_VALUES.get(part, 0) for part in parts) or 1
    if "half" in parts:
        return 0.5
    return count / 4 if "quarter" in words.lower() else count


def counts_days(delay: Piece) -> bool:
    """Such a delay may be given a time of day."""
    return bool(re.search(r"day|week|fortnight|month|year|\d ?[dw]\b", delay["spans"]))


def weekday_number(name: str) -> int:
    """Monday is 0."""
    return WEEKDAYS.index(name[:3].lower())


@cache
def pattern(source: str) -> re.Pattern[str]:
    """Compiled on first use, which most commands never reach."""
    return re.compile(source.replace(" ", r"(?:\s++)"), re.IGNORECASE | re.ASCII)


def _piece_at(text: str, position: int) -> Piece | None:
    for sort, source in _PATTERNS:
        if found := pattern(f"(?:{source}){_END}").match(text, position):
            return Piece(sort, found)
    return None


def _may_begin(piece: Piece) -> bool:
    if piece.sort is Sort.PART and not piece["marked"]:  # in "movie night at 8pm" it is part of the text
        return piece.found.start() == 0
    return piece.sort is not Sort.ZONE and not piece["follower"]


def _grown(phrase: Phrase, text: str) -> Phrase:
    while following := _next_piece(phrase, text):
        phrase = Phrase((*phrase.pieces, following))
    return phrase


def _next_piece(phrase: Phrase, text: str) -> Piece | None:
    last = phrase.pieces[-1]
    if last.sort is Sort.CLOCK and (also := _ALSO.match(text, phrase.end)):
        piece = _piece_at(text, also.end())
        if piece and piece.sort is Sort.CLOCK and not piece["follower"]:
            return piece
    gap = _BETWEEN.match(text, phrase.end)
    piece = _piece_at(text, gap.end()) if gap else None
    return piece if piece and _belongs(piece, phrase) else None


def _belongs(piece: Piece, phrase: Phrase) -> bool:
    last = phrase.pieces[-1]
    if phrase.has(piece.sort):
        return False
    if piece["follower"]:
        return last.sort is Sort.WEEKDAY or (piece.sort is Sort.CLOCK and not phrase.has(Sort.DELAY))
    if piece.sort is Sort.ZONE:
        return phrase.has(Sort.CLOCK, Sort.STAMP)
    if piece.sort is Sort.PART and not piece["marked"]:  # in "8am morning pills" it is part of the text
        return last.sort in (Sort.DAY, Sort.WEEKDAY, Sort.DAYS, Sort.EVERY)
    if piece.sort is Sort.EVERY and piece["unit"].endswith("ly"):  # as in "9am Friday weekly report"
        if piece["unit"] == "weekly":
            return phrase.start == 0 and piece.found.end() == len(piece.found.string)
        return piece["unit"] == "daily" and not phrase.has(Sort.DAY, Sort.WEEKDAY, Sort.DELAY)
    if piece.sort is Sort.DELAY:  # as in "9am 30 minute walk"
        return bool(piece["marked"] or piece["hence"])
    if last.sort is Sort.DELAY and not counts_days(last):
        return piece.sort is Sort.VAGUE  # "30m Friday report": a short delay says it all
    return True
