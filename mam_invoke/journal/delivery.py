"""What the journal knows of a run's way from approval to a commit, and on to a branch."""

from typing import NamedTuple

import msgspec

from mam_invoke.journal.words import RoundCause


class RefusedMessage(NamedTuple):
    round: int
    message: str
    output: str  # the hook's


class MadeCommit(NamedTuple):
    commit: str
    approved: str | None  # the tree, with the user's uncommitted work
    start: str | None  # the run's start then; a follow-up may begin from a later commit
    base: str | None


class Move(NamedTuple):
    """The run's checkout goes onto a newer commit."""

    round: int  # the last one before it
    onto: str
    files: str
    conflicts: list[str]
    cause: RoundCause
    text: str
    creator_turn: bool


class Delivery(msgspec.Struct):
    commit: str | None = None  # of the latest round
    earlier_commits: list[str] = []
    made: set[str] = set()  # every commit that the run has made or landed
    first_round: int = 1  # of the change that the next commit holds
    last_commit: MadeCommit | None = None
    fork: str | None = None  # the commit that the run's commits are on top of
    hooks_round: int = 0  # the round whose approved files the hooks may have changed
    refused_messages: list[RefusedMessage] = []
    tries_from_round: int = 0  # the bounds count the rounds after this one
    tries_from_message: int = 0
    conflicts: list[str] = []  # the files that were ever given conflict markers
    by_hand: bool = False  # the last refusal was one that only the user's own commit gets past
    is_in_conflict: bool = False  # it stopped at a conflict with the user's files

    merged: str | None = None  # the approved tree that the user's files were given
    branch: str | None = None  # where it is to land
    landed: str | None = None
    landed_round: int = 0
    needless_commit: str | None = None  # the branch had its change already
    move: Move | None = None  # the latest
    is_catching_up: bool = False  # until a move within a round is made

    def is_moving(self, round_: int) -> bool:
        return self.move is not None and self.move.round == round_

    def may_have_changed_files(self, round_: int) -> bool:
        """Whether files that differ from this round's approved ones can be our own doing."""
        return self.hooks_round == round_ or self.is_moving(round_)
