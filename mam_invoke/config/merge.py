"""Settling the layers into one value: the highest layer that sets a choice decides it."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mam_invoke.config.layers import FLAG_LAYER, Layer, defaults, digests
from mam_invoke.config.table import OPTIONS
from mam_invoke.config.value import Options
from mam_invoke.system import files, limits
from mam_invoke.system.errors import MamError
from mam_invoke.system.patterns import Patterns

MISSING = "Missing required arguments: --creator (or --target-agent) and --task must be provided."
_ONE_CHOICE = (("task", "task_file"), ("creator", "target_agent"), ("reviewer", "all_reviewer"))


def merge(layers: Sequence[Layer], read_files: bool = True) -> Options:
    """`layers` has the highest first. Without `read_files`, no task or plan file is opened."""
    configured = digests([layer for layer in layers if layer.name != FLAG_LAYER])
    layers = [*layers, defaults()]
    values: dict[str, Any] = {}
    origins: dict[str, str] = {}
    for name, option in OPTIONS.items():
        choice = next((names for names in _ONE_CHOICE if name in names), (name,))
        layer = _highest(layers, *choice)
        value = layer.values.get(name)
        values[name] = option.off if value in (None, "") else value
        origins[name] = layer.name

    _settle_creator(values)
    _settle_planning(layers, values, origins)
    _settle_landing(layers, values, origins)
    _settle_place(layers, values)
    _read_files(values, read_files)
    if values["templates"]:
        values["templates"] = os.path.abspath(values["templates"])
    if values["protect"]:
        Patterns(values["protect"]).validate()
    values["profiles"] = _merged_profiles(layers)
    ignored = tuple(warning for layer in layers for warning in layer.warnings)
    warnings = ignored + _deprecations(layers)
    return Options(
        **values,
        origins=origins,
        sources=tuple(layer.name for layer in layers),
        warnings=warnings,
        ignored_config=ignored,
        configured=configured,
    )


def _settle_creator(values: dict[str, Any]) -> None:
    creator, alias = values["creator"], values["target_agent"]
    if alias and creator and alias != creator:
        raise MamError(
            "Conflicting creator sessions specified via --creator and --target-agent: "
            f"'{creator}' vs '{alias}'"
        )
    values["creator"] = creator or alias


def _settle_landing(
    layers: Sequence[Layer], values: dict[str, Any], origins: dict[str, str]
) -> None:
    """Landing needs a worktree, so turning the worktree off in a higher layer turns both off."""
    if not values["land"]:
        return
    layer = _highest(layers, "land", "worktree")
    if layer.values.get("worktree") is False and "land" not in layer.values:
        values["land"], origins["land"] = False, layer.name
    elif layer.values.get("worktree") is False and layer.name == FLAG_LAYER:
        raise MamError("--land and --no-worktree contradict each other. Give one of them.")
    else:
        values["worktree"], origins["worktree"] = True, layer.name


def _settle_place(layers: Sequence[Layer], values: dict[str, Any]) -> None:
    """The higher of --in-place and --worktree turns the other off."""
    if not (values["in_place"] and values["worktree"]):
        return
    on = next(x for x in layers if any(map(x.values.get, ("in_place", "worktree", "land"))))
    if not on.values.get("in_place"):
        values["in_place"] = False
    elif on.values.get("worktree") or on.values.get("land"):
        raise MamError(f"in_place contradicts worktree and land ({on.name}). Give one of them.")
    else:
        values["worktree"] = values["land"] = False


def _deprecations(layers: Sequence[Layer]) -> tuple[str, ...]:
    for layer in layers:
        if layer.name != FLAG_LAYER and "target_agent" in layer.values:
            return (f"mam.target_agent is deprecated; use mam.creator ({layer.name})",)
    return ()


def _highest(layers: Sequence[Layer], *names: str) -> Layer:
    return next((x for x in layers if any(name in x.values for name in names)), layers[-1])


def _settle_planning(
    layers: Sequence[Layer], values: dict[str, Any], origins: dict[str, str]
) -> None:
    layer = _highest(layers, "plan", "planner")
    implied = bool(layer.values.get("planner")) or layer.name == FLAG_LAYER
    values["plan"], origins["plan"] = layer.values.get("plan", implied), layer.name
    if not values["plan"]:
        if layer.name == FLAG_LAYER and "planner" in layer.values:
            raise MamError("--planner and --no-plan contradict each other. Give one of them.")
        values["planner"], origins["planner"] = None, layer.name


def _read_files(values: dict[str, Any], wanted: bool) -> None:
    task_file, plan_file = values["task_file"], values["plan_file"]
    if task_file and values["task"]:
        raise MamError("Both --task and --task-file were given. Give one of them.")
    if task_file and wanted:
        values["task"] = _read_document(task_file, "task")
    task = values["task"] or ""
    if len(task.encode()) > limits.TASK_BYTES:
        raise MamError(
            f"The task is larger than the limit of {limits.TASK_BYTES // limits.MIB} MiB. "
            "Put the detail in a file of the repo, and name that file in the task."
        )
    values["task"] = task if task.strip() else ""
    values["plan_text"] = _read_document(plan_file, "plan") if plan_file and wanted else None


def _read_document(path: str, what: str) -> str:
    if path == "-":
        data = files.read_stream(sys.stdin.buffer, limits.TASK_BYTES, "stdin") if sys.stdin else b""
        text = files.as_text(data, "stdin")
    else:
        text = files.read_text(Path(path), limits.TASK_BYTES)
    if not text.strip():
        raise MamError(f"The {what} in {'stdin' if path == '-' else path} is empty. Write one.")
    return text.rstrip().lstrip("\n")


def _merged_profiles(layers: Sequence[Layer]) -> dict[str, dict[str, Any]]:
    profiles: dict[str, dict[str, Any]] = {}
    for layer in reversed(layers):
        for name, fields in layer.values.get("profiles", {}).items():
            profiles.setdefault(name, {}).update(fields)
    return profiles
