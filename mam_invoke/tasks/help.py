"""`--help`: a task's flags, and the `mam` script's commands, grouped by purpose."""

import inspect
import shutil
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from invoke.parser.argument import Argument
from invoke.tasks import Task

from mam_invoke.config.table import Option, flag_of

# What stands for a flag's value: by the kind of an option, and by the name of any other flag.
_VALUE_OF_KIND = {
    "text": "TEXT", "rules": "TEXT", "name": "NAME", "names": "NAMES", "path": "PATH",
    "count": "N", "rounds": "N", "tokens": "N", "dollars": "USD",
    "time": "TIME", "commands": "COMMAND",
    "patterns": "PATTERN", "paths": "PATTERN", "pairs": "A=B",
}  # fmt: skip
_VALUE_OF_FLAG = {
    "run": "ID", "base": "REF", "head": "REF", "branch": "REF", "to": "LABEL", "dismiss": "IDS",
    "say": "TEXT", "replace": "OLD=NEW", "by": "heading", "older_than": "DAYS",
    "jobs": "N", "only": "N", "limit": "N", "keep": "N", "timeout": "TIME", "pace": "TIME",
    "round": "N", "out": "PATH", "report": "PATH", "socket": "PATH", "queue": "FILE",
}  # fmt: skip
_Row = tuple[str, str]
_SCRIPT_OPTIONS = [
    ("--dry", "Show what the command would do, and do none of it."),
    ("--config=FILE", "Read this config file too."),
    ("--version", "Show the version."),
]
_FIRST_STEPS = """\
To start:
  mam demo
  mam loop --creator claude --reviewer codex "Add a --version flag"

`mam COMMAND --help` lists a command's flags."""


def script_help(commands: Mapping[str, Sequence[Task[Any]]]) -> str:
    groups = {
        title: [(task.name, inspect.getdoc(task) or "") for task in tasks]
        for title, tasks in commands.items()
    }
    groups["Options for any command"] = _SCRIPT_OPTIONS
    return "\n\n".join(["Usage: mam COMMAND [--options]", *_sections(groups), _FIRST_STEPS])


def task_help(command: str, summary: str, flags: Sequence[Argument]) -> str:
    words = [str(flag.name).upper() for flag in flags if flag.positional]
    usage = " ".join(["Usage:", command, *words, "[--options]"])
    return "\n\n".join([usage, textwrap.fill(summary, _width()), *flag_groups(flags)])


def flag_groups(flags: Sequence[Argument]) -> list[str]:
    groups: dict[str, list[_Row]] = {"Options": []}
    for flag in flags:
        option: Option | None = getattr(flag, "option", None)
        if option is None:
            groups["Options"].append(_own_row(flag))
        elif option.name == flag.name:  # not a list's --no-... flag
            groups.setdefault(str(option.group), []).append(_option_row(option))
    sections = _sections(groups)
    if len(groups) > 1:
        sections.append("Turn a switch or a list off with --no-..., as in --no-check.")
    return sections


def _own_row(flag: Argument) -> _Row:
    name = str(flag.name)
    shown = flag_of(name)
    if flag.positional:
        shown = name.upper()
    elif flag.kind is not bool:
        shown += "=" + _VALUE_OF_FLAG.get(name, name.upper())
    return shown, flag.help or ""


def _option_row(option: Option) -> _Row:
    flag = flag_of(option.name)
    if option.name == "notify":
        flag += "=COMMAND"
    elif option.kind != "switch":
        flag += "=" + _VALUE_OF_KIND[option.kind]
    return flag, option.help


def _width() -> int:
    return max(shutil.get_terminal_size().columns - 1, 48)


def _sections(groups: Mapping[str, Sequence[_Row]]) -> list[str]:
    column = max((len(name) for rows in groups.values() for name, _ in rows), default=0) + 4
    return [_section(title, rows, column) for title, rows in groups.items() if rows]


def _section(title: str, rows: Sequence[_Row], column: int) -> str:
    wrapper = textwrap.TextWrapper(
        width=_width(),
        subsequent_indent=" " * column,
        break_on_hyphens=False,
    )
    lines = [f"{title}:"]
    for name, text in rows:
        wrapper.initial_indent = f"  {name}".ljust(column)
        lines.append(wrapper.fill(text))
    return "\n".join(lines)
