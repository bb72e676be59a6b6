"""How the user types our commands: `inv mam.resume`, or `mam resume` where that is not mounted."""

import re
import shlex
import shutil
import sys
from pathlib import Path

# A `-` or `_` in a collection's name depends on Invoke's config, so such a path is not offered.
_MOUNTED = re.compile(r"((?:[^\W_]+\.)*)mam\.resume")


def invocation(task: str) -> str:
    """The words that run one of our tasks, for a message."""
    path = _mount_path()
    if path is None:
        return f"mam {task}"
    if task == "loop":
        return f"inv {path}loop"
    return f"inv {path}mam.{task}"


def script() -> str:
    """The words that run `mam` in any folder, also if our virtual environment is not active."""
    beside_python = Path(sys.executable).with_name("mam")
    if shutil.which("mam") or not beside_python.exists():
        return "mam"
    return shlex.quote(str(beside_python))


def _mount_path() -> str | None:
    """Where the `tasks.py` that Invoke has loaded holds our tasks: "" at the top, or "ai."."""
    module = sys.modules.get("tasks")
    for name in ("ns", "namespace"):
        for task in getattr(getattr(module, name, None), "task_names", ()):
            found = _MOUNTED.fullmatch(task)
            if found:
                return found[1]
    return None
