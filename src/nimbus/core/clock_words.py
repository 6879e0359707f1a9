"""The time of day that a phrase names."""

from dataclasses import dataclass
from datetime import time

from nimbus.core.errors import Refused
from nimbus.core.time_words import Phrase, Piece, Sort, number

USUAL_HOURS = {"morning": 9, "afternoon": 15, "evening": 19, "night": 21}
_HOURS_OF = {
    "morning": range(12),
    "afternoon": range(12, 20),
    "evening": range(16, 24),
    "night": (*range(18, 24), *range(6)),
}
EARLIEST_MORNING = 6  # with no am or pm, an earlier hour is as likely to mean the afternoon


@dataclass(frozen=True, slots=True)
class TimeOfDay:
    clock: time
    overnight: bool = False  # it falls after midnight, at the end of the day that was named
    may_be_pm: bool = False  # nothing said which half of the day


def times_of_day(phrase: Phrase) -> list[TimeOfDay]:
    part = _part_of_day(phrase)
    if clocks := phrase.all(Sort.CLOCK):
        times = [_time_of_day(piece, part) for piece in clocks]
        # The pm of "7 and 9pm" may be meant for both.
        if (
            clocks[-1]["half"] == "p"
            and times[0].may_be_pm
            and times[0].clock.hour < times[-1].clock.hour - 12
        ):
            raise which_half(times[0].clock)
        return times
    if part:
        return [TimeOfDay(time(USUAL_HOURS[part]))]
    raise Refused(f'"{phrase}" names no time of day. Add one, such as 9am or 17:30.')


def which_half(clock: time) -> Refused:
    shown = f"{clock.hour}:{clock.minute:02}"
    return Refused(f"{shown} could be morning or evening. Say {shown}am or {shown}pm.")


def _part_of_day(phrase: Phrase) -> str:
    if piece := phrase.get(Sort.PART):
        return piece["part"]
    at_night = any(piece["near"] == "tonight" or piece["unit"] == "nightly" for piece in phrase.pieces)
    return "night" if at_night else ""


def _time_of_day(piece: Piece, part: str) -> TimeOfDay:
    if piece["named"] == "midnight":
        return TimeOfDay(time(0), overnight=True)
    if piece["named"]:
        return TimeOfDay(time(12))
    hour = int(number(piece["hour"]))
    minutes = piece["minute"] or piece["spelled"] or piece["spaced"]
    minute = int(number(minutes)) if minutes else 0
    second = int(piece["second"] or 0)
    if hour > 23 or minute > 59 or second > 59 or (piece["half"] and not 1 <= hour <= 12):
        raise Refused(f'"{piece}" is not a time of day.')
    hours = _possible_hours(piece, hour)
    if part == "night" and len(hours) > 1 and hour in (4, 5):  # to some, the night begins that early
        raise which_half(time(hour, minute))
    if part:
        hours = [hour for hour in hours if hour in _HOURS_OF[part]]
        if not hours:
            raise Refused(f'"{piece}" is not in the {part}.')
    total = (hours[0] * 60 + minute + _minutes_past(piece)) % 1440
    clock = time(total // 60, total % 60, second)
    # Two digits and minutes are how a 24-hour clock is written, so 10:30 is in the morning.
    is_open = len(hours) > 1 and hour != 12 and not (hour >= 10 and piece["minute"])
    if is_open and (hour < EARLIEST_MORNING or (hour == EARLIEST_MORNING and not (minutes or piece["lead"]))):
        raise which_half(clock)
    return TimeOfDay(clock, overnight=part == "night" and clock.hour < 12, may_be_pm=is_open)


def _possible_hours(piece: Piece, hour: int) -> list[int]:
    """On a 24-hour clock. The first is the hour as it was written."""
    if piece["half"]:
        return [hour % 12 + (12 if piece["half"] == "p" else 0)]
    if hour > 12 or piece["hour"].startswith("0"):
        return [hour]
    return [hour, (hour + 12) % 24]


def _minutes_past(piece: Piece) -> int:
    """Of "half past" and "ten to"."""
    if not piece["lead"]:
        return 0
    count = number(piece["lead"])
    minutes = int(count * 60 if 0 < count < 1 else count)
    could_be_hours = piece["lead"].isdigit() and minutes <= 12 and "min" not in str(piece).lower()
    if minutes > 30 or (piece["side"] == "to" and (minutes % 5 or could_be_hours)):  # as in "5 to 6pm"
        raise Refused(f'"{piece}" is not one time of day.')
    return minutes if piece["side"] == "past" else -minutes
