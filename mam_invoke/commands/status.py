"""`mam.status`: where a run stands."""

from mam_invoke.commands.choosing import chosen_run
from mam_invoke.display import status as status_view
from mam_invoke.display.console import Console
from mam_invoke.git.repository import Repository


def status(
    repository: Repository,
    run: str | None = None,
    follow: bool | None = None,
    json: bool | None = None,
) -> None:
    out = Console(bool(json))
    seen = chosen_run(repository, run, out.say if follow else None)
    if follow:
        seen = status_view.follow(seen.stored, out)
    if json:
        out.json(status_view.as_json(seen))
    elif not follow:
        out.show(status_view.status_lines(seen))
