"""Whether Invoke itself can read the config files."""

from collections.abc import Sequence
from pathlib import Path

from mam_invoke import yamltext
from mam_invoke.commands.doctor.diagnosis import FAULT, OK, Diagnosis
from mam_invoke.options.unreadable import why_invoke_cannot_read


def diagnose_files(paths: Sequence[Path]) -> list[Diagnosis]:
    faults = [fault for fault in map(_as_invoke_reads, paths) if fault] or _empty_sections(paths)
    names = ", ".join(map(str, paths)) or "no file; the defaults apply"
    return faults or [Diagnosis(OK, "config", names)]


def _as_invoke_reads(path: Path) -> Diagnosis | None:
    if path.suffix not in (".yaml", ".yml"):
        return None
    problem = why_invoke_cannot_read(path)
    if not problem:
        return None
    return Diagnosis(FAULT, "config", f"`mam` can read this file, but Invoke cannot: {problem}")


def _empty_sections(paths: Sequence[Path]) -> list[Diagnosis]:
    documents = {p: yamltext.load_config(p) or {} for p in paths if p.suffix in (".yaml", ".yml")}
    sections = {path: document["mam"] for path, document in documents.items() if "mam" in document}
    remedy = "Invoke cannot merge this empty 'mam:' with another file's. Remove it."
    return [
        Diagnosis(FAULT, "config", f"{yamltext.where(section, path)}: {remedy}")
        for path, section in sections.items()
        if yamltext.is_null(section) and any(isinstance(other, dict) for other in sections.values())
    ]
