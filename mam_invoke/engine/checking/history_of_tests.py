"""What became of the tests that were there, or that failed, from the diffs and the journal."""

from typing import NamedTuple

from mam_invoke.checks import changed_tests
from mam_invoke.checks.command import NO_OUTPUT, as_typed
from mam_invoke.engine.run import Run
from mam_invoke.engine.showing import holding
from mam_invoke.journal.round import Check
from mam_invoke.journal.state import RunState
from mam_invoke.system.text import listed, one_line


class _Failure(NamedTuple):
    when: str
    check: Check
    tree: str | None  # that it failed on

    @property
    def words(self) -> str:
        return f"{self.when} `{one_line(self.check.command, 80)}` {self.check.status}"


def warnings(run: Run, tree: str) -> list[str]:
    """Each file is named once, with the latest failure that came before its change."""
    state = run.state
    failures = [each for each in _failures(state) if each.check.command in run.options.check]
    starts = [
        (failure.tree, failure.check.excerpt, f", after a check failed: {failure.words}")
        for failure in reversed(failures)
    ]
    checks = [as_typed(check) for check in run.options.check]
    lines, named = [], holding.taken_out(state)  # the loop took them out
    for old, output, ending in [*starts, (state.base, None, "")]:
        if not old:
            continue
        found = changed_tests.compare(run.workspace, old, tree, run.options.tests, checks, output)
        for start, fates in (
            ("Existing tests were removed or changed", found.tests),
            ("The checks' own set-up was changed", found.setup),
        ):
            news = [f"{path} ({fate})" for path, fate in fates.items() if path not in named]
            named.update(fates)
            if news:
                lines.append(f"{start}: {listed(news, 8)}{ending}")
    return lines


def earlier_failures(state: RunState) -> list[str]:
    """For the reviewers."""
    lines = []
    for failure in _failures(state):
        line = f"A check failed earlier: {failure.words}."
        if failure.check.excerpt != NO_OUTPUT:
            ending = one_line(" | ".join(failure.check.excerpt.split("\n")[-3:]), 300)
            line += f" Its output ended: {ending}"
        lines.append(line)
    return lines


def _failures(state: RunState) -> list[_Failure]:
    red = state.checks.red_at_start
    failures = [_Failure("before the first turn", red, state.base)] if red else []
    for round_ in state.rounds[:-1]:
        if round_.failed_check:
            failures.append(_Failure(f"in round {round_.number}", round_.failed_check, round_.tree))
    return failures
