"""The program with which a reviewer runs a command on the code as it was before the change.

It swaps the files within the copy, so the old code needs no dependencies of its own.
"""

import shlex
from pathlib import Path

from mam_invoke.git.checkout import Checkout

_SCRIPT = """\
#!/bin/sh
# With an index of its own, since Codex may not write in .git.
cp -p {top}/.git/index {index}
in_copy() {{ GIT_INDEX_FILE={index} git -C {top} "$@"; }}
swap() {{ in_copy update-index -q --refresh; in_copy read-tree -m -u "$1" "$2"; }}
swap {new} {old} || {{ echo "First undo your edits in the files of the change." >&2; exit 125; }}
trap 'swap {old} {new}' EXIT
trap 'exit 130' HUP INT TERM
# Python takes bytecode for fresh if its source has the same size, and an age in the same second.
PYTHONDONTWRITEBYTECODE=1 "$@"
"""


def program_in(copy: Checkout) -> Path:
    return copy.folder / "old-code"


def command_in(copy: Checkout) -> str:
    return str(program_in(copy).relative_to(copy.root))


def write(copy: Checkout, old: str, new: str) -> None:
    path = program_in(copy)
    path.unlink(missing_ok=True)
    top, index = shlex.quote(str(copy.tree)), shlex.quote(f"{path}.index")
    script = _SCRIPT.format(top=top, index=index, old=old, new=new)
    path.write_text(script, "utf-8", "surrogateescape")
    path.chmod(0o700)
