"""A change must not instruct its own reviewer, nor choose that one's settings."""

from pathlib import Path

from mam_invoke.checkouts import agent_files
from mam_invoke.engine.run import Run
from mam_invoke.git.checkout import Checkout
from mam_invoke.git.snapshots import Change


def changed(run: Run) -> list[Change]:
    """The files under review that an agent CLI would take for instructions or settings."""
    changes = run.changes(run.state.base, run.round.tree) if run.state.rounds else []
    return [change for change in changes if agent_files.is_one(change.path)]


def reviewers_tree(run: Run) -> str:
    """The files under review, but with those of the base in place of these."""
    paths = [change.path for change in changed(run)]
    return run.workspace.with_paths_from(str(run.round.tree), run.state.base, paths)


def remove_added(run: Run, copy: Checkout) -> None:
    """A copy gets the user's own such files, and there the change may have added them."""
    for path, text in in_users_folder(run).items():
        if text is None:
            (copy.tree / path.relative_to(run.users_top)).unlink(missing_ok=True)


def in_users_folder(run: Run) -> dict[Path, str | None]:
    """Those that the user's folder has as the change has them, each with its text in the base."""
    found: dict[Path, str | None] = {}
    for change in changed(run):
        users, reviewed = run.users_top / change.path, run.checkout.tree / change.path
        if users.is_file() and reviewed.is_file() and users.read_bytes() == reviewed.read_bytes():
            old = run.git.attempt("cat-file", "blob", f"{run.state.base}:{change.path}")
            found[users] = None if old.status else old.stdout.decode("utf-8-sig", "replace")
    return found
