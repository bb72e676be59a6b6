"""Telling the checks' own output, such as a timed test report, from the change."""

import os
import re
from collections.abc import Sequence

from mam_invoke.engine.run import Run
from mam_invoke.git.snapshots import Change
from mam_invoke.system.text import listed

_NAMED_LIKE_OUTPUT = re.compile(
    r"(report|junit|coverage|result|lcov)[^/]*\.(xml|json|html|txt|out|info|tap)$|\.coverage$", re.I
)


def find(run: Run, passes: Sequence[Sequence[Change]], built: str, is_last: bool) -> list[str]:
    """The untracked files that differed on the last two passes, or got a new name on each.

    `built` is the tree before the first pass. The creator's work is never among them.
    """
    if len(passes) < 2:
        return []
    previous, last = passes[-2:]
    paths = {change.path for change in previous} & {change.path for change in last}
    series = _series_added(previous) & _series_added(last)
    added = [change.path for each in passes for change in each if change.status == "A"]
    paths.update(path for path in (*added, *run.state.checks.written) if _series(path) & series)
    if not paths:
        return []
    by_creator = _by_creator(run, built)
    outputs = [
        path
        for path in run.workspace.untracked(sorted(paths))
        if path not in by_creator or _NAMED_LIKE_OUTPUT.search(path)
    ]
    # Generated code follows its source, and a formatter may need two passes.
    follows_others = any(change.path not in outputs for change in previous)
    may_settle = follows_others or (len(passes) == 2 and not by_creator.isdisjoint(outputs))
    return [] if may_settle and not is_last else outputs


def written(run: Run, built: str | None, checked: str | None) -> list[str]:
    """What a round's checks wrote, so that the next round does not take it for the creator's."""
    paths = run.changed_paths(built, checked)
    return sorted(set(paths) - _by_creator(run, built)) if paths else []


def tell(run: Run) -> list[str]:
    """Warn the user. The same words are evidence for the reviewers."""
    if not run.state.checks.outputs:
        return []
    text = (
        "Left out of the change, since they differ on every pass of the checks: "
        f"{listed(run.state.checks.outputs)}. Add them to .gitignore or mam.ignore"
    )
    run.warn(text)
    return [text]


def _by_creator(run: Run, built: str | None) -> set[str]:
    return set(run.changed_paths(run.state.base, built)).difference(run.state.checks.written)


def _series_added(changes: Sequence[Change]) -> set[str]:
    return {each for change in changes if change.status == "A" for each in _series(change.path)}


def _series(path: str) -> set[str]:
    """Patterns for the paths that differ from it only in a time, a number or a random part."""
    folder, name = os.path.split(re.sub(r"[0-9a-f]*\d[0-9a-f]*", "0", path))
    suffix = os.path.splitext(name)[1]
    return {f"{folder}/{name[:3]}*{suffix}", f"{os.path.dirname(folder)}/*/{name}"}
