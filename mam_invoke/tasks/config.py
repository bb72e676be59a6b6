"""Invoke's config as layers."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from invoke.config import Config

from mam_invoke.system.errors import MamError
from mam_invoke.tasks.invoke_internals import (
    FILE_LEVELS,
    file_of,
    project_prefix,
    runtime_path,
    values_of,
)

if TYPE_CHECKING:
    from mam_invoke.config.layers import Layer
    from mam_invoke.config.value import Options
    from mam_invoke.git.repository import Repository


def layers_of(config: Config) -> "list[Layer]":
    """Highest first."""
    from mam_invoke.config import layers

    def from_file(level: str) -> "Layer":
        path = file_of(config, level)
        if path and path.suffix in (".yaml", ".yml"):
            return layers.from_file(path)
        folder = path.parent if path else None
        return layers.from_config(str(path or level), values_of(config, level), folder)

    # Invoke silently ignores it, and its reviewers and checks would go with it.
    if runtime_path(config) and not file_of(config, "runtime"):
        raise MamError(f"The config file {runtime_path(config)} does not exist. Check the path.")
    return [
        layers.from_config("Python", values_of(config, "modifications")),
        layers.from_config("Python", values_of(config, "overrides")),
        from_file("runtime"),
        layers.from_environment(os.environ),
        *map(from_file, ("project", "user", "system")),
        layers.from_config("collection", values_of(config, "collection")),
        layers.from_config("collection", values_of(config, "defaults")),
    ]


def config_files(config: Config) -> list[Path]:
    paths = [file_of(config, level) for level in FILE_LEVELS]
    return [path for path in paths if path]


def tasks_folder(config: Config) -> Path | None:
    """The folder of `tasks.py` and `invoke.yaml`."""
    prefix = project_prefix(config)
    return Path(prefix).absolute() if prefix else None


def repository_of(config: Config) -> "Repository":
    from mam_invoke.git import repository

    return repository.find(Path.cwd(), tasks_folder(config))


def settings_of(config: Config, flags: Mapping[str, Any] | None = None) -> "Options":
    """The options, for a task that starts no run itself."""
    from mam_invoke.config.layers import from_flags
    from mam_invoke.config.merge import merge

    return merge([from_flags(flags or {}), *layers_of(config)], read_files=False)
