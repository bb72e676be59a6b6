"""What every measure is given, and what it gives back."""

from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple, TypeVar

MIB = 1024 * 1024
Sample = TypeVar("Sample")


class Bench(NamedTuple):
    programs: Path  # the `bin` folder of the installed product
    cao: Path | None  # that of CAO, when it is measured
    effort: float  # scales the number of samples and the length of waits

    def interleave(
        self, rounds: int, *samplers: Callable[[], Sample], warm_up: bool = True
    ) -> list[list[Sample]]:
        """The samples of each. They take turns, so that a slow spell falls on all alike."""
        for sampler in samplers if warm_up else ():
            sampler()  # fills the caches
        taken: list[list[Sample]] = [[] for _ in samplers]
        for _ in range(max(round(rounds * self.effort), 1)):
            for samples, sampler in zip(taken, samplers, strict=True):
                samples.append(sampler())
        return taken

    def medians(self, rounds: int, *samplers: Callable[[], float]) -> list[float]:
        return [median(samples) for samples in self.interleave(rounds, *samplers)]


class Row(NamedTuple):
    measure: str
    figure: str
    baseline: str = ""
    ratio: str = ""
    target: str = ""
    met: bool | None = None  # None when there is no target


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.1f} ms" if seconds < 0.1 else f"{seconds * 1000:,.0f} ms"


def mib(size: float) -> str:
    return f"{size / MIB:.1f} MiB"


def at_most(
    times: float,
    measure: str,
    figure: float,
    baseline: float,
    named: str,
    show: Callable[[float], str] = ms,
) -> Row:
    """A row for a figure that may be `times` the baseline, which is `named` in the table."""
    ratio = figure / baseline
    against = f"{show(baseline)}, {named}"
    return Row(measure, show(figure), against, f"{ratio:.2f}x", f"≤ {times:g}x", ratio <= times)
