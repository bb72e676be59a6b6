"""Finding a check whose Python misses our import hook, and so would test the user's folder."""

import contextlib
import json
import os
import re
import shutil
from pathlib import Path

from mam_invoke.checkouts.released_environment import ORIGIN, keeping_hook
from mam_invoke.git.checkout import Checkout
from mam_invoke.git.command import clean_environment
from mam_invoke.system import programs
from mam_invoke.system.errors import MamError

_WORD = re.compile(r"[\w./@+-]+")
_PYTHON = re.compile(r"[\w./@+-]*\bpython[\d.]*(?![\w./-])")
_DROPS_PYTHONPATH = re.compile(
    r"\bpython[\d.]*['\"]?(\s+-[A-Za-z]+)*\s+-[A-Za-ln-z]*[IE]|\benv\s+-i\b"
    r"|(-u|unset)\s+PYTHONPATH\b|\bPYTHONPATH=(?!\S*(PYTHONPATH|MAM_PYTHON_HOOK))"
)
# Nothing if the hook is there, and else the folders that it imports from.
# MAPPING is where the finder of a setuptools install keeps them.
_PROBE = """
import json, sys
own = (sys.prefix + "/", sys.base_prefix + "/")
folders = [entry for entry in sys.path if entry and not entry.startswith(own)]
for name, module in list(sys.modules.items()):
    if name.startswith("__editable__"):
        folders += getattr(module, "MAPPING", {}).values()
has_hook = any(name.startswith("_mam_checkout_") for name in sys.modules)
print(json.dumps([] if has_hook else folders))
"""
_SCRIPT_BYTES = 65536
_PROBE_SECONDS = 30


def python_of(check: str, checkout: Checkout) -> str | None:
    """It looks at the command and at the scripts that this names, not at what those start."""
    texts = [keeping_hook(check, checkout.variables), *_scripts(check, checkout)]
    for text in filter(_DROPS_PYTHONPATH.search, texts):
        for python in dict.fromkeys(_PYTHON.findall(text) or ["python3"]):
            program = _locate(python, checkout)
            if program and _imports_users_code(program, checkout):
                return str(program)
    return None


def _scripts(check: str, checkout: Checkout) -> list[str]:
    words = _WORD.findall(check)
    files = [checkout.root / word for word in words]
    if "make" in words:
        files.append(checkout.root / "Makefile")
    if words and (program := _locate(words[0], checkout)):
        files.append(program)
    texts = []
    for file in filter(os.path.isfile, files):
        with contextlib.suppress(OSError), file.open("rb") as script:
            start = script.read(_SCRIPT_BYTES)
            if b"\0" not in start:
                texts.append(start.decode("utf-8", "replace"))
    return texts


def _locate(program: str, checkout: Checkout) -> Path | None:
    if "/" in program:
        program = str(checkout.root / program)
    found = shutil.which(program, path=checkout.variables["PATH"])
    return Path(found) if found else None


def _imports_users_code(python: Path, checkout: Checkout) -> bool:
    try:
        output = programs.run(
            [str(python), "-E", "-c", _PROBE],
            timeout=_PROBE_SECONDS, cwd=checkout.root, env=clean_environment(),
        )  # fmt: skip
        folders = [Path(entry).resolve() for entry in json.loads(output.text)]
    except (MamError, OSError, ValueError):  # the check itself will show what is wrong
        return False
    others = [folder for folder in folders if not folder.is_relative_to(checkout.tree)]
    return any(folder.is_relative_to(checkout.variables[ORIGIN]) for folder in others)
