"""Whether the tmux sessions that a run names can do their work in it."""

from collections.abc import Mapping
from pathlib import Path

from mam_invoke.agents import ignore_file
from mam_invoke.git.checkout import top_of
from mam_invoke.git.repository import Repository
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation
from mam_invoke.transports.tmux.sessions import Session, SessionFinder


def check_sessions(
    sessions: Mapping[str, Session],
    creators: set[str],
    finder: SessionFinder,
    repository: Repository,
    warnings: list[str],
) -> None:
    _refuse_shared_panes(sessions)
    checkouts: dict[str, Path | None] = {str(repository.root): repository.top}
    for session in sessions.values():
        _check_fit(session, finder, repository, warnings)
        _check_folder(session, session.name in creators, repository, checkouts, warnings)


def _refuse_shared_panes(sessions: Mapping[str, Session]) -> None:
    first: dict[int, str] = {}
    for name, session in sessions.items():
        if (other := first.setdefault(session.process.pid, name)) != name:
            raise MamError(f"Sessions '{other}' and '{name}' share one agent. Name only one.")


def _check_fit(
    session: Session, finder: SessionFinder, repository: Repository, warnings: list[str]
) -> None:
    if finder.started_this_process(session):
        raise MamError(
            f"This loop was started from session '{session.name}', which is one of its roles and "
            "cannot take a turn while it waits for the loop. Name another session, or start the "
            f"loop detached and end your turn: tmux new-session -d '{invocation('loop')} ...'"
        )
    if path := ignore_file.lacking(session.profile, repository.root):
        raise MamError(
            f"'{session.name}' ({session.profile.name}) cannot read requests until {path} holds "
            f"the line {ignore_file.LINE}. Add it with `{invocation('adopt')} {session.name}`, "
            "then restart that agent."
        )
    if (stated := finder.entries[session.name].agent) and stated not in finder.profiles:
        warnings.append(
            f"There is no profile '{stated}'; '{session.name}' is treated as {session.profile.name}"
        )


def _check_folder(
    session: Session,
    builds: bool,
    repository: Repository,
    checkouts: dict[str, Path | None],
    warnings: list[str],
) -> None:
    folder = session.pane.cwd
    if not Path(folder).is_absolute() or not Path(folder).is_dir():
        return
    if folder not in checkouts:
        checkouts[folder] = top_of(Path(folder))
    is_inside = Path(folder).is_relative_to(repository.checkout.tree)
    if is_inside and checkouts[folder] == repository.top:
        return
    place = f"another checkout ({checkouts[folder]})" if checkouts[folder] else folder
    problem = (
        f"Session '{session.name}' works in {place}, and this run is in {repository.checkout.tree}"
    )
    if builds and checkouts[folder]:
        raise MamError(
            f"{problem}. Run the loop there, or start a creator here with `{invocation('up')}`."
        )
    warnings.append(f"{problem}; it may read the wrong files, or be unable to reply")
