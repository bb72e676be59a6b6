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
    names_by_pid: dict[int, str] = {}
    tops: dict[Path, Path | None] = {repository.root: repository.top}  # each costs a git process
    tree = repository.checkout.tree
    for name, session in sessions.items():
        if (other := names_by_pid.setdefault(session.process.pid, name)) != name:
            raise MamError(f"Sessions '{other}' and '{name}' share one agent. Name only one.")
        _require_able_to_reply(session, finder, repository.root)
        if (stated := finder.entries[name].agent) and stated not in finder.profiles:
            warnings.append(
                f"There is no profile '{stated}'; '{name}' is treated as {session.profile.name}"
            )
        folder = Path(session.pane.cwd)
        if not (folder.is_absolute() and folder.is_dir()):
            continue
        if folder not in tops:
            tops[folder] = top_of(folder)
        if folder.is_relative_to(tree) and tops[folder] == repository.top:
            continue
        place = f"another checkout ({tops[folder]})" if tops[folder] else folder
        problem = f"Session '{name}' works in {place}, and this run is in {tree}"
        if name in creators and tops[folder]:
            raise MamError(
                f"{problem}. Run the loop there, or start a creator here with `{invocation('up')}`."
            )
        warnings.append(f"{problem}; it may read the wrong files, or be unable to reply")


def _require_able_to_reply(session: Session, finder: SessionFinder, root: Path) -> None:
    if session.process.pid in finder.own_lineage:
        raise MamError(
            f"This loop was started from session '{session.name}', which is one of its roles and "
            "cannot take a turn while it waits for the loop. Name another session, or start the "
            f"loop detached and end your turn: tmux new-session -d '{invocation('loop')} ...'"
        )
    if path := ignore_file.lacking(session.profile, root):
        raise MamError(
            f"'{session.name}' ({session.profile.name}) cannot read requests until {path} holds "
            f"the line {ignore_file.LINE}. Add it with `{invocation('adopt')} {session.name}`, "
            "then restart that agent."
        )
