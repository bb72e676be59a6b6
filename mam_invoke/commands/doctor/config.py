"""Whether Invoke itself can read the config files."""

from collections.abc import Sequence
from pathlib import Path

from mam_invoke.commands.doctor.diagnosis import FAULT, OK, Diagnosis
from mam_invoke.config.unreadable import why_invoke_cannot_read


def diagnose_files(paths: Sequence[Path]) -> list[Diagnosis]:
    faults = [fault for fault in map(_as_invoke_reads, paths) if fault]
    names = ", ".join(map(str, paths)) or "no file; the defaults apply"
    return faults or [Diagnosis(OK, "config", names)]


def _as_invoke_reads(path: Path) -> Diagnosis | None:
    if path.suffix not in (".yaml", ".yml"):
        return None
    problem = why_invoke_cannot_read(path)
    if not problem:
        return None
    return Diagnosis(FAULT, "config", f"`mam` can read this file, but Invoke cannot: {problem}")
