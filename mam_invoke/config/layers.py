"""One source of options, read and checked on its own."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mam_invoke.config import misplaced
from mam_invoke.config.coerce import READERS
from mam_invoke.config.table import FLAGS, LIST_KINDS, OPTIONS, flag_of
from mam_invoke.system import yamltext
from mam_invoke.system.errors import MamError, did_you_mean
from mam_invoke.system.text import one_line, plain_key
from mam_invoke.system.yamltext import is_null, where

FLAG_LAYER = "flag"
ENV_PREFIX = "INVOKE_MAM_"


class Layer(NamedTuple):
    name: str  # as `--dry` shows it
    values: dict[str, Any]  # only what this layer sets
    warnings: tuple[str, ...] = ()


def from_flags(flags: Mapping[str, Any]) -> Layer:
    """The flags of a command, or the keyword arguments of a call. None means not given."""
    given = {name: value for name, value in flags.items() if value is not None}
    for name in (option.name for option in FLAGS if option.kind in LIST_KINDS):
        if given.pop(f"no_{name}", False):
            if given.get(name):
                both = f"{flag_of(name)} and {flag_of('no_' + name)}"
                raise MamError(f"{both} contradict each other. Give one of them.")
            given[name] = []
    for name in given:
        if name not in OPTIONS:
            raise MamError(f"There is no option '{name}'. {did_you_mean(name, OPTIONS)}")
    return Layer(FLAG_LAYER, {name: _read(name, v, flag_of(name)) for name, v in given.items()})


def from_environment(environment: Mapping[str, str]) -> Layer:
    known = {ENV_PREFIX + option.name.upper(): option.name for option in FLAGS}
    values = {}
    for variable, value in environment.items():
        if variable in known and (value.strip() or known[variable] == "reviewer"):
            values[known[variable]] = _read(known[variable], value, variable)
        elif variable.startswith(ENV_PREFIX) and variable not in known:
            raise MamError(f"{variable} is not an option. {did_you_mean(variable, known)}")
    return Layer("environment", values)


def from_file(path: Path) -> Layer:
    """A YAML config file, read again because Invoke's reader turns `no` and `010` into others."""
    return from_config(str(path), yamltext.load_config(path), path.parent)


def from_config(name: str, config: Any, folder: Path | None = None) -> Layer:
    """The `mam` section of a config. Relative paths in it start at `folder`."""
    if config is not None and not isinstance(config, dict):
        raise MamError(f"{where(config, name)}: a config is a mapping. Put options under 'mam:'.")
    sections = {key: value for key, value in (config or {}).items() if plain_key(key) == "mam"}
    # A config that is no file is the project's own Python, with no indentation to lose.
    warnings = tuple(misplaced.warnings_for(config or {}, name)) if folder else ()
    section = next(iter(yamltext.fields(sections, name).values()), None)
    if is_null(section):
        return Layer(name, {}, warnings)
    if not isinstance(section, dict):
        raise MamError(
            f"{where(sections, name)}: 'mam' must hold options, such as 'creator: NAME'."
        )
    values = {}
    for key, value in yamltext.fields(section, name).items():
        if key not in OPTIONS:
            suggestion = did_you_mean(key, OPTIONS)
            raise MamError(f"{key.where}: mam has no option '{one_line(key)}'. {suggestion}")
        if not is_null(value):
            read = _read(key, value, f"{key.where}: mam.{key}")
            is_relative = folder and OPTIONS[key].kind == "path" and read not in ("", "-")
            values[str(key)] = os.path.join(str(folder), read) if is_relative else read
    return Layer(name, values, warnings)


def from_run(name: str, stored: Mapping[str, Any]) -> Layer:
    """A run's stored options. It sets all of them, so that today's config adds nothing.

    An option that is newer than the run is off, as it was while that ran.
    """
    known = {key: value for key, value in stored.items() if key in OPTIONS}
    values: dict[str, Any] = {"plan_file": None, "tests": OPTIONS["tests"].default}
    for option in OPTIONS.values():
        # A later phase may need a creator or a planner that the run has not had yet.
        if option.stored and option.name not in ("creator", "planner"):
            values.setdefault(option.name, option.off)
    return Layer(name, values | from_config(name, {"mam": known}).values)


def defaults() -> Layer:
    return from_config("default", {"mam": {name: o.default for name, o in OPTIONS.items()}})


def _read(name: str, value: Any, label: str) -> Any:
    return READERS[OPTIONS[name].kind](value, label)


def digests(layers: Sequence[Layer]) -> dict[str, str]:
    """Of each option that these layers set. No value is kept, since one may hold a key."""
    values = {name: value for layer in reversed(layers) for name, value in layer.values.items()}
    names = [option.name for option in FLAGS if option.stored and option.name in values]
    return {name: hashlib.sha256(repr(values[name]).encode()).hexdigest()[:8] for name in names}
