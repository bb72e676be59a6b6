"""`mam.report`: write what happened in a run."""

from pathlib import Path

from mam_invoke.commands import branch_report
from mam_invoke.commands.choosing import chosen_run
from mam_invoke.config import coerce
from mam_invoke.display.console import Console
from mam_invoke.display.report import FORMATS
from mam_invoke.git.repository import Repository
from mam_invoke.system import files
from mam_invoke.system.errors import MamError, did_you_mean, os_problem

_BY_SUFFIX = {".md": "md", ".sarif": "sarif"}


def report(
    repository: Repository,
    run: str | None = None,
    format: str | None = None,
    out: str | None = None,
    base: str | None = None,
) -> None:
    if format is None:
        format = _BY_SUFFIX.get(Path(out or "").suffix.lower(), "html" if base is None else "md")
    format = format.strip().lower()
    if format not in FORMATS:
        raise MamError(f"There is no format '{format}'. {did_you_mean(format, FORMATS)}")
    if base is None:
        seen = chosen_run(repository, run)
        text = FORMATS[format](seen)
        if out is None and format == "html":
            # Not the working directory, where the file would join the change under review.
            path = seen.stored.folder / "report.html"
            files.write_private(path, text)
            Console().say(str(path))
            return
    elif run is None and format == "md":
        text = branch_report.as_markdown(repository, base)
    else:
        raise MamError("--base describes a branch in Markdown. Leave out --run and --format.")
    if out not in (None, "-"):
        Console().say(str(save_report(text, str(out))))
    elif text:
        Console().say(text.rstrip("\n"))


def save_report(text: str, out: str) -> Path:
    path = Path(coerce.path(out, "The report's path")).absolute()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode("utf-8", "replace"))
    except OSError as error:
        raise MamError(f"Cannot write {os_problem(error)}. Name another file.") from None
    return path
