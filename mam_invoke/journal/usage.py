"""What turns cost. What is unknown is None, never 0."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from mam_invoke.system import files, limits
from mam_invoke.system.errors import MamError

_Number = TypeVar("_Number", int, float)


@dataclass(frozen=True)
class Usage:
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None

    @property
    def tokens(self) -> int | None:
        return _sum_of_known([self.input_tokens, self.output_tokens])


@dataclass(frozen=True)
class TotalUsage(Usage):
    """The sums of what is known. A turn is unmeasured when its tokens are not."""

    turns: int = 0
    unmeasured_turns: int = 0

    def __getitem__(self, name: str) -> Any:
        """Reads as it does in the JSON, too."""
        return vars(self)[name]


def total(turns: Sequence[Usage | None]) -> TotalUsage:
    known = [usage for usage in turns if usage]
    cost = _sum_of_known(usage.cost_usd for usage in known)
    return TotalUsage(
        input_tokens=_sum_of_known(usage.input_tokens for usage in known),
        output_tokens=_sum_of_known(usage.output_tokens for usage in known),
        cost_usd=cost and round(cost, 6),
        turns=len(turns),
        unmeasured_turns=len(turns) - sum(usage.tokens is not None for usage in known),
    )


def read_usage_file(path: Path) -> Usage:
    """What an agent wrote beside its reply. A file that makes no sense is a MamError."""
    try:
        usage = msgspec.json.decode(
            files.read_text(path, limits.TASK_BYTES), type=Usage, strict=False
        )
    except (msgspec.DecodeError, RecursionError) as error:
        raise MamError(f"{path}: {error}") from None
    if not all(0 <= (amount or 0) < 2**53 for amount in vars(usage).values()):
        raise MamError(f"{path}: each amount must be a number, 0 or more")
    return usage


def _sum_of_known(numbers: Iterable[_Number | None]) -> _Number | None:
    known = [number for number in numbers if number is not None]
    return sum(known) if known else None
