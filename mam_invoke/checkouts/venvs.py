"""A thin virtualenv for a checkout, on top of one of the user's.

It sees all the packages of the user's, and takes whatever is installed in the checkout. So
`pip install -e .` there never points the user's own environment at a folder that will be removed.
"""

import os
import shlex
import shutil
from pathlib import Path

_LONGEST_SHEBANG = 127
_LARGEST_SCRIPT = 200_000
_LIBRARY_FOLDERS = ("lib", "lib64")
_OUR_FILE = "zz_mam_checkout.pth"


def is_venv(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg") and os.path.isdir(folder / "bin")


def has_packages(venv: Path) -> bool:
    """Of its own: a layer has none until something is installed in it."""
    return any(path.name != _OUR_FILE for path in venv.glob("lib*/*/site-packages/*"))


def make_layer(venv: Path, layer: Path, start_code: str) -> None:
    """`start_code` is one line of Python. It runs once the user's packages are on the path."""
    (layer / "bin").mkdir(parents=True)
    (layer / ".gitignore").write_text("*\n")
    shutil.copyfile(venv / "pyvenv.cfg", layer / "pyvenv.cfg")
    for library in _LIBRARY_FOLDERS:
        if (venv / library).is_symlink():
            (layer / library).symlink_to("lib")
            continue
        for packages in venv.glob(f"{library}/*/site-packages"):
            own = layer / packages.relative_to(venv)
            own.mkdir(parents=True)
            line = f"import site, sys; site.addsitedir({str(packages)!a}); {start_code}\n"
            (own / _OUR_FILE).write_text(line)
    for name in ("share", "etc", "include"):
        if (venv / name).is_dir():
            (layer / name).symlink_to(venv / name)
    for program in (venv / "bin").iterdir():
        if program.is_file():
            _add_program(program, layer / "bin" / program.name)


def _add_program(program: Path, copy: Path) -> None:
    """A script that names the user's environment gets a copy that names the layer."""
    old, new = os.fsencode(program.parent.parent), os.fsencode(copy.parent.parent)
    script = b""
    if os.access(program, os.R_OK) and program.stat().st_size < _LARGEST_SCRIPT:
        script = program.read_bytes()
    first_line, _, rest = script.partition(b"\n")
    if first_line.startswith(b"#!" + old + b"/bin/python"):
        copy.write_bytes(_shebang(copy.with_name("python")) + rest)
    elif script and b"\0" not in script:
        copy.write_bytes(script.replace(old, new))
    else:
        copy.symlink_to(program)
        return
    shutil.copymode(program, copy)


def _shebang(python: Path) -> bytes:
    line = os.fsencode(f"#!{python}\n")
    if len(line) <= _LONGEST_SHEBANG and b" " not in line:
        return line
    # The shell reads the second line as a command, and Python reads it as a string.
    return os.fsencode(f"#!/bin/sh\n'''exec' {shlex.quote(str(python))} \"$0\" \"$@\"\n' '''\n")
