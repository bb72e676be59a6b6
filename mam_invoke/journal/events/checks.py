"""Events of the gates: in a round, and before a turn of the creator."""

from mam_invoke.journal.events.event import Event
from mam_invoke.journal.round import Check
from mam_invoke.journal.state import RunState


class GateStarted(Event, kw_only=True):
    command: str
    position: int
    log: str = ""


class GateFinished(Event, kw_only=True):
    command: str
    passed: bool
    status: str
    seconds: float
    log: str
    excerpt: str
    exit_code: int | None = None

    @property
    def check(self) -> Check:
        return Check(
            self.command, self.passed, self.status, self.seconds, self.log, self.excerpt, self.at,
            self.exit_code,
        )  # fmt: skip


class KeysRead(Event, kw_only=True):
    fingerprints: dict[str, str]  # each with the file or variable that it came from

    def apply(self, state: RunState) -> None:
        state.keys = self.fingerprints


class NestedWorkFound(Event, kw_only=True):
    """What a new checkout holds of it before any turn, such as a clone that --setup made."""

    paths: list[str]

    def apply(self, state: RunState) -> None:
        state.checks.nested = self.paths


class BaselineStarted(GateStarted, kw_only=True):
    def apply(self, state: RunState) -> None:
        state.checks.running_baseline = self.command
        state.checks.running_log = self.log


class BaselineFinished(GateFinished, kw_only=True):
    def apply(self, state: RunState) -> None:
        state.checks.running_baseline = ""
        state.checks.baseline_runs.append(self.check)


class BaselineTaken(Event, kw_only=True):
    """With no checks, the tree was known to pass. On a resume it may come again."""

    checks: int  # how many of the latest `baseline_finished` belong to it
    touched: tuple[str, ...] = ()  # the files that they wrote
    has_waited: bool = False  # until a round's check failed

    def apply(self, state: RunState) -> None:
        checks = state.checks.baseline_runs[len(state.checks.baseline_runs) - self.checks :]
        if self.has_waited:
            state.checks.baseline = checks
            state.checks.written = sorted({*state.checks.written, *self.touched})
            return
        if state.checks.baseline is None and not state.rounds:
            state.checks.baseline = checks
            state.checks.written = list(self.touched)
        state.checks.latest_failure = next((check for check in checks if not check.passed), None)


class CheckStarted(GateStarted, kw_only=True):
    def apply(self, state: RunState) -> None:
        round_ = state.rounds[-1]
        round_.running_check = self.command
        state.checks.running_log = self.log
        del round_.checks[self.position :]


class CheckFinished(GateFinished, kw_only=True):
    def apply(self, state: RunState) -> None:
        round_ = state.rounds[-1]
        round_.running_check = ""
        round_.checks.append(self.check)


class OutputsLeftOut(Event, kw_only=True):
    """Untracked files that the checks write again on every pass."""

    paths: list[str]

    def apply(self, state: RunState) -> None:
        state.checks.outputs += self.paths


class Checked(Event, kw_only=True):
    commands: list[str]
    tree: str | None
    snapshot: str
    changes: list[tuple[str, str]]
    diff: str
    evidence: tuple[str, ...] = ()
    blind_spots: tuple[str, ...] = ()
    touched: tuple[str, ...] = ()  # the files that the checks wrote, and the creator did not
    fix_changed_nothing: bool = False
    test_warnings: tuple[str, ...] | None = None  # None when the tests were not looked at
    has_leak: bool = False  # a guard failed, such as that for keys. It is none of `commands`

    def apply(self, state: RunState) -> None:
        round_ = state.rounds[-1]
        round_.checked_with = self.commands
        round_.running_check = ""
        if not (self.commands or self.has_leak):
            round_.checks = []  # those of a pass that was cut short, with other options
        state.files = round_.tree = round_.seen = self.tree
        round_.base = state.base
        round_.snapshot = self.snapshot
        round_.changes = self.changes
        round_.diff = self.diff
        round_.evidence = list(self.evidence)
        round_.blind_spots = list(self.blind_spots)
        round_.fix_changed_nothing = self.fix_changed_nothing
        state.checks.written = sorted({*state.checks.written, *self.touched})
        state.checks.latest_failure = round_.failed_check
        if self.test_warnings is not None:
            outdated = set(state.checks.test_warnings).difference(self.test_warnings)
            state.warnings = [text for text in state.warnings if text not in outdated]
            state.checks.test_warnings = list(self.test_warnings)


class CheckingAgain(Event, kw_only=True):
    """A round that ended on a failed gate is opened again, as the cause may be gone."""

    def apply(self, state: RunState) -> None:
        state.rounds[-1].start_again()
