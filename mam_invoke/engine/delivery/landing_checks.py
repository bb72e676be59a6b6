"""Checking a commit whose tree no round has checked, in a fresh checkout."""

import itertools
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from mam_invoke.checkouts.checkouts import Checkouts, Source
from mam_invoke.checks.command import as_typed
from mam_invoke.checks.gate import Candidate, Gate
from mam_invoke.checks.setup import SetupFailed, recipe_of
from mam_invoke.checks.table import gates_for
from mam_invoke.config.value import Options
from mam_invoke.git.checkout import Checkout
from mam_invoke.git.command import Git
from mam_invoke.git.repository import Repository
from mam_invoke.git.snapshots import Snapshots
from mam_invoke.git.store import SnapshotStore
from mam_invoke.landing.merge_queue import Failure, Offer
from mam_invoke.landing.tickets import WaitingLine
from mam_invoke.system.text import Say, listed, one_line

_SETUP, _REWRITING = "\0setup", "\0rewriting"  # no check has these names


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
        self._checkouts = Checkouts(repository)
        self._store = SnapshotStore(repository.checkout.tree)
        self._gates = gates_for(options, task_commands).commands
        self._ignore = options.ignore
        self._recipe = recipe_of(options, repository.tasks_folder, warn)
        self._log_folder = log_folder
        self._warn = warn

    def __call__(self, commit: str, offer: Offer) -> Failure | None:
        own = Path(offer.checkout) if offer.checkout else None
        failures = self._failures(commit, own, self._gates, most=1)
        return next(iter(failures.values()), None)

    def new_failure(self, parent: str, commit: str, own: Path | None) -> Failure | None:
        """One that the parent lacks. `own` is the run's checkout, if it has one."""
        failures = self._failures(commit, own, self._gates)
        failures.pop(_REWRITING, None)
        if not failures:
            return None
        gates = [gate for gate in self._gates if gate.name in failures]
        known = self._failures(parent, own, gates)
        if _SETUP in known and _SETUP not in failures:
            return None  # the parent cannot pass any check
        return next((failures[name] for name in failures if name not in known), None)

    def _failures(
        self, commit: str, own: Path | None, gates: Sequence[Gate], most: int | None = None
    ) -> dict[str, Failure]:
        """By the name of what failed."""
        if not self._gates:
            return {}
        source = Source(commit, None, self._store.git().tree_of(commit))
        dependencies_of = Checkout(own, own) if own and own.is_dir() else None
        try:
            with self._checkouts.scratch(source, self._recipe, dependencies_of) as checkout:
                return dict(itertools.islice(self._check(checkout, commit, gates), most))
        except SetupFailed as error:
            return {_SETUP: Failure("a --setup command failed", str(error))}

    def _check(
        self, checkout: Checkout, commit: str, gates: Sequence[Gate]
    ) -> Iterator[tuple[str, Failure]]:
        snapshots = Snapshots(self._store, checkout.tree, self._ignore)
        before = snapshots.take().tree
        candidate = Candidate(checkout, None, None, before)
        for position, gate in enumerate(gates, 1):
            self._log_folder.mkdir(parents=True, exist_ok=True)
            log = self._log_folder / f"land-{commit[:8]}-{position}.log"
            result = gate.run(candidate, log)
            for warning in result.warnings:
                self._warn(warning)
            if not result.passed:
                summary = f"the check `{one_line(as_typed(gate.name), 80)}` {result.status}"
                yield gate.name, Failure(summary, result.excerpt, log=str(log))
        # A file that a check adds, such as a report, is no part of the commit.
        changes = snapshots.changes(before, snapshots.take().tree)
        rewritten = [change.path for change in changes if change.status != "A"]
        if rewritten:
            yield _REWRITING, Failure(f"the checks rewrite {listed(rewritten)}", only_rewrote=True)
