"""The virtualenv on the tests' PATH.

Each run copies those on PATH. This one only points to the packages of the one that runs the tests.
"""

import atexit
import functools
import os
import shutil
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path


def search_path():
    others = [each for each in os.get_exec_path() if not Path(each, "../pyvenv.cfg").exists()]
    return os.pathsep.join([str(programs()), *others])


@functools.cache
def programs():
    """Its `bin` folder."""
    folder = Path(tempfile.mkdtemp(prefix="mam-test-venv-")).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    venv.create(folder, symlinks=True)
    packages = sysconfig.get_path("purelib")
    own = next(folder.glob("lib/*/site-packages"))
    (own / "tests.pth").write_text(f"import site; site.addsitedir({packages!r})\n")
    for script in (folder / "bin").glob("[aA]ctivate*"):
        script.unlink()
    for program in Path(sys.executable).parent.iterdir():
        if not (folder / "bin" / program.name).exists() and "ctivate" not in program.name:
            (folder / "bin" / program.name).symlink_to(program)
    return folder / "bin"
