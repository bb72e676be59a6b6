"""Whether `inv` and `mam` get the same config."""

from collections.abc import Sequence
from pathlib import Path

from mam_invoke.commands import project_tasks
from mam_invoke.commands.doctor.diagnosis import FAULT, OK, WARN, Diagnosis
from mam_invoke.config.unreadable import why_invoke_cannot_read


def diagnose_files(paths: Sequence[Path]) -> list[Diagnosis]:
    faults = [fault for fault in map(_as_invoke_reads, paths) if fault]
    names = ", ".join(map(str, paths)) or "no file; the defaults apply"
    return faults or [Diagnosis(OK, "config", names)]


def diagnose_tasks(folder: Path | None) -> list[Diagnosis]:
    path = project_tasks.tasks_file(folder) if folder else None
    if not project_tasks.configures_mam(path):
        return []
    text = (
        f"{path} sets options with configure(). `inv` reads those, and `mam` does not. "
        "Move them under `mam:` in invoke.yaml, which both read."
    )
    return [Diagnosis(WARN, "config", text)]


def _as_invoke_reads(path: Path) -> Diagnosis | None:
    if path.suffix not in (".yaml", ".yml"):
        return None
    problem = why_invoke_cannot_read(path)
    if not problem:
        return None
    return Diagnosis(FAULT, "config", f"`mam` can read this file, but Invoke cannot: {problem}")
