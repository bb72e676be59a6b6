"""Waiting to land among other processes, any of which may be killed.

Each writes a ticket, and keeps it locked while it waits. Whoever gets the branch's lock lands all
the waiting offers that have the same checks, and writes an answer for each. Nothing here has to
survive a crash: a ticket that is not locked is thrown away, and git knows what has landed.

An offer that goes back for a fix keeps its ticket, as a claim on its files. Offers that touch
those wait behind it, so that none of them makes it need a second fix.
"""

import contextlib
import hashlib
import json
import os
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mam_invoke.git.command import Git
from mam_invoke.git.trees import DIFF_TREE
from mam_invoke.landing.merge_queue import Answer, Batch, Check, Offer
from mam_invoke.system import locks
from mam_invoke.system.text import Say

_PAUSE = 2 * locks.POLL_SECONDS
_SECONDS_FOR_LATECOMERS = 1.0  # at the most, since a commit's hooks may take long


class _Ticket(NamedTuple):
    path: Path
    terms: str
    offer: Offer
    files: frozenset[str]  # that the offer changes
    will_fix: bool  # if it conflicts or fails


class WaitingLine:
    """The offers for one branch. Only those with equal `terms` are checked together."""

    def __init__(self, git: Git, branch: str, terms: str) -> None:
        self._git = git
        self.branch = branch
        self._terms = _digest(terms)
        self._folder = git.common / "mam" / "landing" / _digest(branch)
        self._tickets: dict[Offer, _Ticket] = {}
        self._read: dict[Path, _Ticket] = {}
        self._ours: list[Offer] = []
        self._is_wanted: Callable[[], bool] = lambda: True
        self._on_the_way = contextlib.ExitStack()

    @contextlib.contextmanager
    def on_the_way(self) -> Iterator[None]:
        """An offer is being committed. Until it comes, a new batch waits, which spares a check."""
        with self._on_the_way:
            self._on_the_way.enter_context(locks.hold(self._folder / "on-the-way", shared=True))
            yield

    def land(
        self,
        offers: Sequence[Offer],
        check: Check,
        warn: Say,
        is_wanted: Callable[[], bool] = lambda: True,
        claim: contextlib.ExitStack | None = None,
    ) -> list[Answer | None]:
        """An answer for each offer; None once `is_wanted` has said no.

        One who will fix a conflict or a failure gives `claim`, and its files wait until it closes.
        """
        self._folder.mkdir(parents=True, exist_ok=True)
        self._ours, self._is_wanted = list(offers), is_wanted
        with contextlib.ExitStack() as stack:
            tickets = [
                stack.enter_context(self._ticket(each, claim is not None)) for each in offers
            ]
            self._on_the_way.close()
            while is_wanted() and (unanswered := [t for t in tickets if not _answer_to(t)]):
                if not (self._unclaimed(unanswered) and self._lead(check, warn)):
                    time.sleep(_PAUSE)
            answers = [_answer_to(ticket) for ticket in tickets]
            if claim is not None and any(map(_needs_fix, answers)):
                claim.close()
                claim.push(stack.pop_all())
            return answers

    def is_waiting(self, offer: Offer) -> bool:
        if offer in self._ours and not self._is_wanted():
            return False
        ticket = self._tickets[offer]
        return locks.is_held(ticket.path) and bool(self._unclaimed([ticket]))

    def answer(self, offer: Offer, answer: Answer) -> None:
        ticket, draft = self._tickets[offer], self._folder / "draft"
        if ticket.will_fix and _needs_fix(answer):
            ticket.path.with_suffix(".claim").touch()
        draft.write_text(json.dumps(answer))
        draft.replace(ticket.path.with_suffix(".answer"))

    def _lead(self, check: Check, warn: Say) -> bool:
        """Land what can land, unless another process is doing that."""
        with (self._folder / "lock").open("ab") as lock:
            leads = locks.try_to_take(lock)
            if leads:
                with (self._folder / "on-the-way").open("ab") as latecomers:
                    locks.try_to_take(latecomers, _SECONDS_FOR_LATECOMERS)
                Batch(self._git, self.branch, check, self, warn).land(self._waiting())
            return leads

    def _unclaimed(self, tickets: Sequence[_Ticket]) -> list[_Ticket]:
        """One that has a claim itself waits for nobody, so no two wait for each other."""
        paths = (path.with_suffix(".ticket") for path in self._folder.glob("*.claim"))
        claims = list(filter(None, map(self._live_ticket, paths)))
        return [
            ticket
            for ticket in tickets
            if any(claim.offer.name == ticket.offer.name for claim in claims)
            or all(claim.files.isdisjoint(ticket.files) for claim in claims)
        ]

    @contextlib.contextmanager
    def _ticket(self, offer: Offer, will_fix: bool) -> Iterator[_Ticket]:
        command = (*DIFF_TREE, "-z", "--name-only", "--no-renames", offer.base, offer.commit)
        files = self._git(*command).split("\0")[:-1]
        path = self._folder / f"{time.time_ns()}-{os.getpid()}-{_digest(offer.name)}.ticket"
        with path.with_suffix(".new").open("wb", buffering=0) as file:
            locks.try_to_take(file)
            file.write(json.dumps([self._terms, offer, files, will_fix]).encode())
            path.with_suffix(".new").replace(path)
            try:
                yield _Ticket(path, self._terms, offer, frozenset(files), will_fix)
            finally:
                for suffix in (".ticket", ".answer", ".claim"):
                    path.with_suffix(suffix).unlink(missing_ok=True)

    def _live_ticket(self, path: Path) -> _Ticket | None:
        with contextlib.suppress(FileNotFoundError):
            if not locks.is_held(path):
                return None
            if path not in self._read:
                terms, fields, files, will_fix = json.loads(path.read_bytes())
                self._read[path] = _Ticket(path, terms, Offer(*fields), frozenset(files), will_fix)
        return self._read.get(path)

    def _waiting(self) -> list[Offer]:
        self._tickets = {}
        for path in sorted(self._folder.glob("*.ticket")):
            ticket = self._live_ticket(path)
            if not ticket:
                path.unlink(missing_ok=True)
            elif ticket.terms == self._terms and not _answer_to(ticket):
                self._tickets.setdefault(ticket.offer, ticket)
        for path in (*self._folder.glob("*.answer"), *self._folder.glob("*.claim")):
            if not path.with_suffix(".ticket").exists():
                path.unlink(missing_ok=True)
        return list(self._tickets)


def _needs_fix(answer: Answer | None) -> bool:
    return answer is not None and answer.kind in ("conflict", "failed")


def _answer_to(ticket: _Ticket) -> Answer | None:
    try:
        return Answer(*json.loads(ticket.path.with_suffix(".answer").read_bytes()))
    except FileNotFoundError:
        return None


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]
