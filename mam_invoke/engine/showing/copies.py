"""A reviewer's own copy of the run's checkout, in which it may write tests and run the checks."""

import contextlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial

from mam_invoke.checkouts import old_code
from mam_invoke.checkouts.checkouts import Source, copy_name
from mam_invoke.checks.setup import recipe_of
from mam_invoke.engine.run import Run
from mam_invoke.engine.showing import instructions
from mam_invoke.git.checkout import Checkout
from mam_invoke.journal.words import Goal, Outcome, TurnKind
from mam_invoke.system.errors import MamError


def runs_tests(run: Run) -> bool:
    """Whether reviewers' tests count in this run."""
    return run.in_checkout and bool(run.gates.commands and run.state.reviewers)


def is_given(run: Run, kind: TurnKind, session: str) -> bool:
    """Whether such a turn takes place in a copy. A tmux session cannot move."""
    state = run.state
    if not (kind.gives_verdict and state.reviewers and session in state.team.headless):
        return False
    # With no check, only to keep the change's instructions from it. Its conversation stays there.
    has_one = any(turn.copy for turn in state.turns.values() if turn.session == session)
    return runs_tests(run) or has_one or (run.in_checkout and bool(instructions.changed(run)))


def prepare(run: Run) -> None:
    """Begin to make them, while the creator works or the checks run. `fresh` reports a failure."""
    state = run.state
    names = [name for name in state.reviewers if runs_tests(run) and name in state.team.headless]
    if run.copying or state.goal is Goal.BUILD or not names:
        return
    tree = str(run.tree_now() if run.job.earlier else state.files)
    pool = ThreadPoolExecutor()
    run.copying = [pool.submit(_get, run, name, tree, as_it_is=True) for name in names]
    pool.shutdown(wait=False)


def as_it_is(run: Run, reviewer: str) -> Checkout:
    """With the reviewer's work, for a step that is under way."""
    wait(run.copying)
    if reviewer not in run.copies:
        copy = run.copies[reviewer] = _get(run, reviewer, str(run.round.tree), as_it_is=True)
        if not old_code.program_in(copy).exists():  # it was removed, and has been made anew
            _set_up_for_review(run, reviewer)
    return run.copies[reviewer]


def fresh(run: Run, reviewer: str, tree: str) -> Checkout:
    """With those files, the dependencies that the run has now, and nothing of the reviewer's."""
    wait(run.copying)
    run.copies[reviewer] = _get(run, reviewer, tree, as_it_is=False)
    return run.copies[reviewer]


def set_up_for_review(run: Run, reviewers: Sequence[str]) -> None:
    with ThreadPoolExecutor() as pool:
        list(pool.map(partial(_set_up_for_review, run), reviewers))


def _set_up_for_review(run: Run, reviewer: str) -> None:
    """The last word on what a reviewer finds in its copy."""
    tree = instructions.reviewers_tree(run)
    copy = fresh(run, reviewer, tree)
    instructions.remove_added(run, copy)
    old_code.write(copy, str(run.state.base), tree)


def remove(run: Run, outcome: Outcome) -> None:
    """As the run ends. An open turn needs its copy, and a failure may point to a log in one."""
    wait(run.copying)
    state = run.state
    is_needed = outcome is Outcome.FAILED or any(turn.copy for turn in state.open_turns)
    if run.in_checkout and not is_needed:
        with contextlib.suppress(MamError, OSError):  # they go with the run's checkout too
            run.checkouts.remove_copies(state.id)


def _get(run: Run, reviewer: str, tree: str, as_it_is: bool) -> Checkout:
    source = Source(str(run.start.head), run.start.branch, tree)
    # No warnings: the run's own checkout has given them.
    recipe = recipe_of(run.options, run.repository.tasks_folder, lambda text: None)
    name = copy_name(run.state.id, reviewer)
    return run.checkouts.copy(name, run.checkout, source, recipe, as_it_is)
