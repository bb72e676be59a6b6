"""When a usage limit ends, by the words of its error."""

import re
from datetime import datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_AMOUNT = r"(\d+(?:\.\d+)?) ?(d|h|m|s)(?:ays?|ours?|in(?:ute)?s?|ec(?:ond)?s?)?(?![a-z])"
_DELAY = rf"(?:resets?|retry|again) (?:in|after) ((?:{_AMOUNT}[, ]*)+)"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK_TIME = (
    r"(?:resets?|again)(?: at| on)? "
    rf"(?:(?P<month>{'|'.join(_MONTHS)})\w* (?P<day>\d+)\w*,?(?: \d{{4}})?(?: at)? )?"
    r"(?P<hour>\d\d?)(?::(?P<minute>\d\d))? ?(?P<half>[ap]m)(?: \((?P<zone>[\w/+-]+)\))?"
)
# A time that is stated in whole minutes may have just gone by, and does not mean tomorrow.
_JUST_PAST = timedelta(hours=1)


def reset_time(error: str, now: float) -> float | None:
    """When the error's own words say that the limit ends."""
    delay = re.search(_DELAY, error.lower())
    if delay:
        amounts = re.findall(_AMOUNT, delay[1])
        return now + sum(float(number) * _UNITS[unit] for number, unit in amounts)
    stated = re.search(_CLOCK_TIME, error, re.IGNORECASE)
    if not stated:
        return None
    try:
        return _next_such_time(stated, datetime.fromtimestamp(now, _zone(stated["zone"])))
    except (ValueError, KeyError, OSError):  # no such day, or a zone that this system lacks
        return None


def _zone(name: str | None) -> tzinfo | None:
    return ZoneInfo(name) if name else None


def _next_such_time(stated: re.Match[str], now: datetime) -> float:
    hour = int(stated["hour"]) % 12
    if stated["half"].lower() == "pm":
        hour += 12
    moment = now.replace(hour=hour, minute=int(stated["minute"] or 0), second=0, microsecond=0)
    if stated["month"]:
        month = _MONTHS.index(stated["month"].lower()) + 1
        moment = moment.replace(month=month, day=int(stated["day"]))
        if moment < now - timedelta(days=2):
            moment = moment.replace(year=now.year + 1)
    elif moment < now - _JUST_PAST:
        moment += timedelta(days=1)
    return moment.timestamp()
