"""The options of a run, each declared once.

Flags, config keys, variables, Python keywords, `--help` and `--dry` all come from `Options`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

DEFAULT_IGNORE = ("*.log", "nohup.out", "__pycache__", "*.swp", ".DS_Store")
DEFAULT_TESTS = (
    *("test/", "tests/", "spec/", "specs/", "__tests__/", "__snapshots__/", "testdata/", "/t/"),
    *("Tests/", "*.Tests/", "*.Test/", "androidTest/", "e2e/"),
    *("test_*", "*_test.*", "*_tests.*", "*-test.*", "*_unittest.*", "*_spec.*", "*_SUITE.erl"),
    *("*.test.*", "*.spec.*", "*.cy.*", "*Test.*", "*Tests.*", "*Spec.*", "*IT.java"),
    *("test.*", "tests.*", "conftest.py", "*.bats", "*.feature"),
)

# The groups of `--help`.
TASK = "The task"
AGENTS = "Who works on it"
PLANNING = "Planning"
CHECKS = "Checks"
GIT = "Git"
LIMITS = "Limits"
REQUESTS = "What agents are told"
OUTPUT = "Output"


class Member(NamedTuple):
    """One agent of the configured team."""

    name: str
    role: str
    agent: str = ""
    command: tuple[str, ...] = ()
    args: tuple[str, ...] = ()
    shell: bool = False
    headless: bool = False


def _option(
    group: str | None, kind: str, help: str, default: object = None, stored: bool = True
) -> Any:
    """An option with no group is a config key only. `kind` is a key of `coerce.READERS`.

    One that is not `stored` belongs to the command at hand, or is read again on resume.
    """
    facts = {"group": group, "kind": kind, "help": help, "default": default, "stored": stored}
    return field(metadata=facts)


@dataclass(frozen=True)
class Options:
    """The one validated value that a run is given."""

    plan_text: str | None  # what `plan_file` holds
    origins: Mapping[str, str]  # the layer that each value came from
    sources: tuple[str, ...]  # the names of all layers; that of a config file is its path
    warnings: tuple[str, ...]
    ignored_config: tuple[str, ...]  # those of the warnings that say a config line has no effect
    configured: Mapping[str, str]  # `layers.digests` of all but the flags

    task: str = _option(TASK, "text", "The work to do.")
    task_file: str | None = _option(
        TASK, "path", "Read the task from this file; - is stdin.", stored=False
    )

    creator: str | None = _option(AGENTS, "name", "Who builds: a session, or a CLI such as claude.")
    target_agent: str | None = _option(AGENTS, "name", "Another name for --creator.", stored=False)
    planner: str | None = _option(AGENTS, "name", "Who plans. Implies --plan.")
    reviewer: tuple[str, ...] = _option(AGENTS, "names", "Who reviews, as A,B. Repeatable.")
    all_reviewer: bool = _option(
        AGENTS, "switch", "Add every running session whose role is reviewer.", False
    )
    fresh_reviewers: bool = _option(
        AGENTS, "switch", "Clear each reviewer's context for this run.", False
    )
    fallback: tuple[str, ...] = _option(
        AGENTS, "pairs", "When A hits a usage limit, B takes its place. Repeatable."
    )

    plan: bool = _option(
        PLANNING, "switch", "Plan with the first running session whose role is planner.", False
    )
    plan_talk: int = _option(
        PLANNING, "count", "How often the creator may comment on the plan (default 1).", 1
    )
    plan_file: str | None = _option(
        PLANNING, "path", "Build from the plan in this file.", stored=False
    )
    approve_plan: bool = _option(
        PLANNING, "switch", "Stop for your approval after planning.", False
    )

    check: tuple[str, ...] = _option(
        CHECKS, "commands", "A command, or task:NAME, that must pass. Repeatable."
    )
    check_timeout: float = _option(CHECKS, "time", "Time for each check (default 30m).", "30m")
    check_retries: int = _option(
        CHECKS, "count", "Run a failed check again, up to this many times (default 0).", 0
    )
    baseline: bool = _option(
        CHECKS, "switch", "Run the checks before the first turn, unless --no-baseline.", True
    )
    protect: tuple[str, ...] = _option(
        CHECKS, "paths", "Paths that must not change, as in .gitignore. Repeatable."
    )
    prove: bool = _option(
        CHECKS, "switch", "The change's tests must fail without the rest of the change.", False
    )
    tests: tuple[str, ...] = _option(None, "paths", "Which paths are tests.", DEFAULT_TESTS)

    commit: bool = _option(GIT, "switch", "Commit the approved change.", False)
    branch: str | None = _option(GIT, "name", "Work on a new branch of this name.")
    worktree: bool = _option(GIT, "switch", "Start from HEAD, and commit on a new branch.", False)
    in_place: bool = _option(GIT, "switch", "Work in your folder, not in a checkout.", False)
    setup: tuple[str, ...] = _option(
        GIT, "commands", "A command that prepares each new checkout. Repeatable."
    )
    land: bool = _option(
        GIT, "switch", "Bring the approved commit onto your branch. Implies --worktree.", False
    )
    ignore: tuple[str, ...] = _option(
        GIT, "patterns", "Untracked files to leave out of the change. Repeatable.", DEFAULT_IGNORE
    )

    max_loop: int = _option(LIMITS, "rounds", "Rounds of building and review (default 3).", 3)
    max_rebut: int = _option(
        LIMITS, "count", "How often the creator may object in a round (default 1).", 1
    )
    max_tokens: int | None = _option(
        LIMITS, "tokens", "Pause the run once it has used this many tokens, or 'off'."
    )
    max_cost: float | None = _option(
        LIMITS, "dollars", "Pause once the run, or the whole queue, has cost this much, or 'off'."
    )
    turn_timeout: float = _option(
        LIMITS, "time", "Time for an agent's work on one turn (default 60m).", "60m"
    )
    wait_timeout: float = _option(
        LIMITS, "time", "Time to wait for you, or for a usage limit to end (default 6h).", "6h"
    )

    rules: str | None = _option(REQUESTS, "rules", "Rules to add to every request.")
    templates: str | None = _option(
        REQUESTS, "path", "A folder of request templates that replace ours."
    )
    focus: Mapping[str, str] = _option(None, "focus", "What each reviewer looks at most closely.")

    notify: str | None = _option(OUTPUT, "text", "A command to run when the run ends or needs you.")
    verbose: bool = _option(OUTPUT, "switch", "Also print each request and reply.", False)
    cleanup: bool = _option(
        OUTPUT, "switch", "Delete an approved run's files and snapshots.", False
    )
    json: bool = _option(
        OUTPUT, "switch", "Print only the result on stdout, as JSON.", False, stored=False
    )

    team: tuple[Member, ...] = _option(None, "team", "The project's agents.", stored=False)
    profiles: Mapping[str, Mapping[str, Any]] = _option(
        None, "profiles", "Agent profiles to add or adjust.", stored=False
    )

    @property
    def fallbacks(self) -> dict[str, str]:
        """Who takes the place of each agent that stops on a usage limit."""
        return dict(pair.split("=") for pair in self.fallback)

    def stored(self) -> dict[str, Any]:
        """What the journal keeps, in a form that `layers.from_run` reads back."""
        values = {}
        for declared in fields(self):
            if declared.metadata.get("stored"):
                value = getattr(self, declared.name)
                values[declared.name] = list(value) if isinstance(value, tuple) else value
        return values
