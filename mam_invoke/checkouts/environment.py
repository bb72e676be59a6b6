"""What makes the programs in a checkout use its code and its own copies of the dependencies."""

import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from mam_invoke.checkouts import dependencies, python_layer, relocation
from mam_invoke.checkouts.dependencies import is_venv
from mam_invoke.checkouts.places import short_hash
from mam_invoke.checkouts.relocation import Moves
from mam_invoke.git.folders import support_of
from mam_invoke.system import programs

NUMBER = "MAM_CHECKOUT_NUMBER"
ORIGIN = "MAM_MAIN_CHECKOUT"
TASKS = "MAM_TASKS"
TASKS_PYTHON = "MAM_TASKS_PYTHON"
_NAMING_VENVS = ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")
_SEARCH_PATHS = ("PYTHONPATH", "MYPYPATH", "NODE_PATH")
_CARGO_FOLDERS = {"target-dir": "CARGO_TARGET_DIR", "build-dir": "CARGO_BUILD_BUILD_DIR"}


class Environment:
    """That of one checkout, made after a model: the user's folder, or another checkout."""

    def __init__(
        self, top: Path, sources: Sequence[Path], given: Mapping[str, str], tasks_python: str | None
    ) -> None:
        """The model is the first of `sources`, with the variables that it was `given`."""
        self._top, self._source = top, sources[0]
        self._given = {**os.environ, **given}
        self._search_path = self._given.get("PATH", os.defpath).split(os.pathsep)
        self._tasks_python = given.get(TASKS_PYTHON, tasks_python)
        self._folders = dict.fromkeys(sources, top)
        self._copies: dict[Path, Path] = {}

    def add_projects_own(self, with_venvs: bool) -> list[str]:
        """Have `provide` copy the dependencies in the model's folder too. Returns their paths."""
        found, poetry = dependencies.find(self._source, self._top)
        originals = {path: self._source / path for path in found}
        for folder in poetry if with_venvs else []:
            path = f"{folder}.venv"
            if path not in found and (venv := self._poetrys_venv(self._source / folder)):
                originals[path] = venv
        paths = [path for path, each in originals.items() if with_venvs or not is_venv(each)]
        for path in paths:
            real, own = originals[path].resolve(), self._top / path
            if real == self._source / path:
                self._copies[real] = own
            elif not os.path.lexists(own):  # tools that walk the project do not follow a link
                own.parent.mkdir(parents=True, exist_ok=True)
                own.symlink_to(self._behind_link(real))
        return paths

    def provide(self) -> dict[str, str]:
        """Make the copies that are not there yet. Returns the variables that lead to them."""
        found = {"POETRY_VIRTUALENVS_IN_PROJECT": "true", **self._cargo_folders()}
        for name in _NAMING_VENVS:  # also one that is missing, which uv would make
            if os.path.isabs(self._given.get(name, "")):
                found[name] = str(self._stand_in(Path(self._given[name]).resolve()))
        for entry in filter(os.path.isabs, self._search_path):
            if is_venv(Path(entry).parent):
                self._stand_in(Path(entry).parent.resolve())
        on_path = self._python_on_path()
        pythons = dict.fromkeys(filter(None, [on_path, self._tasks_python]))
        venvs = {program: self._venv_for(program) for program in pythons}
        moves = Moves(self._folders)
        dependencies.copy(
            {old: new for old, new in self._copies.items() if not new.exists()}, moves
        )
        for copy in self._copies.values():
            if copy.name in dependencies.YARN_MAPS:
                relocation.rewrite_yarn_map(copy, self._source, self._top)

        for name in self._given.keys() & _SEARCH_PATHS:
            found[name] = os.pathsep.join(map(moves.path, self._given[name].split(os.pathsep)))
        search_path = [_moved_programs(entry, moves) for entry in self._search_path]
        if on_path and (venv := venvs[on_path]):
            if str(venv / "bin") not in search_path:
                search_path.insert(0, str(venv / "bin"))
            if "CONDA_PREFIX" in self._given:  # uv and Poetry would install there
                found.setdefault("VIRTUAL_ENV", str(venv))
        if self._tasks_python and (venv := venvs[self._tasks_python]):
            found[TASKS_PYTHON] = str(venv / "bin/python")
        return {**found, "PATH": os.pathsep.join(search_path)}

    def _python_on_path(self) -> str | None:
        found = (
            os.path.join(entry, name)
            for entry in filter(os.path.isabs, self._search_path)
            for name in ("python3", "python")
        )
        return next(filter(shutil.which, found), None)

    def _venv_for(self, program: str) -> Path | None:
        """The checkout's virtualenv for that Python."""
        if is_venv(Path(program).parent.parent):
            return self._stand_in(Path(program).parent.parent.resolve())
        python = python_layer.probe(program, self._source)
        if not python:
            return None
        if is_venv(Path(python.prefix)):
            return self._stand_in(Path(python.prefix).resolve())
        layer = self._place_outside(Path(python.prefix))
        if not layer.exists():
            python_layer.make(python, program, layer, Moves(self._folders))
        return layer

    def _stand_in(self, original: Path) -> Path:
        """Where the checkout has that folder. If that is not in the project, it gets copied."""
        if original.is_relative_to(self._source):
            own = self._top / original.relative_to(self._source)
            if own.parent.is_dir() or original in self._copies:
                return own
        own = self._place_outside(original)
        if dependencies.are_in(original):
            self._folders[original] = self._copies[original] = own
        return own

    def _behind_link(self, original: Path) -> Path:
        """What a link such as `node_modules` leads to is a dependency, whatever its own name."""
        own = self._stand_in(original)
        is_provided = own.exists() or dependencies.are_in(original)
        if not is_provided and original.exists() and not self._source.is_relative_to(original):
            own = self._folders[original] = self._copies[original] = self._place_outside(original)
        return own

    def _place_outside(self, original: Path) -> Path:
        return support_of(self._top) / short_hash(original) / (original.name or "python")

    def _poetrys_venv(self, folder: Path) -> Path | None:
        poetry = shutil.which("poetry", path=os.pathsep.join(self._search_path))
        if not poetry:
            return None
        command = [poetry, "env", "info", "--path"]
        venv = Path(programs.run(command, timeout=120, cwd=folder, env=self._given).text.strip())
        return venv if venv.is_absolute() and is_venv(venv) else None

    def _cargo_folders(self) -> dict[str, str]:
        """With a shared one, Cargo takes the user's build for the checkout's, and the reverse.

        Where the user has moved nothing, `target/` stays in the project, where checks name it.
        """
        home = Path(self._given.get("CARGO_HOME") or os.path.expanduser("~/.cargo"))
        folders = [home, *(each / ".cargo" for each in (self._top, *self._top.parents))]
        configs = [folder / name for folder in folders for name in ("config", "config.toml")]
        text = "".join(relocation.read_script(file) for file in configs if os.path.isfile(file))
        found = {}
        for key, name in _CARGO_FOLDERS.items():
            spellings = {name, f"CARGO_BUILD_{key.upper().replace('-', '_')}"}
            if key in text or spellings & self._given.keys():
                found[name] = str(support_of(self._top) / f"cargo-{key}")
        return found


def _moved_programs(entry: str, moves: Moves) -> str:
    """A folder of tools that git ignores stays the user's. A virtualenv may be yet to come."""
    moved = moves.path(entry)
    return moved if os.path.isdir(moved) or dependencies.are_in(Path(entry).parent) else entry
