"""Waiting to land among other processes, any of which may be killed.

Each writes a ticket, and keeps it locked while it waits. Whoever gets the branch's lock lands all
the waiting offers that have the same checks, and writes an answer for each. Nothing here has to
survive a crash: a ticket that is not locked is thrown away, and git knows what has landed.
"""

import contextlib
import hashlib
import json
import os
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from mam_invoke.git.command import Git
from mam_invoke.landing.merge_queue import Answer, Batch, Check, Offer
from mam_invoke.system import locks
from mam_invoke.system.text import Say

_SLOTS = 128  # paths share these locks, since macOS allows only 256 open files


class WaitingLine:
    """The offers for one branch. Only those with equal `terms` are checked together."""

    def __init__(self, git: Git, branch: str, terms: str) -> None:
        self._git = git
        self._branch = branch
        self._terms = _digest(terms)
        self._folder = git.common / "mam" / "landing" / _digest(branch)
        self._tickets: dict[Offer, Path] = {}
        self._ours: list[Offer] = []
        self._is_wanted: Callable[[], bool] = lambda: True

    def land(
        self,
        offers: Sequence[Offer],
        check: Check,
        warn: Say,
        is_wanted: Callable[[], bool] = lambda: True,
    ) -> list[Answer | None]:
        """An answer for each offer; None once `is_wanted` has said no."""
        self._folder.mkdir(parents=True, exist_ok=True)
        self._ours, self._is_wanted = list(offers), is_wanted
        with contextlib.ExitStack() as stack:
            tickets = [stack.enter_context(self._ticket(offer)) for offer in offers]
            answers = [ticket.with_suffix(".answer") for ticket in tickets]
            lock = stack.enter_context((self._folder / "lock").open("ab"))
            leads = False
            while not all(answer.exists() for answer in answers) and is_wanted():
                if leads:
                    Batch(self._git, self._branch, check, self, warn).land(self._waiting())
                    continue
                leads = locks.try_to_take(lock)
                if not leads:
                    time.sleep(2 * locks.POLL_SECONDS)
            return [_read_answer(answer) for answer in answers]

    def is_waiting(self, offer: Offer) -> bool:
        if offer in self._ours and not self._is_wanted():
            return False
        return locks.is_held(self._tickets[offer])

    def answer(self, offer: Offer, answer: Answer) -> None:
        draft = self._folder / "draft"
        draft.write_text(json.dumps(answer))
        draft.replace(self._tickets[offer].with_suffix(".answer"))

    @contextlib.contextmanager
    def turn_to_resolve(self, paths: Sequence[str]) -> Iterator[None]:
        """Wait until no other run is resolving a conflict in these paths.

        Of several that resolve the same file at once, all but one would have to do it again.
        """
        slots = sorted({int(_digest(path), 16) % _SLOTS for path in paths})
        with contextlib.ExitStack() as stack:
            for slot in slots:
                stack.enter_context(locks.hold(self._folder / f"resolving-{slot}"))
            yield

    @contextlib.contextmanager
    def _ticket(self, offer: Offer) -> Iterator[Path]:
        path = self._folder / f"{time.time_ns()}-{os.getpid()}-{_digest(offer.name)}.ticket"
        with path.with_suffix(".new").open("wb", buffering=0) as file:
            locks.try_to_take(file)
            file.write(json.dumps([self._terms, offer]).encode())
            path.with_suffix(".new").replace(path)
            try:
                yield path
            finally:
                path.unlink(missing_ok=True)
                path.with_suffix(".answer").unlink(missing_ok=True)

    def _waiting(self) -> list[Offer]:
        self._tickets = {}
        for path in sorted(self._folder.glob("*.ticket")):
            if not locks.is_held(path):
                path.unlink(missing_ok=True)
            elif not path.with_suffix(".answer").exists():
                with contextlib.suppress(FileNotFoundError):
                    terms, fields = json.loads(path.read_bytes())
                    if terms == self._terms:
                        self._tickets.setdefault(Offer(*fields), path)
        for answer in self._folder.glob("*.answer"):
            if not answer.with_suffix(".ticket").exists():
                answer.unlink(missing_ok=True)
        return list(self._tickets)


def _read_answer(path: Path) -> Answer | None:
    if not path.exists():
        return None
    return Answer(*json.loads(path.read_bytes()))


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]
