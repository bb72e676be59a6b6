"""What makes the programs in a checkout of ours use its code, and not the user's."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from mam_invoke.checkouts import venvs
from mam_invoke.git.command import Git

NUMBER = "MAM_CHECKOUT_NUMBER"
ORIGIN = "MAM_MAIN_CHECKOUT"
TASKS = "MAM_TASKS"
_HOOK_FOLDER = "MAM_PYTHON_HOOK"
_SETS_PYTHONPATH = re.compile(r"(?<![\w$-])PYTHONPATH=")
_PYTEST_SECTION = re.compile(rb"^\[(tool[.:])?pytest", re.MULTILINE)


def prepare(
    top: Path, root: Path, sources: Sequence[Path], support: Path, setup_makes_venv: bool
) -> None:
    """Write the import hook and the virtualenv layers into `support`, and into the checkout.

    `sources` are the user's checkouts, first the one where the command was typed.
    """
    ignored = {str(source): _ignored_paths(source) for source in sources}
    module = "_mam_checkout_" + re.sub(r"\W", "_", top.name)
    folder = support / "python"
    folder.mkdir(parents=True, exist_ok=True)
    hook = Path(__file__).with_name("python_hook.py").read_text()
    (folder / f"{module}.py").write_text(f"{hook}\n\ninstall({str(top)!a}, {ignored!a})\n")
    (folder / "sitecustomize.py").write_text(
        "import sys\n\nif sys.version_info >= (3, 7):\n"
        f"    import {module}\n\n    {module}.run_next_sitecustomize({str(folder)!a})\n"
    )
    start_code = f"sys.path.append({str(folder)!a}); import {module}; sys.path.pop()"
    layers = list(_layers(top, root, sources[0], support).items())
    for path in ignored[str(sources[0])]:  # such as backend/.venv
        if "/" in path and venvs.is_venv(sources[0] / path) and (top / path).parent.is_dir():
            layers.append((sources[0] / path, top / path))
    for venv, layer in layers:
        is_left_to_setup = setup_makes_venv and layer.is_relative_to(top)
        if not (is_left_to_setup or os.path.lexists(layer)):
            venvs.make_layer(venv, layer, start_code)
    _stop_pytest_search(top, root, sources[0])


def variables(top: Path, root: Path, origin: Path, support: Path, number: int) -> dict[str, str]:
    hook_folder = str(support / "python")
    found = {NUMBER: str(number), ORIGIN: str(origin), _HOOK_FOLDER: hook_folder}
    ceilings = [str(top.parent), os.getenv("GIT_CEILING_DIRECTORIES")]
    found["GIT_CEILING_DIRECTORIES"] = os.pathsep.join(filter(None, ceilings))
    # The hook moves the entries that are in the user's checkout.
    found["PYTHONPATH"] = os.pathsep.join(filter(None, [hook_folder, os.getenv("PYTHONPATH")]))
    search_path = [_moved_folder(entry, origin, top) for entry in os.get_exec_path()]
    active = _active_venv()
    if active:
        layer = _layers(top, root, origin, support)[active]
        # Right before the user's own, so that whatever came before that still does.
        search_path.insert(_venv_position(), str(layer / "bin"))
        found["VIRTUAL_ENV"] = str(layer)
    # `uv run` would install the checkout's code there, in place of the user's.
    uv_environment = Path(os.getenv("UV_PROJECT_ENVIRONMENT", ""))
    if uv_environment.is_absolute():
        own = found["VIRTUAL_ENV"] if uv_environment == active else str(support / "uv")
        found["UV_PROJECT_ENVIRONMENT"] = own
    found["PATH"] = os.pathsep.join(search_path)
    return found


def keeping_hook(command: str, variables: Mapping[str, str]) -> str:
    """A shell command in which `PYTHONPATH=src` adds to our import hook, and does not drop it."""
    if _HOOK_FOLDER not in variables:
        return command
    return _SETS_PYTHONPATH.sub(f'PYTHONPATH="${_HOOK_FOLDER}":', command)


def _ignored_paths(source: Path) -> list[str]:
    listing = Git(source)(
        "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
    )
    paths = [path.rstrip("/") for path in listing.split("\0")[:-1]]
    # Git also names a folder of which it ignores each file, right before those files.
    folders_of_others = {os.path.dirname(path) for path in paths}
    return [
        path for path in paths if path not in folders_of_others and not path.endswith("__pycache__")
    ]


def _venv_position() -> int:
    """The place on PATH of the first virtualenv, or -1."""
    for position, entry in enumerate(os.get_exec_path()):
        if os.path.isabs(entry) and Path(entry).name == "bin" and venvs.is_venv(Path(entry).parent):
            return position
    return -1


def _active_venv() -> Path | None:
    position = _venv_position()
    if position < 0:
        return None
    return Path(os.get_exec_path()[position]).parent


def _layers(top: Path, root: Path, origin: Path, support: Path) -> dict[Path, Path]:
    """For each virtualenv of the user's that a check may name, where its layer is."""
    layers = {}
    for folder in {top, root}:
        source = origin / folder.relative_to(top)
        for name in os.listdir(source):
            if venvs.is_venv(source / name):
                layers[source / name] = folder / name
    active = _active_venv()
    if active and active not in layers:
        layers[active] = support / "venv"
    return layers


def _moved_folder(entry: str, origin: Path, top: Path) -> str:
    """The checkout's own copy of a folder of the project's scripts."""
    if Path(entry).is_relative_to(origin) and not venvs.is_venv(Path(entry).parent):
        moved = top / Path(entry).relative_to(origin)
        if moved.is_dir():
            return str(moved)
    return entry


def _stop_pytest_search(top: Path, root: Path, origin: Path) -> None:
    """Where a checkout has no pytest config, pytest would go on up, and take the user's folder."""
    for folder in {origin, origin / root.relative_to(top)}:
        own_files = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml")
        shared_files = [folder / name for name in ("pyproject.toml", "tox.ini", "setup.cfg")]
        if any((folder / name).exists() for name in own_files) or any(
            file.is_file() and _PYTEST_SECTION.search(file.read_bytes()) for file in shared_files
        ):
            (top.parent / "pytest.ini").touch()
