"""The result as Markdown, with the machine that it came from."""

import os
import platform
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from benchmarks.bench import Row

_HEADING = ("Measure", "Figure", "Baseline", "Ratio", "Target", "Result")
_RESULTS = {True: "met", False: "MISSED", None: ""}


def table(rows: Sequence[Row]) -> str:
    cells = [_HEADING, *((*row[:-1], _RESULTS[row.met]) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = [map(str.ljust, row, widths) for row in cells]
    lines.insert(1, map("-".__mul__, widths))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def machine(programs: Path) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    asked = {programs / "python": "-V", programs / "inv": "-V", "tmux": "-V", "git": "--version"}
    versions = [
        subprocess.check_output([str(p), flag], text=True).strip() for p, flag in asked.items()
    ]
    hardware = (
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}"
    )
    return f"{hardware}; {', '.join(versions)}; load average {os.getloadavg()[0]:.2f}"
