"""A virtualenv on top of a Python that has none, such as conda's or pyenv's.

It sees that Python's packages, and takes whatever is installed in the checkout. It does not
include them in the usual way, which would also load the editable paths into the user's folder.
"""

import json
import os
import shutil
from pathlib import Path
from typing import NamedTuple

from mam_invoke.checkouts import relocation
from mam_invoke.checkouts.places import delete
from mam_invoke.checkouts.relocation import Moves
from mam_invoke.system import programs

_PROBE = """
import sys
del sys.path[0]
import json, os, site
users = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
print(json.dumps([
    sys.executable, sys.prefix, "%d.%d.%d" % sys.version_info[:3],
    os.path.basename(os.path.dirname(os.__file__)), users + site.getsitepackages(),
]))
"""


class Python(NamedTuple):
    executable: str
    prefix: str
    version: str
    library: str  # such as `python3.12`
    sites: list[str]  # the folders of its packages, in the order of the search


def probe(program: str, folder: Path) -> Python | None:
    """Only running it tells which Python a shim starts in that folder."""
    quiet = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONSAFEPATH": "", "PYTHONPATH": ""}
    try:
        output = programs.run(
            [program, "-c", _PROBE], timeout=60, cwd=folder, env={**os.environ, **quiet}
        )
        python = Python(*json.loads(output.text.splitlines()[-1]))
    except (OSError, ValueError, IndexError, TypeError):
        return None
    return python if python.version.startswith("3.") else None


def make(python: Python, program: str, layer: Path, moves: Moves) -> None:
    """`program` is how PATH finds that Python."""
    draft = layer.with_name(f"{layer.name}.partial")
    delete(draft)
    packages = draft / "lib" / python.library / "site-packages"
    packages.mkdir(parents=True)
    (draft / "bin").mkdir()
    real = Path(python.executable).resolve()
    for name in {"python", "python3", python.library}:
        (draft / "bin" / name).symlink_to(real)
    settings = f"home = {real.parent}\ninclude-system-site-packages = false\n"
    _write(draft / "pyvenv.cfg", f"{settings}version = {python.version}\n")
    sites = [Path(site) for site in python.sites if os.path.isdir(site)]
    _write(packages / "00-base.pth", "".join(f"{site}\n" for site in sites))
    for site in reversed(sites):
        for name in filter(relocation.is_path_file, os.listdir(site)):
            _write(packages / name, moves.text(_with_full_paths(site / name)))
    for name, code in _scripts(python, program).items():
        _write(draft / "bin" / name, relocation.shebang(str(layer / "bin/python")) + code)
        (draft / "bin" / name).chmod(0o755)
    draft.rename(layer)


def _with_full_paths(file: Path) -> str:
    text = relocation.read_script(file) if os.access(file, os.R_OK) else ""
    if file.suffix != ".pth":
        return text
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith("#")]
    return "".join(
        f"{line if line.startswith('import') else os.path.normpath(file.parent / line)}\n"
        for line in lines
    )


def _scripts(python: Python, program: str) -> dict[str, str]:
    """The code of each command on PATH that this Python runs, by its name."""
    found: dict[str, str] = {}
    real = os.path.realpath(python.executable)
    # As in ~/.local/lib/python3.12/site-packages and ~/.local/bin.
    folders = [Path(site).parents[2] / "bin" for site in python.sites if site.count("/") > 2]
    for folder in dict.fromkeys([*folders, Path(python.executable).parent]):
        for name in os.listdir(folder) if folder.is_dir() else []:
            script = _is_script(f"{folder}/{name}") and relocation.read_script(folder / name)
            named = relocation.python_of(script or "")
            if named and os.path.realpath(named[0]) == real and not _is_in_venv(named[0]):
                first = os.path.dirname(shutil.which(name) or "")
                if first in (str(folder), os.path.dirname(program)):  # itself, or its shim
                    found.setdefault(name, named[1])
    return found


def _is_script(path: str) -> bool:
    try:
        with open(path, "rb", buffering=0) as file:
            start = file.read(512)
    except OSError:
        return False
    return start.startswith(b"#!") and b"/py" in start


def _is_in_venv(python: str) -> bool:
    return (Path(python).parent.parent / "pyvenv.cfg").exists()


def _write(file: Path, text: str) -> None:
    file.write_bytes(os.fsencode(text))
