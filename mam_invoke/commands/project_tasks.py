"""What a project's `tasks.py` says, read without running it: `mam` may lack its packages."""

import ast
import re
from pathlib import Path

from mam_invoke.system import files, limits
from mam_invoke.system.text import decode


def tasks_file(folder: Path) -> Path | None:
    return next(filter(Path.is_file, (folder / "tasks.py", folder / "tasks/__init__.py")), None)


def test_task(path: Path | None) -> str | None:
    for node in _statements(path):
        if isinstance(node, ast.FunctionDef) and node.name in ("test", "tests"):
            decorators = " ".join(map(ast.unparse, node.decorator_list))
            if "task" in decorators and "name=" not in decorators:
                return node.name
    return None


def collection_name(path: Path | None) -> str | None:
    """`ns` or `namespace`, if the file makes its own collection."""
    for node in _statements(path):
        if assigned := re.match(r"(ns|namespace)\b[^=\n(.]*=", ast.unparse(node)):
            return assigned[1]
    return None


def configures_mam(path: Path | None) -> bool:
    source = "\n".join(map(ast.unparse, _statements(path)))
    return ".configure(" in source and bool(re.search(r"'mam':|\bmam=", source))


def _statements(path: Path | None) -> list[ast.stmt]:
    if not path:
        return []
    try:
        return ast.parse(decode(files.read_bytes(path, limits.YAML_BYTES), "replace")).body
    except (SyntaxError, ValueError):
        return []
