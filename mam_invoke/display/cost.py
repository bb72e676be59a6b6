"""Turns, tokens and money, in all and by agent. What is unknown is shown as unknown."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from mam_invoke.journal.state import RunState
from mam_invoke.journal.usage import Usage, total
from mam_invoke.system.text import counted

Seat = tuple[str, str]  # an agent's name and role
Turns = Sequence[Usage | None]


def is_measured(state: RunState) -> bool:
    return any(turn.usage not in (None, Usage()) for turn in state.turns.values())


def by_seat(state: RunState) -> dict[Seat, list[Usage | None]]:
    """One CLI may both build and review, and each of its seats has a bill of its own."""
    seats: dict[Seat, list[Usage | None]] = {}
    for turn in state.turns.values():
        seats.setdefault((turn.session, str(turn.role)), []).append(turn.usage)
    return seats


def of_run(state: RunState) -> Turns:
    return [turn.usage for turn in state.turns.values()]


def as_json(turns: Turns) -> dict[str, Any]:
    return dataclasses.asdict(total(turns))


def seats_as_json(seats: Mapping[Seat, Turns]) -> list[dict[str, Any]]:
    return [
        {"agent": name, "role": role, **as_json(turns)} for (name, role), turns in seats.items()
    ]


def tokens(turns: Turns, field: str = "tokens", partial: str = "at least {}") -> str:
    """`field` may also be `input_tokens` or `output_tokens`."""
    return _sum([usage and getattr(usage, field) for usage in turns], "{:,}", partial)


def money(turns: Turns, partial: str = "at least {}") -> str:
    costs = [usage.cost_usd if usage else None for usage in turns]
    is_below_a_cent = 0 < sum(filter(None, costs)) < 0.01
    return _sum(costs, "${:.4f}" if is_below_a_cent else "${:,.2f}", partial)


def in_brief(turns: Turns) -> str:
    """For a column: dollars, or else tokens."""
    sums = total(turns)
    if sums.cost_usd is not None:
        return money(turns, partial="{}+")
    return "" if sums.tokens is None else tokens(turns, partial="{}+") + " tokens"


def table_rows(seats: Mapping[Seat, Turns]) -> list[list[str]]:
    rows = [["Agent", "Role", "Turns", "Tokens in", "Tokens out", "Cost"]]
    every_turn = [usage for turns in seats.values() for usage in turns]
    for seat, turns in [*seats.items(), (("In all", ""), every_turn)]:
        counts = [tokens(turns, field) for field in ("input_tokens", "output_tokens")]
        rows.append([*seat, str(len(turns)), *counts, money(turns)])
    return rows


def in_words(turns: Turns) -> str:
    """`3 turns, 1,500 tokens (1,200 in, 300 out), $0.02`."""
    sums = total(turns)
    words = [counted(sums.turns, "turn")]
    if sums.tokens is None:
        words.append("tokens unknown")
    else:
        inputs, outputs = (tokens([sums], field) for field in ("input_tokens", "output_tokens"))
        words.append(f"{tokens(turns)} tokens ({inputs} in, {outputs} out)")
    words.append("cost unknown" if sums.cost_usd is None else money(turns))
    if 0 < sums.unmeasured_turns < sums.turns:
        return f"{', '.join(words)}; {counted(sums.unmeasured_turns, 'turn')} unknown"
    return ", ".join(words)


def _sum(amounts: Sequence[Any], form: str, partial: str) -> str:
    """A sum that lacks some of its parts must not pass for the whole."""
    known = [amount for amount in amounts if amount is not None]
    if not known:
        return "unknown"
    shown = form.format(sum(known))
    return shown if len(known) == len(amounts) else partial.format(shown)
