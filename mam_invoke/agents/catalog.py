"""One folder for each agent CLI, and the user's own profiles from `invoke.yaml`."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from typing import Any

from mam_invoke.agents.agy import profile as agy
from mam_invoke.agents.claude import profile as claude
from mam_invoke.agents.claude.records import ClaudeRecords
from mam_invoke.agents.codex import profile as codex
from mam_invoke.agents.codex.records import CodexRecords
from mam_invoke.agents.gemini import profile as gemini
from mam_invoke.agents.hermes import profile as hermes
from mam_invoke.agents.opencode import profile as opencode
from mam_invoke.agents.profile import GENERIC, SCRIPT, Profile
from mam_invoke.agents.screen import ScreenRules
from mam_invoke.system.errors import MamError, did_you_mean
from mam_invoke.system.yamltext import where

_CLIS = (claude, codex, gemini, opencode, hermes, agy)
BUILT_IN = (*(cli.PROFILE for cli in _CLIS), GENERIC, SCRIPT)
RECORDS = {"claude": ClaudeRecords, "codex": CodexRecords}
TESTED = {cli.name: cli.tested_version for cli in BUILT_IN if cli.tested_version}

# In invoke.yaml a profile is flat: its own fields stand beside those of its screen rules.
_OWN_FIELDS = (
    "maker", "command", "headless", "process", "clear", "ignore_file", "inline", "script",
    "records",
)  # fmt: skip
_SCREEN_FIELDS = tuple(f.name for f in dataclasses.fields(ScreenRules) if f.type is str)
_USER_FIELDS = (*_OWN_FIELDS, *_SCREEN_FIELDS)
_PATTERN_FIELDS = ("process", *_SCREEN_FIELDS)


def with_user_profiles(settings: Mapping[str, Mapping[str, Any]]) -> dict[str, Profile]:
    """Every profile by name. `settings` adjusts built-in ones and adds others."""
    profiles = {profile.name: profile for profile in BUILT_IN}
    for name, given in settings.items():
        changes = dict(given)
        base = changes.pop("base", name if name in profiles else GENERIC.name)
        if base.lower() not in profiles:
            raise MamError(
                f"{where(base, 'mam.profiles')}: profile '{name}' is based on '{base}', "
                f"which does not exist. {did_you_mean(base, profiles)}"
            )
        for key, value in changes.items():
            _check_field(name, key, value)
        if base.lower() != name:
            changes.setdefault("process", "")  # a variant does not claim the process of its base
        if "headless" in changes:
            changes["headless_mode"] = None
        patterns = {key: changes.pop(key) for key in _SCREEN_FIELDS if key in changes}
        original = profiles[base.lower()]
        screen = dataclasses.replace(original.screen, **patterns)
        profiles[name] = dataclasses.replace(original, name=name, screen=screen, **changes)
    return profiles


def recognise(names: Sequence[str], profiles: Mapping[str, Profile]) -> Profile | None:
    """The profile for a process that goes by `names`. The user's own come first."""
    for profile in reversed(list(profiles.values())):
        if profile.process and any(re.search(profile.process, name) for name in names):
            return profile
    return None


def _check_field(profile: str, key: str, value: Any) -> None:
    place = f"{where(key, 'mam.profiles')}: profile '{profile}'"
    if key not in _USER_FIELDS:
        raise MamError(f"{place} has no field '{key}'. {did_you_mean(key, _USER_FIELDS)}")
    if key in _PATTERN_FIELDS:
        try:
            pattern = re.compile(value)
        except re.error as error:
            raise MamError(
                f"{place}: '{key}' is not a regular expression ({error}). Fix it."
            ) from None
        if key == "box" and value and "text" not in pattern.groupindex:
            raise MamError(f"{place}: 'box' must mark what is typed. Add a group (?P<text>...).")
