"""Making a copy of installed packages name the checkout where it named the user's folder.

Only the files in which installers write paths are changed. Library code is not: a project in
`/app` shares that text with many a route and URL.
"""

import os
import re
import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path
from urllib.parse import quote

_LONGEST_SHEBANG = 127
_LARGEST_SCRIPT = 1_000_000
# The second form is what pip and uv write for a path that the first cannot hold.
_PYTHON_HEADER = re.compile(
    r"""(?x) \#! (?: /bin/sh \n '''exec'\ )? ["']? (?P<python> /.*/(?:python|pypy)[\d.]* ) ["']?
    (?P<flags> (?:\ -\w+)* ) (?: \ "\$0"\ "\$@" \n '\ ''' )? \n"""
)
_YARN_LOCATION = re.compile(r'(?<="packageLocation": ")[^"]+(?=/")')
_YARN_VIRTUAL = re.compile(r"(.*)(/__virtual__/[^/]+)/(\d+)/(.*)")


class Moves:
    """For each real folder of the user's, the one that stands in for it."""

    def __init__(self, folders: Mapping[Path, Path]) -> None:
        self._folders = {str(old): str(new) for old, new in folders.items()}
        self._real: dict[str, str] = {}
        known = "|".join(map(re.escape, sorted(self._folders, key=len, reverse=True)))
        # The second kind of path may lead there through a link.
        self._paths = re.compile(
            rf"(?<![\w./}})-])(file://)?((?:{known})(?![\w.-])[^\s'\":]*|/\w[^\s'\":]*)"
        )

    def path(self, path: str) -> str:
        folder = path
        while os.path.isabs(folder) and folder.strip("/"):
            if folder not in self._real:  # a link to a file, such as `python`, is not followed
                self._real[folder] = os.path.realpath(folder) if os.path.isdir(folder) else folder
            new = self._folders.get(folder) or self._folders.get(self._real[folder])
            if new:
                return new + path[len(folder) :]
            folder = os.path.dirname(folder)
        return path

    def text(self, text: str) -> str:
        if header := _PYTHON_HEADER.match(text):  # what follows is the program's own
            return shebang(self.path(header["python"]), header["flags"]) + text[header.end() :]
        return self._paths.sub(self._replacement, text)

    def _replacement(self, match: re.Match[str]) -> str:
        scheme, old = match.groups()
        new = self.path(old)
        return match[0] if new == old else f"file://{quote(os.fsencode(new))}" if scheme else new


def holds_paths(path: str) -> bool:
    """Whether installers write full paths into that file of a virtualenv or a `node_modules`."""
    above, folder, name = path.rsplit("/", 3)[-3:]
    if folder == "site-packages":
        return is_path_file(name)
    if folder == "bin":
        return os.path.isfile(os.path.join(os.path.dirname(path), "../pyvenv.cfg"))
    if folder == "node_modules":
        return name.startswith((".modules", ".pnpm-workspace-state"))
    # Poetry lists full paths in RECORD, and deletes those files when it installs again.
    return folder == ".bin" or (above == "site-packages" and name in ("direct_url.json", "RECORD"))


def is_path_file(name: str) -> bool:
    """Among a Python's packages: what an editable install leaves."""
    return name.endswith((".pth", ".egg-link")) or ("editable" in name and name.endswith(".py"))


def rewrite(files: Iterable[Path], moves: Moves) -> None:
    for file in files:
        old = read_script(file)
        is_plain_list = file.name == "RECORD" and "\n/" not in f"\n{old}"  # long, and most are
        if not is_plain_list and (new := moves.text(old)) != old:
            _replace(file, new)


def relink(link: Path, original: Path, moves: Moves) -> None:
    """Have the copy of a link lead where the original does, or to the checkout's side of that."""
    text = os.readlink(link)
    old = os.path.normpath(original.parent / text)
    new = moves.path(old)
    if link.name.startswith(("python", "pypy")) and link.parent.name == "bin":
        new = new if os.path.lexists(new) else old  # a Python that lies in the project
    if new != os.path.normpath(link.parent / text):
        link.unlink()
        link.symlink_to(new)


def rewrite_yarn_map(file: Path, source: Path, top: Path) -> None:
    """Plug'n'Play names Yarn's global cache by relative paths, which start elsewhere now."""
    inside = file.parent.relative_to(top)

    def leading_from(start: str, path: str) -> str:
        target = os.path.normpath(source / inside / start / path)
        if Path(target).is_relative_to(source):
            return path
        return os.path.relpath(target, top / inside / start)

    def moved(match: re.Match[str]) -> str:
        virtual = _YARN_VIRTUAL.fullmatch(match[0])
        if not virtual:
            return leading_from(".", match[0])
        start, middle, depth, rest = virtual.groups()  # `depth` counts the steps up from `start`
        path = leading_from(start, "../" * int(depth) + rest)
        return f"{start}{middle}/{path.count('../')}/{path.replace('../', '')}"

    _replace(file, _YARN_LOCATION.sub(moved, os.fsdecode(file.read_bytes())))


def read_script(file: Path) -> str:
    """Empty for a program that is no text."""
    if file.stat().st_size > _LARGEST_SCRIPT:
        return ""
    data = file.read_bytes()
    return "" if b"\0" in data else os.fsdecode(data)


def python_of(script: str) -> tuple[str, str] | None:
    """The Python that a script names by its full path, and the script's code."""
    header = _PYTHON_HEADER.match(script)
    return (header["python"], script[header.end() :]) if header else None


def shebang(python: str, flags: str = "") -> str:
    line = f"#!{python}{flags}\n"
    if len(os.fsencode(line)) <= _LONGEST_SHEBANG and " " not in python:
        return line
    # The shell reads the second line as a command, and Python reads it as a string.
    return f"#!/bin/sh\n'''exec' {shlex.quote(python)}{flags} \"$0\" \"$@\"\n' '''\n"


def _replace(file: Path, text: str) -> None:
    mode = file.stat().st_mode
    file.unlink()  # it may be read-only
    file.write_bytes(os.fsencode(text))
    file.chmod(mode)
