"""What happens when the user names nobody."""

import dataclasses
import shlex

from mam_invoke.agents.catalog import with_user_profiles
from mam_invoke.config.merge import merge
from mam_invoke.config.value import Options
from mam_invoke.journal.words import Role
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import one_line
from mam_invoke.team.members import has_role, installed_pair

_ROLE_OPTIONS = ("creator", "target_agent", "reviewer", "all_reviewer")
_ONLY_CREATOR = "  Only the creator is missing. Name it, or set mam.creator in invoke.yaml.\n"


def with_team_roles(options: Options) -> Options:
    """A configured team with one creator supplies the creator and the reviewers."""
    if any(options.origins.get(name, "default") != "default" for name in _ROLE_OPTIONS):
        return options
    creators = [member.name for member in options.team if has_role(member, Role.CREATOR)]
    if len(creators) != 1:
        return options
    reviewers = [member.name for member in options.team if has_role(member, Role.REVIEWER)]
    origin = options.origins["team"]
    return dataclasses.replace(
        options,
        creator=creators[0],
        reviewer=tuple(name for name in reviewers if name not in creators),
        origins={**options.origins, "creator": origin, "reviewer": origin},
    )


def line_to_copy(options: Options) -> str:
    """What is missing and a command that would work, after "Missing required arguments"."""
    lead_in = _ONLY_CREATOR if options.task else ""
    return f"{lead_in}  For example: {invocation('loop')} {example_arguments(options)}"


def example_arguments(options: Options | None = None) -> str:
    """Those of a first run, with the agent CLIs that are on PATH unless a creator is set."""
    options = with_team_roles(options or merge([]))
    profiles = with_user_profiles(options.profiles).values()
    pair = installed_pair(each for each in profiles if each.headless_mode and each.command)
    creator, reviewer = [each.name for each in pair] if pair else ["claude", "codex"]
    roles = ["--creator", creator, "--reviewer", ",".join(options.reviewer) or reviewer]
    task = options.task
    if not task or task != one_line(task):
        task = "Say what to do"
    return shlex.join([*([] if options.creator else roles), "--task", task])
