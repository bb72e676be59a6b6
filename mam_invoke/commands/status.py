"""`mam.status`: where a run stands."""

from mam_invoke.commands.choosing import chosen_run
from mam_invoke.display.console import Console
from mam_invoke.display.standing import standings
from mam_invoke.display.status import as_json, follow_run, status_lines, waiting_lines
from mam_invoke.engine.masking import Masking
from mam_invoke.git.repository import Repository
from mam_invoke.journal.following import sight_all
from mam_invoke.journal.store import Store


def status(
    repository: Repository,
    run: str | None = None,
    follow: bool | None = None,
    json: bool | None = None,
) -> None:
    out = Console(bool(json))
    seen = chosen_run(repository, run, out.say if follow else None)
    if seen.live and (follow or not json):
        Masking(repository, seen.state)  # a check's log is masked only once it has ended
    if follow:
        seen = follow_run(seen.stored, out)
    if json:
        out.json(as_json(seen))
    elif not follow:
        out.show(status_lines(seen))
        everything = standings(sight_all(Store(repository.folder)), repository.top)
        out.show(waiting_lines(each for each in everything if each.run.state.id != seen.state.id))
