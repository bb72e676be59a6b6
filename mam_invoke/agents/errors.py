"""What a CLI's error means for the turn."""

import re
from enum import Enum, auto

# A fault of the network or the provider, on a screen and headless alike.
OUTAGE = (
    r"overloaded|high demand|capacity|server (?:had an )?error|internal error|unavailable"
    r"|timed out|connection (?:error|failed|refused|reset)|fetch failed|disconnected"
    r"|(?:unable to|cannot|can.t) (?:connect|reach)|error sending request|network error"
    r"|\bE(?:NOTFOUND|AI_AGAIN|CONN[A-Z]+|TIMEDOUT|(?:NET|HOST)UNREACH)\b"
)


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
