"""A check of several lines, which fails as soon as one of its commands does."""

import re
from functools import cache

from mam_invoke.system import programs

# `set -e` alone goes on after `a && b` or `! a` has failed. `set +e` turns this off too.
_STOP_IF_FAILED = 'mam_status=$?; case $mam_status:$- in [!0]*:*e*) exit "$mam_status";; esac; '
# Any command of ours would overwrite what such a line reads.
_READS_STATUS = re.compile(r"[^;&|]*(\$\{?\?|PIPESTATUS)")


@cache
def stopping_at_first_failure(script: str) -> str:
    """Each line keeps its number, which the shell's messages give."""
    if "\n" not in script:
        return script
    lines = []
    command: list[str] = []
    for line in script.split("\n"):
        is_code = line.strip() and not line.lstrip().startswith("#")
        if is_code and not command and not _READS_STATUS.match(line):
            lines.append(_STOP_IF_FAILED + line)
        else:
            lines.append(line)
        if is_code or command:
            command.append(line)
            if not line.endswith("\\") and is_complete("\n".join(command)):
                command = []
    return "set -e; " + "\n".join(lines)


def is_complete(command: str) -> bool:
    """The shell itself says where a loop, a quotation or a here-document ends. Nothing runs."""
    if not _parses(command):
        return False
    # Dash and macOS's bash take a here-document with no end. Only there is a lone `)` no error.
    return "<<" not in command or not _parses(f"{command}\n)")


def _parses(script: str) -> bool:
    output = programs.run([programs.shell(), "-n"], stdin=f"{script}\n".encode(), timeout=60)
    return output.status == 0
