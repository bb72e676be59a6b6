"""The one validated value that a run is given."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

# These belong to the command at hand, or are read afresh so that a mended one takes effect.
_NOT_STORED = ("json", "team", "profiles", "origins", "warnings", "plan_text")


class Member(NamedTuple):
    """One session of the team that `mam.up` starts."""

    name: str
    role: str
    agent: str = ""
    command: tuple[str, ...] = ()
    args: tuple[str, ...] = ()
    shell: bool = False


@dataclass(frozen=True)
class Options:
    task: str
    creator: str | None
    planner: str | None
    plan: bool
    plan_talk: int
    plan_text: str | None
    approve_plan: bool
    reviewer: tuple[str, ...]
    all_reviewer: bool
    fresh_reviewers: bool
    max_loop: int
    max_rebut: int
    check: tuple[str, ...]
    check_timeout: float
    ignore: tuple[str, ...]
    commit: bool
    branch: str | None
    rules: str | None
    templates: str | None
    focus: Mapping[str, str]
    turn_timeout: float
    wait_timeout: float
    notify: str | None
    verbose: bool
    cleanup: bool
    json: bool
    team: tuple[Member, ...]
    profiles: Mapping[str, Mapping[str, Any]]
    origins: Mapping[str, str]  # the layer that each value came from
    warnings: tuple[str, ...]

    def stored(self) -> dict[str, Any]:
        """What the journal keeps, in a form that reads back as a layer."""
        names = (field.name for field in dataclasses.fields(self))
        values = {name: getattr(self, name) for name in names if name not in _NOT_STORED}
        return {name: list(v) if isinstance(v, tuple) else v for name, v in values.items()}
