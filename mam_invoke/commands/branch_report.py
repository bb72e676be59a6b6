"""`mam.report --base REF`: one description of the runs whose commits a branch holds."""

import re

from mam_invoke.display.report import pull_request
from mam_invoke.git.command import Git
from mam_invoke.git.fork_points import fork_point
from mam_invoke.git.repository import Repository
from mam_invoke.journal.following import sight, sight_all
from mam_invoke.journal.store import Store
from mam_invoke.journal.words import RoundOutcome
from mam_invoke.landing.commits import RUN_TRAILER
from mam_invoke.system import limits
from mam_invoke.system.errors import MamError

_FIELDS = "%H%x01%T%x01%s%x01%B"
# A squash leaves a trailer in the middle of the message, and may indent it.
_RUN = re.compile(rf"^ *{RUN_TRAILER}: (\S+)$", re.MULTILINE)


def as_markdown(repository: Repository, base: str) -> str:
    if not repository.top:
        raise MamError("--base needs a git repository. Run `git init` first.")
    git, store = Git(repository.top), Store(repository.folder)
    options = ("--reverse", "--no-merges", "--no-show-signature", "--encoding=UTF-8", "-z")
    fork = fork_point(git, base)
    command = ("log", *options, f"--format={_FIELDS}", f"{fork}..HEAD", "--")
    approvers = _approvers(store)
    approvers.pop(git.tree_of(fork), None)  # only the commit that brings a tree counts for it
    commits_of: dict[str, set[str]] = {}
    others = []
    for entry in git.text(*command, most_output=limits.DIFF_BYTES).split("\0")[:-1]:
        commit, tree, subject, message = entry.split("\1", 3)
        ids = [id_ for id_ in _RUN.findall(message) if store.get(id_)]
        for id_ in ids:
            commits_of.setdefault(id_, set()).add(commit)
        approver = approvers.pop(tree, None)
        if approver and not ids:
            commits_of.setdefault(approver, set())  # the very files, so nothing was rewritten
        elif not ids:
            others.append(subject)
    if not commits_of:
        raise MamError(
            f"No stored run has a commit in {base}..HEAD. Switch to the branch that holds them, "
            "or name one run with --run."
        )
    runs = [sight(store.find(id_)) for id_ in commits_of]
    return pull_request.of_branch(
        [(run, not commits_of[run.state.id] <= run.state.delivery.made) for run in runs], others
    )


def _approvers(store: Store) -> dict[str, str]:
    """By tree, the newest run that approved it. The user may have committed that by hand."""
    found: dict[str, str] = {}
    for run in sight_all(store):
        round_ = run.state.round
        if round_ and round_.outcome is RoundOutcome.APPROVED and round_.tree and round_.changes:
            found.setdefault(round_.tree, run.state.id)
    return found
