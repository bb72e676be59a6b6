"""Finding the files that new lines name or import. It reads words, and knows no language."""

import posixpath
import re
from collections.abc import Iterable

_IMPORT = re.compile(r"\+\s*(?:pub )?(?:from|use|mod)\s|.*\b(?:import|require\w*)\b")
_WORD = re.compile(r"[\w-]+")
_FILE_NAME = re.compile(r"[\w.-]*\w\.\w+")
_LINE_WIDTH = 300  # longer ones are generated, and slow to search
_STANDS_FOR_ITS_FOLDER = ("__init__", "index", "mod")


def mentioned(diff: str, paths: Iterable[str]) -> list[str]:
    """Those of `paths` that the lines which `diff` adds refer to."""
    names: set[str] = set()
    imported: set[str] = set()
    for line in (each[:_LINE_WIDTH] for each in diff.split("\n")):
        if line.startswith("+") and not line.startswith("+++ "):
            names.update(_FILE_NAME.findall(line))
            if _IMPORT.match(line):
                imported.update(_WORD.findall(line))
    return [
        path for path in paths if posixpath.basename(path) in names or _module(path) in imported
    ]


def _module(path: str) -> str:
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    if name in _STANDS_FOR_ITS_FOLDER:
        return posixpath.basename(folder)
    return name
