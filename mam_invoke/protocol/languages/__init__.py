"""The wording of reviews, for each language."""

import importlib
import re
from collections.abc import Iterator
from functools import cache

from mam_invoke.protocol.languages.base import Wording

# A language is loaded only for a reply that has its script. English is always loaded.
_ENGLISH = ("labels", "refusals", "stated", "implied", "excuses")
_HANGUL, _KANA, _HAN = re.compile("[가-힣]"), re.compile("[ぁ-ヿ]"), re.compile("[一-鿿]")
_CHINESE_GRAMMAR = re.compile("[的了这這没沒个個是请請]")
_EUROPEAN = re.compile("[à-ÿа-я]|urteil|ergebnis|nicht|veredi|resultado|verdetto|fusion")


class Patterns(dict[str, re.Pattern[str]]):
    """The wording of some languages together, by field. Each is compiled when first used."""

    def __init__(self, wordings: list[Wording]) -> None:
        self._wordings = wordings

    def __missing__(self, field: str) -> re.Pattern[str]:
        sources = [getattr(wording, field) for wording in self._wordings]
        self[field] = re.compile("|".join(filter(None, sources)))
        return self[field]


def patterns_for(reply: str) -> Patterns:
    names = [f"english.{part}" for part in _ENGLISH]
    if _EUROPEAN.search(reply.lower()):
        names.append("european")
    if not reply.isascii():
        names += _east_asian(reply)
    return _load(tuple(names))


def _east_asian(reply: str) -> Iterator[str]:
    """Japanese and Chinese share characters but not their meanings, so one rules out the other."""
    if _HANGUL.search(reply):
        yield "korean"
    kana, han = _KANA.subn("", reply)[1], _HAN.subn("", reply)[1]
    if kana or (han and not _CHINESE_GRAMMAR.search(reply)):
        yield "japanese"
    if han > 3 * kana:  # a few kana may be a quoted string
        yield "chinese"


@cache
def _load(names: tuple[str, ...]) -> Patterns:
    return Patterns([importlib.import_module(f"{__name__}.{name}").WORDING for name in names])
