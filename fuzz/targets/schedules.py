"""Any time or schedule is refused in words, or lies ahead."""

from contextlib import suppress
from zoneinfo import ZoneInfo

import cronsim  # noqa: F401 (imported now, so that it is instrumented)
from inputs import spelled
from pydantic import ValidationError

from nimbus.core.errors import Refused
from nimbus.core.schedule import Schedule, leading_time, moment_of

ZONES = [ZoneInfo(name) for name in ("UTC", "Europe/Paris", "America/Santiago", "Australia/Lord_Howe")]
# Shortly before the clocks of those zones change in 2027.
STARTS = [1_806_190_000, 1_824_935_000, 1_806_800_000, 1_820_110_000, 1_822_485_000]
TIMES = ["in ", "at ", "2h", "30 minutes", " and ", "02:30", "12", " p.m.", "am", "tomorrow ", " tea", "2027-10-31",
         "T02:30", "+23:59", "9999-12-31", "0001-01-01", "\u202f", "٣", "ſ", "999999999"]  # fmt: skip
CRON = ["*", "0", "30", "2", "*/5", "*/30", "1-5", "0,30", "2,3", "29", "31", "L", "LW", "5L", "1#5", "feb", "sun",
        "7", "0/0", "5-1", "²", "*/99", "@daily"]  # fmt: skip


def check(data):
    if len(data) < 3:
        return
    zone, now, rest = ZONES[data[0] % len(ZONES)], STARTS[data[1] % len(STARTS)] + data[2] * 61.5, data[3:]
    text = spelled(rest, TIMES)
    with suppress(Refused):
        assert leading_time(text, now, zone)[0] > now
    with suppress(Refused):
        assert moment_of(text, now, zone) > now
    fields = " ".join(CRON[byte % len(CRON)] for byte in rest[:5]) + spelled(rest[5:], CRON)
    for given in ({"kind": "daily", "at": text}, {"kind": "cron", "expr": fields}):
        try:
            schedule = Schedule(**given)
        except ValidationError:
            continue
        first = schedule.after(now, zone)
        assert now < first < schedule.after(first, zone, first), str(schedule)
