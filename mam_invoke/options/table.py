"""Every option, declared once. Flags, config keys, variables and `--dry` all come from here."""

from typing import NamedTuple


class Option(NamedTuple):
    name: str
    kind: str  # a key of `coerce.READERS`
    default: object
    help: str


DEFAULT_IGNORE = ("*.log", "nohup.out", "__pycache__", "*.swp", ".DS_Store")

FLAGS = (
    Option("task", "text", None, "The work to do."),
    Option("task_file", "path", None, "Read the task from this file; - is stdin."),
    Option("creator", "name", None, "The session that builds."),
    Option("target_agent", "name", None, "Alias of --creator."),
    Option("planner", "name", None, "The session that plans. Implies --plan."),
    Option("plan", "switch", False, "Plan with the first running session whose role is planner."),
    Option("plan_talk", "count", 1, "Exchanges between creator and planner (default 1)."),
    Option("plan_file", "path", None, "Build from the plan in this file."),
    Option("approve_plan", "switch", False, "Stop for your approval after planning."),
    Option("reviewer", "names", None, "Sessions that review, as A,B. Repeatable."),
    Option("all_reviewer", "switch", False, "Add every running session whose role is reviewer."),
    Option("fresh_reviewers", "switch", False, "Clear each reviewer's context for this run."),
    Option("max_loop", "rounds", 3, "Rounds of building and review (default 3)."),
    Option("max_rebut", "count", 1, "Rebuttals in each round (default 1)."),
    Option("check", "commands", None, "A command, or task:NAME, that must pass. Repeatable."),
    Option("check_timeout", "time", "30m", "Time for each check (default 30m)."),
    Option("ignore", "patterns", DEFAULT_IGNORE, "Untracked files to leave out. Repeatable."),
    Option("commit", "switch", False, "Commit the approved change."),
    Option("branch", "name", None, "Work on a new branch of this name."),
    Option("rules", "rules", None, "Rules to add to every request."),
    Option("templates", "path", None, "A folder of request templates that replace ours."),
    Option("turn_timeout", "time", "60m", "Time for an agent's work on one turn (default 60m)."),
    Option("wait_timeout", "time", "6h", "Time to wait on you or a usage limit (default 6h)."),
    Option("notify", "text", None, "A command to run when the run ends or needs you."),
    Option("verbose", "switch", False, "Also print each request and reply."),
    Option("cleanup", "switch", False, "Delete an approved run's files and snapshots."),
    Option("json", "switch", False, "Print the result object, and nothing else, on stdout."),
)
CONFIG_ONLY = (
    Option("focus", "focus", None, "What each reviewer looks at most closely."),
    Option("team", "team", None, "The sessions that mam.up starts."),
    Option("profiles", "profiles", None, "Agent profiles to add or adjust."),
)
OPTIONS = {option.name: option for option in FLAGS + CONFIG_ONLY}
LIST_KINDS = ("names", "commands", "patterns")


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")
