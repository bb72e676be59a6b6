"""Giving a checkout of ours its own links to the packages of an npm workspace.

Node looks for `node_modules` in each folder above, and so finds the user's. That is right for
libraries, but a workspace's own packages are links there, which lead to the user's code.
"""

import os
from collections.abc import Iterator
from pathlib import Path


def make(top: Path, root: Path, origin: Path) -> None:
    for folder in {top, root}:
        modules = folder / "node_modules"
        users = origin / modules.relative_to(top)
        if os.path.lexists(modules):  # committed, or copied with its links
            continue
        for link in _links_in(users):
            target = Path(os.path.realpath(link))
            if not target.is_relative_to(origin):
                continue
            inside = target.relative_to(origin)
            if "node_modules" not in inside.parts and (top / inside).exists():
                own = modules / link.relative_to(users)
                own.parent.mkdir(parents=True, exist_ok=True)
                own.symlink_to(os.path.relpath(top / inside, own.parent))
        if modules.is_dir():
            (modules / ".gitignore").write_text("*\n")


def _links_in(modules: Path) -> Iterator[Path]:
    """Packages, those of a scope such as `@shop`, and commands."""
    for pattern in ("*", "@*/*", ".bin/*"):
        yield from filter(Path.is_symlink, modules.glob(pattern))
