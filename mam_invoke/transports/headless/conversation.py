"""A seat's conversation, and how much of its usage belongs to the turn at hand."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from mam_invoke.agents.headless import Output
from mam_invoke.journal.usage import Usage


class Conversation:
    """Some CLIs report only a conversation's totals, so those of earlier turns are remembered."""

    def __init__(self, memory: Mapping[str, Any], turn: str) -> None:
        self.id = str(memory.get("conversation", ""))
        self._turn = turn
        # A turn that is taken up is counted again from its logs, so it needs the same start.
        start = "totals_before" if memory.get("turn") == turn else "totals"
        self._before: dict[str, dict[str, float]] = memory.get(start, {})
        self._totals = dict(self._before)
        self._used: dict[str, Any] = defaultdict(int)

    @property
    def memory(self) -> dict[str, Any]:
        totals = {"totals_before": self._before, "totals": dict(self._totals)}
        return {"conversation": self.id, "turn": self._turn, **totals}

    def count(self, output: Output) -> None:
        """Add what a process that has ended reported."""
        self.id = output.conversation or self.id
        for name, amount in output.used.items():
            self._used[name] += amount
        if not output.totals:
            return
        earlier = self._totals.get(self.id, {})
        for name, total in output.totals.items():
            grown = total - earlier.get(name, 0)
            # A total that fell has been counted again.
            self._used[name] += grown if grown >= 0 else total
        self._totals[self.id] = {**earlier, **output.totals}

    @property
    def usage(self) -> Usage | None:
        if not self._used:
            return None
        cost = self._used.get("cost_usd")
        if cost is not None:
            cost = round(cost, 9)
        return Usage(self._used.get("input_tokens"), self._used.get("output_tokens"), cost)
