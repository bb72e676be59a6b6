"""What a CLI's error means for the turn, and when a limit ends."""

import re
from datetime import datetime, timedelta, tzinfo
from enum import Enum, auto
from zoneinfo import ZoneInfo

from mam_invoke.agents.outages import OUTAGE


class Cause(Enum):
    LOGIN = auto()
    MODEL = auto()
    CREDIT = auto()  # only a payment ends it
    PASSING = auto()  # a usage limit, or a fault of the network or the provider
    UNKNOWN = auto()


_STATUS = r"\b(?:HTTP|status|error|code)\W{1,3}([45]\d\d)\b"
# Not "check your plan and billing details" alone, which Gemini also says of a limit by the minute.
_NO_CREDIT = (
    r"quota exceeded\. check your plan|insufficient[ _](?:quota|credits?|balance|funds)"
    r"|out of credits|credit balance is too low|hit your spend cap"
)
# Tried in this order: the message of a limit may go on to advise another key or model.
_WORDS = (
    (
        Cause.PASSING,
        r"(?:usage|rate)[ _-]limit|quota|too many requests|(?:hit|reached) your .{0,30}limit"
        r"|limit (?:reached|exceeded)|out of .{0,20}usage",
    ),
    (
        Cause.LOGIN,
        r"unauthori[sz]ed|authenticat|ProviderAuth|not logged in|/login|auth method|credentials"
        r"|api[ _-]?key|missing environment variable|(?:log|sign) in again|hermes setup",
    ),
    (
        Cause.MODEL,
        r"model.{0,80}(?:not[ _]?found|not exist|not supported|not available)"
        r"|(?:unknown|invalid|unsupported|selected) model",
    ),
    (
        Cause.PASSING,
        rf"{OUTAGE}|exhausted|reconnecting|database is locked|failed (?:to run the )?query",
    ),
)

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


def cause_of(error: str, status: int | None = None) -> Cause:
    stated = re.search(_STATUS, error, re.IGNORECASE)
    if stated and not status:
        status = int(stated[1])
    if status == 402 or re.search(_NO_CREDIT, error, re.IGNORECASE):
        return Cause.CREDIT
    if status in (408, 429) or (status or 0) >= 500:
        return Cause.PASSING
    if status == 401:
        return Cause.LOGIN
    if status == 404:
        return Cause.MODEL
    for cause, words in _WORDS:
        if re.search(words, error, re.IGNORECASE):
            return cause
    return Cause.UNKNOWN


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
