"""All that depends on Invoke's private parts. The tests run it on both major versions."""

import os
from pathlib import Path
from typing import Any

from invoke.config import AmbiguousMergeError, Config
from invoke.env import Environment
from invoke.exceptions import Exit, UncastableEnvVar
from invoke.parser.parser import ParseMachine
from invoke.util import yaml  # type: ignore[attr-defined]

FILE_LEVELS = ("runtime", "project", "user", "system")  # highest first


def values_of(config: Config, level: str) -> Any:
    """What one level holds, such as `project` or `overrides`. Invoke only offers their merge."""
    return getattr(config, f"_{level}")


def file_of(config: Config, level: str) -> Path | None:
    path = getattr(config, f"_{level}_path")
    # Invoke also counts a `.py` file as found when there is none.
    found = getattr(config, f"_{level}_found") and os.path.exists(path)
    return Path(path).absolute() if found else None


def runtime_path(config: Config) -> str | None:
    """What `-f` was given, whether or not that file exists."""
    path = config._runtime_path
    return str(path) if path else None


def project_prefix(config: Config) -> str | None:
    """The folder in which Invoke found `tasks.py`."""
    prefix = config._project_prefix
    return str(prefix) if prefix else None


class ScriptConfig(Config):
    """The config of the `mam` script, which explains a file that Invoke would crash on."""

    def _load_yaml(self, path: os.PathLike[str]) -> Any:
        os.stat(path)  # tells Invoke whether it exists; `options` reads it
        return {}

    _load_yml = _load_yaml

    def _load_json(self, path: os.PathLike[str]) -> Any:
        try:
            return super()._load_json(path)
        except ValueError as error:
            raise Exit(f"ERROR: {path} is not valid JSON ({error}). Fix it.") from None


def leave_our_variables_to_us() -> None:
    """Invoke casts INVOKE_MAM_* to the type in the config, and crashes on a list or a bad number.

    That happens before any task runs, so there is no other place to prevent it. We read these
    variables ourselves; all others are treated as before.
    """
    set_path = getattr(Environment, "_path_set", None)

    def set_path_leniently(environment: Environment, path: Any, value: str) -> None:
        try:
            set_path(environment, path, value)  # type: ignore[misc]
        except (UncastableEnvVar, TypeError, ValueError):
            if str(path[0]).lower() != "mam":
                raise

    if set_path:
        Environment._path_set = set_path_leniently  # type: ignore[method-assign, assignment]


def explain_broken_yaml() -> None:
    """Invoke reads the project's config after `tasks.py`, and a slip in it gives a traceback."""
    load_yaml = Config._load_yaml

    def load_or_explain(config: Config, path: os.PathLike[str]) -> Any:
        try:
            return load_yaml(config, path)
        except (yaml.YAMLError, ValueError):
            from mam_invoke.config.unreadable import why_invoke_cannot_read
            from mam_invoke.system.text import printable

            if problem := why_invoke_cannot_read(Path(path)):
                raise Exit(f"ERROR: {printable(problem)}") from None
            raise

    Config._load_yaml = Config._load_yml = load_or_explain  # type: ignore[method-assign, assignment]


def leave_our_sections_to_us() -> None:
    """Invoke crashes when one file has a mapping where another has an empty key, such as `mam:`.

    We merge these sections ourselves, so then Invoke does without them.
    """
    merge = Config.merge

    def merge_leniently(config: Config) -> None:
        try:
            merge(config)
        except AmbiguousMergeError:
            files = [values_of(config, level) for level in FILE_LEVELS]
            sections = [(values, values.pop("mam")) for values in files if "mam" in (values or ())]
            try:
                merge(config)
            finally:
                for values, section in sections:
                    values["mam"] = section

    Config.merge = merge_leniently  # type: ignore[method-assign, assignment]


def refuse_bare_repeats(our_kind: type[Any]) -> None:
    """Invoke ignores a repeated flag with no value, which would drop a reviewer or a check."""
    switch_to_flag = ParseMachine.switch_to_flag

    def switch_and_await_value(parser: ParseMachine, flag: str, inverse: bool = False) -> None:
        switch_to_flag(parser, flag, inverse)
        if isinstance(parser.flag, our_kind):
            parser.flag.raw_value = None

    ParseMachine.switch_to_flag = switch_and_await_value  # type: ignore[method-assign, assignment]
