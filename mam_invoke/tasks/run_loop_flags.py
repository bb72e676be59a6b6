"""The command line of `run_loop.sh`, which keeps the habits of the original's parser."""

from collections.abc import Sequence
from typing import Any

from invoke.exceptions import Exit

from mam_invoke.config.table import FLAGS, LIST_KINDS, flag_of
from mam_invoke.system.text import printable
from mam_invoke.tasks.flags import Switch, flags_for
from mam_invoke.tasks.help import flag_groups

_KINDS = {flag_of(option.name): option.kind for option in FLAGS} | {"--dry": "switch"}


def parse(words: Sequence[str]) -> dict[str, Any]:
    """The last of a repeated flag wins, but for lists, and a value may look like a flag."""
    given: dict[str, Any] = {}
    remaining = iter(words)
    for word in remaining:
        flag, equals, value = word.partition("=")
        positive = "--" + flag.removeprefix("--no-") if flag.startswith("--no-") else flag
        kind, name = _KINDS.get(positive), positive[2:].replace("-", "_")
        if word in ("-h", "--help"):
            print(usage())
            raise Exit
        if kind == "switch" and not equals:
            given[name] = flag == positive
        elif kind in LIST_KINDS and flag != positive and not equals:
            given[name] = []
        elif kind in (None, "switch") or flag != positive:
            print(f"Unknown option: {printable(word)}\n{usage()}")
            raise Exit(code=1)
        elif (taken := value if equals else next(remaining, None)) is None:
            raise Exit(f"ERROR: {flag} needs a value.")
        else:
            given[name] = [*given.get(name, []), taken] if kind in LIST_KINDS else taken
    return given


def usage() -> str:
    flags = [flag for option in FLAGS for flag in flags_for(option)]
    flags.append(Switch("dry", "Show the team and the options, and send nothing."))
    flags.append(Switch("help", "Show this. Also -h."))
    head = "Usage: run_loop.sh --creator SESSION --task TEXT [options]"
    return "\n\n".join([head, *flag_groups(flags)])
