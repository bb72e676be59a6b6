"""Giving an agent's place to another: by `--replace`, or by `--fallback` on a usage limit."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from mam_invoke.engine.run import Run
from mam_invoke.journal.events.run import FellBack
from mam_invoke.journal.turn import Turn


def with_replacement(options: Mapping[str, Any], old: str, new: str) -> dict[str, Any]:
    """The stored options that change when `new` takes every place of `old`, and its focus."""
    changed: dict[str, Any] = {role: new for role in ("creator", "planner") if options[role] == old}
    reviewers = (new if name == old else name for name in options["reviewer"])
    changed["reviewer"] = tuple(dict.fromkeys(reviewers))
    focus = dict(options["focus"])
    if old in focus:
        focus.setdefault(new, focus[old])
    return {**changed, "focus": focus}


def successor(run: Run, turn: Turn) -> str | None:
    """Never one that has hit its own limit, so two cannot pass a turn back and forth."""
    new = run.options.fallbacks.get(turn.session)
    if new and new not in run.state.team.replaced and (turn.role, new) in run.team().agents:
        return new
    return None


def take_over(run: Run, old: str, new: str) -> None:
    changed = with_replacement(run.options.stored(), old, new)
    run.options = dataclasses.replace(run.options, **changed)
    options, headless = run.options.stored(), run.team().headless
    run.record(FellBack(old=old, new=new, options=options, headless=headless))
    run.warn(f"'{old}' stopped on a usage limit, so '{new}' took its place (--fallback)")
