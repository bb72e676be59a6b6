"""What may happen, judged by what agents and checks saw and said. It never reads the journal."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Turn:
    id: str
    kind: str
    round: int
    session: str
    reply: str
    request: str
    files: dict  # when it was sent
    checks_before: int = 0
    epoch: int = 0


@dataclass
class Meaning:
    """What a usable reply means, whatever its words."""

    passes: bool = False
    raised: set = field(default_factory=set)  # problems, new or still standing
    disputed: set = field(default_factory=set)


class Model:
    def __init__(self, options):
        self.options = options
        self.sent = set()
        self.check_runs = []  # the command, whether it passed, the files that it found and left
        self.opinions = {}  # by session: each turn as a judge, its files at the end, a pass
        self.objections, self.disputed = {}, set()
        self.rejected_trees = []
        self.finished, self.unusable, self.disturbances = Counter(), Counter(), Counter()
        self.round = self.epoch = 0
        self.words, self.read = [], set()  # the user's, and those that someone has acted on
        self.asking, self.overruled, self.dismissed = set(), set(), set()

    def was_asked(self, turn):
        self.asking.add(_step(turn))

    def dismiss(self, problem, judge):
        self.dismissed.add(problem)
        self.overruled.add(judge)
        self.disturbances[self.round] += 1  # the round may be judged again

    def disturbed(self):
        """Somebody changed the files behind the loop's back."""
        self.disturbances[self.round] += 1
        self.tries_start_anew()

    def crashed(self):
        """The run may have failed on a second useless reply just before, without our seeing it."""
        self.unusable = Counter({step: n for step, n in self.unusable.items() if n < 2})

    def tries_start_anew(self):
        self.epoch += 1
        self.unusable.clear()

    def was_sent(self, turn):
        assert turn.id not in self.sent, "a turn was sent twice"
        assert self.round <= turn.round <= self.options["max_loop"] + len(self.words)
        assert self.finished[_step(turn)] < self._allowance(turn), f"{_step(turn)} was done already"
        assert self.unusable[_step(turn)] < 2, "asked a third time"
        self.sent.add(turn.id)
        self.round, turn.checks_before, turn.epoch = turn.round, len(self.check_runs), self.epoch

    def _allowance(self, turn):
        talk, rebuttals = self.options["plan_talk"], self.options["max_rebut"]
        afresh = self.disturbances[turn.round]
        return {
            "plan": 1, "critique": talk, "revise": talk if turn.round == 1 else 1,
            "build": turn.round == 1, "fix": turn.round > 1,
            "review": 1 + afresh, "rebut": rebuttals, "rejudge": rebuttals and rebuttals + afresh,
        }[turn.kind]  # fmt: skip

    def was_answered(self, turn, meaning, files):
        if not meaning:
            self.unusable[_step(turn)] += turn.epoch == self.epoch
            return
        self.finished[_step(turn)] += 1
        if turn.kind in ("build", "fix", "review") or _step(turn) in self.asking:
            self.read.update(word for word in self.words if word in turn.request)
        self.unusable[_step(turn)] = 0
        if turn.kind == "rebut":
            self.disputed = meaning.disputed
        if turn.kind in ("review", "rejudge"):
            earlier = self.objections.get(turn.session, set()) if turn.kind == "rejudge" else set()
            self.objections[turn.session] = (earlier - self.disputed) | meaning.raised
            self.opinions.setdefault(turn.session, []).append((turn, dict(files), meaning.passes))
            if not meaning.passes:
                self.rejected_trees.append(turn.files)

    def check_approval(self, result, trees, files):
        approved, checks = trees[result.tree], self.options["check"]
        left_out = [text for text in result.warnings if text.startswith("Left out")]
        outputs = {path for path in (*files, *approved) if any(path in text for text in left_out)}
        approved = {path: text for path, text in approved.items() if path not in outputs}
        assert not any(path.startswith("creator") for path in outputs)
        files = {path: text for path, text in files.items() if path not in outputs}
        # Others may go on working in the files that the run has not changed.
        beside = {path for path, _ in files.items() ^ approved.items()}
        assert beside.isdisjoint(result.files), "the approved files are not those on disk"
        assert beside <= set(result.unreviewed)
        built = {path for path in files if path.startswith("creator")}
        assert built <= set(result.files), "its work went unreviewed"
        if checks:
            last = self.check_runs[-len(checks) :]
            assert [run[:2] for run in last] == [(command, True) for command in checks]
            found, left = (
                {p: t for p, t in f.items() if p not in outputs} for f in (last[0][2], last[-1][3])
            )
            assert found == left == approved, "the checks ran on other files"
        assert self.read == set(self.words), "a word of the user's is unread"
        # A creator that is replaced after a crash may have passed its own work just before it.
        for judge in self.options["reviewer"] or [result.creator]:
            opinions = self.opinions[judge]
            if self.overruled:
                # After a voided review, the files may be back at those of an earlier one.
                of_these = [o for o in opinions if f"diff to {result.tree}" in o[0].request]
                opinions = of_these or opinions
            turn, files_at_the_end, passes = opinions[-1]
            assert not self.objections[judge] - self.dismissed, f"{judge} still objects"
            assert passes or judge in self.overruled
            if not self.overruled:
                assert (turn.round, turn.checks_before) == (result.rounds, len(self.check_runs))
            for seen in (turn.files, files_at_the_end):
                assert all(seen.get(path) == approved.get(path) for path in result.files)
            assert f"diff to {result.tree}" in turn.request or not result.files

    def check_stall(self):
        check_fails = self.check_runs and not self.check_runs[-1][1]
        assert self.round > 1 and (self.rejected_trees or check_fails)


def _step(turn):
    """A creator's or planner's step stays done when another session takes its place."""
    return turn.round, turn.kind, turn.session if turn.kind in ("review", "rejudge") else ""
