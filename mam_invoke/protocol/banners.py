"""Telling what a CLI prints when its model call fails from an answer about such an error."""

import re

_LEAD = r"\W{0,6}(?:error\W{1,3})?"
# Only a CLI starts like this, whatever follows.
_OF_A_CLI = re.compile(
    _LEAD + r"(?:api error(?:\W{1,3}[45]\d\d\b|\s*\(|:(?!\s*[45]\d\d)|$)"
    r"|you['’]ve (?:hit|reached) your [\w ]*limit|credit balance is too low"
    r'|stream disconnected before|(?:type":\s*")?error"\s*[:,])',
    re.IGNORECASE,
)
# An answer may start like this too.
_OF_ANYONE = re.compile(
    _LEAD + r"(?:(?:http )?error(?: code)?\W{1,3}[45]\d\d\b"
    r"|(?:http )?[45]\d\d\W{1,3}(?=internal server|too many|bad gateway|service unavail"
    r"|gateway time)"
    r"|(?:[\w-]+ ){0,2}(?:usage|rate|session|(?:\d-)?hour|weekly) limit (?:reached|exceeded)"
    r"|quota exceeded|resource.exhausted|overloaded(?:_error)?|request timed out|invalid api key"
    r"|stream (?:disconnected|error)|connection error|internal server error|service unavailable)",
    re.IGNORECASE,
)
_EXPLAINS = re.compile(
    r"^(?:s|\s+(?:is|are|was|now|no longer|errors?|responses?|handling))\b|verdict"
    r"|\[(?:finding|blocked)"
    r"|\b(?:added|fixed|handled|implemented|removed|updated|created|changed|comes? from|came from"
    r"|caused|cause|because|happens|means|raised|thrown)\b|\w\.[a-z]{1,4}:\d|[가-힣ぁ-ヿ一-鿿]",
    re.IGNORECASE,
)
_ADVICE = re.compile(
    r"try again|retry|please|resets?\b|upgrade|request.?id|\{|https?://|·|∙|quota metric", re.I
)
_STATUS_WORDS = re.compile(
    r"internal server error|too many requests|bad gateway|service unavailable|gateway time-?out"
    r"|not found|unauthorized|forbidden|bad request|overloaded|\([^()]*\)|\w*\d\w*",
    re.IGNORECASE,
)


def is_error_banner(text: str) -> bool:
    text = text.strip()
    if len(text) >= 1000 or text.count("\n") > 2:
        return False
    certain = _OF_A_CLI.match(text)
    start = certain or _OF_ANYONE.match(text)
    if not start:
        return False
    rest = text[start.end() :]
    if _EXPLAINS.search(rest):
        return False
    other_words = re.findall(r"\w+", _STATUS_WORDS.sub("", rest))
    gives_advice = _ADVICE.search(" ".join(rest.split()[:12]))
    return bool(certain or gives_advice) or len(other_words) <= 2
