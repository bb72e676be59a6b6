"""Checking a combination of changes, in a fresh checkout."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from mam_invoke.checkouts.worktrees import Worktrees
from mam_invoke.checks.command import as_typed
from mam_invoke.checks.gate import Candidate
from mam_invoke.checks.setup import SetupFailed, recipe_of
from mam_invoke.checks.table import gates_for
from mam_invoke.config.value import Options
from mam_invoke.git.checkout import Checkout
from mam_invoke.git.command import Git
from mam_invoke.git.repository import Repository
from mam_invoke.git.snapshots import Snapshots
from mam_invoke.git.store import SnapshotStore
from mam_invoke.landing.merge_queue import Failure
from mam_invoke.landing.tickets import WaitingLine
from mam_invoke.system.text import Say, listed, one_line


def line_for(repository: Repository, branch: str, options: Options) -> WaitingLine:
    """Where changes wait. Those that would be checked in the same way are checked together."""
    top = repository.checkout.tree
    folder = os.path.relpath(repository.root, top)
    terms = [folder, options.check, options.setup, options.check_timeout, options.check_retries]
    return WaitingLine(Git(top), branch, json.dumps(terms))


class Checker:
    def __init__(
        self,
        repository: Repository,
        options: Options,
        task_commands: Mapping[str, str],
        log_folder: Path,
        warn: Say,
    ) -> None:
        self._worktrees = Worktrees(repository)
        self._gates = gates_for(options, task_commands).commands
        self._ignore = options.ignore
        self._recipe = recipe_of(options, repository.tasks_folder, warn)
        self._log_folder = log_folder
        self._warn = warn

    def __call__(self, commit: str) -> Failure | None:
        if not self._gates:
            return None
        try:
            with self._worktrees.scratch(commit, self._recipe) as checkout:
                return self._check(checkout, commit)
        except SetupFailed as error:
            return Failure("a --setup command failed", str(error))

    def _check(self, checkout: Checkout, commit: str) -> Failure | None:
        snapshots = Snapshots(SnapshotStore(checkout.tree), checkout.tree, self._ignore)
        before = snapshots.take().tree
        candidate = Candidate(checkout, None, None, before)
        for position, gate in enumerate(self._gates, 1):
            self._log_folder.mkdir(parents=True, exist_ok=True)
            result = gate.run(candidate, self._log_folder / f"land-{commit[:8]}-{position}.log")
            for warning in result.warnings:
                self._warn(warning)
            if not result.passed:
                name = one_line(as_typed(gate.name), 80)
                return Failure(f"the check `{name}` {result.status}", result.excerpt)
        # A file that a check adds, such as a report, is no part of the commit.
        changes = snapshots.changes(before, snapshots.take().tree)
        rewritten = [change.path for change in changes if change.status != "A"]
        if rewritten:
            return Failure(f"the checks rewrite {listed(rewritten)}", only_rewrote=True)
        return None
