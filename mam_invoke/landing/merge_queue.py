"""Landing several changes at once: combine them, check them together, split on an obstacle."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, Protocol

from mam_invoke.git.command import Git
from mam_invoke.landing import branch_moves, folder_update, merges
from mam_invoke.landing.folder_update import Busy, InTheWay, Overtaken
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import Say, listed

_MOST_RESTARTS = 25  # in a row, because the branch or the user's files changed meanwhile


class Offer(NamedTuple):
    """One task's change: `base..commit`."""

    name: str  # tells it from the others
    base: str
    commit: str
    passed: str | None = None  # a tree that is known to pass the checks
    checkout: str | None = None  # the run's own, which has the dependencies that it needs


class Failure(NamedTuple):
    summary: str  # "the check `make test` exited with 2"
    output: str = ""
    only_rewrote: bool = False  # the checks passed, and changed files
    log: str = ""


class Answer(NamedTuple):
    kind: Literal["landed", "empty", "conflict", "failed", "held"]
    commit: str = ""  # what it landed as; otherwise the tip that it was tried on
    reason: str = ""
    output: str = ""
    only_rewrote: bool = False


class Askers(Protocol):
    def is_waiting(self, offer: Offer) -> bool: ...

    def answer(self, offer: Offer, answer: Answer) -> None: ...


Check = Callable[[str, Offer], Failure | None]  # is given a commit, and the last offer in it


class _Stacked(NamedTuple):
    offer: Offer
    commit: str
    tree: str


class Batch:
    """Only one batch at a time may work on a branch."""

    def __init__(self, git: Git, branch: str, check: Check, askers: Askers, warn: Say) -> None:
        self._git = git
        self._branch = branch
        self._check = check
        self._askers = askers
        self._warn = warn
        self._results: dict[str, Failure | None] = {}  # by tree
        self._open: list[Offer] = []
        self._on_red: dict[Offer, Answer] = {}  # each names the tip that was red

    def land(self, offers: Sequence[Offer]) -> None:
        """Give an answer to each offer whose asker still waits."""
        self._open = list(offers)
        self._results.update({offer.passed: None for offer in offers if offer.passed})
        try:
            checkout = branch_moves.checkout_on(self._git, self._branch)
            folder_update.heal(checkout or self._git, self._warn)
            self._land_some(offers)
            # One of the others may have been the fix for a red branch.
            while again := [offer for offer in self._open if self._red_tip(offer) != self._tip()]:
                self._land_some(again)
        except Busy as busy:
            self._hold(self._open, str(busy))
        for offer in list(self._open):
            self._answer(offer, self._on_red[offer])

    def _land_some(self, offers: Sequence[Offer]) -> None:
        restarts = 0
        while offers := self._still_open(offers):
            tip = self._tip()
            stack = self._stack(offers, tip)
            if not stack:
                continue
            stacked = [each.offer for each in stack]
            obstacle = self._failure_of(*stack[-1]) or self._move(stack, tip)
            if isinstance(obstacle, Failure | InTheWay) and len(stack) > 1:
                self._land_some(stacked[: len(stack) // 2])
                self._land_some(stacked[len(stack) // 2 :])
            elif isinstance(obstacle, Failure) and self._tip() == tip:
                self._blame(stacked[0], tip, obstacle)
            elif isinstance(obstacle, InTheWay) and self._tip() == tip:
                self._hold(stacked, f"{obstacle}. Commit that, or move it away")
            elif obstacle:
                restarts += 1
                if restarts == _MOST_RESTARTS:
                    self._hold(offers, f"{self._branch} kept changing while the checks ran")
                continue
            restarts = 0
            offers = [offer for offer in offers if offer not in stacked]

    def _stack(self, offers: Sequence[Offer], tip: str) -> list[_Stacked]:
        """Those that fit on the tip together. One that clashes with another waits for its fate."""
        git = self._git
        stack: list[_Stacked] = []
        top, top_tree = tip, git.tree_of(tip)
        for offer in filter(self._askers.is_waiting, offers):  # an answer may make others wait
            try:
                # Against the top, since it may build on another of the stack.
                base, landed_as = merges.progress(git, offer.base, offer.commit, top)
                if landed_as:
                    if not stack:
                        self._answer(offer, Answer("landed", landed_as))
                    continue
                merge = merges.merge(git, base, top, offer.commit)
                if not merge.conflicts and merge.tree != top_tree:
                    top = merges.one_commit(git, base, offer.commit, merge.tree, top)
                    top_tree = merge.tree
                    stack.append(_Stacked(offer, top, top_tree))
                elif merge.conflicts and not stack:
                    reason = f"it conflicts with {self._branch} in {listed(merge.conflicts)}"
                    self._answer(offer, Answer("conflict", tip, reason, merge.account))
                elif not stack:
                    reason = f"{self._branch} already has this change"
                    self._answer(offer, Answer("empty", tip, reason))
            except MamError as error:
                self._hold([offer], str(error))
        return stack

    def _blame(self, offer: Offer, tip: str, failure: Failure) -> None:
        red = None if failure.only_rewrote else self._failure_of(offer, tip, self._git.tree_of(tip))
        if red and not red.only_rewrote:
            reason = f"in a fresh checkout of {self._branch} itself, {red.summary}. Fix that first"
            self._on_red[offer] = Answer("held", tip, reason, red.output)
        else:
            reason = f"combined with {self._branch}, {failure.summary}"
            self._answer(offer, Answer("failed", tip, reason, failure.output, failure.only_rewrote))

    def _move(self, stack: Sequence[_Stacked], tip: str) -> InTheWay | Overtaken | None:
        if not all(self._askers.is_waiting(each.offer) for each in stack):
            return Overtaken("an offer was withdrawn")
        try:
            branch_moves.move_branch(self._git.top, self._branch, tip, stack[-1].commit, self._warn)
        except (InTheWay, Overtaken) as obstacle:
            return obstacle
        for each in stack:
            self._answer(each.offer, Answer("landed", each.commit))
        return None

    def _failure_of(self, offer: Offer, commit: str, tree: str) -> Failure | None:
        if tree not in self._results:
            self._results[tree] = self._check(commit, offer)
        return self._results[tree]

    def _tip(self) -> str:
        tip = self._git.resolve(f"refs/heads/{self._branch}")
        if not tip:
            raise Busy(f"there is no branch {self._branch} any more")
        return tip

    def _red_tip(self, offer: Offer) -> str | None:
        return self._on_red[offer].commit if offer in self._on_red else None

    def _still_open(self, offers: Sequence[Offer]) -> list[Offer]:
        self._open = [offer for offer in self._open if self._askers.is_waiting(offer)]
        return [offer for offer in offers if offer in self._open]

    def _hold(self, offers: Sequence[Offer], reason: str) -> None:
        for offer in list(offers):
            self._answer(offer, Answer("held", reason=reason))

    def _answer(self, offer: Offer, answer: Answer) -> None:
        if offer in self._open:
            self._open.remove(offer)
            self._askers.answer(offer, answer)
