"""The files that a checkout of ours has beside its snapshot: copies, and what --setup made.

No snapshot holds them, so they are never committed and never shown to a reviewer.
"""

import json
import math
import os
import re
import shutil
from collections.abc import Iterable
from functools import cache
from itertools import chain, islice
from pathlib import Path

from mam_invoke.checkouts import dependencies
from mam_invoke.checkouts.extra_files import files_in
from mam_invoke.checkouts.places import delete, short_hash
from mam_invoke.checkouts.relocation import Moves
from mam_invoke.git.command import Git
from mam_invoke.git.folders import LOCAL_FILES, Stamps, local_files_of, owner_in, support_of
from mam_invoke.system import files, limits
from mam_invoke.system.text import to_os

INCLUDE_FILE = ".worktreeinclude"
# The name of the user's tasks in a checkout whose commit has another version of them.
UNCOMMITTED_TASKS = "_mam_tasks"
_CONFIG_FILES = ("invoke.yaml", "invoke.yml", "invoke.json", "invoke.py")
_MOST_IN_FOLDER, _MOST_FILES = 1000, 5000


def stamps_of(top: Path, paths: Iterable[str]) -> Stamps:
    return {path: _stamp(top / path) for path in paths}


def save(top: Path, stamps: Stamps) -> None:
    """Git in the checkout then ignores them, beside what the user's own list has it ignore."""
    files.replace_file(support_of(top) / LOCAL_FILES, json.dumps(stamps).encode())
    owner = owner_in(support_of(top))
    assert owner
    users_rules = Path(owner.common, "info/exclude")
    paths = [path for path in stamps if not path.endswith("/")]
    rules = users_rules.read_bytes() if users_rules.is_file() else b""
    # A line break can only be matched by a wildcard.
    lines = ["/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path).replace("\n", "?") for path in paths]
    (top / ".git/info/exclude").write_bytes(rules + os.fsencode("\n".join(["", *lines, ""])))


def copy_all(origin: Path, top: Path, paths: Iterable[str]) -> list[str]:
    """Those that the checkout lacked."""
    return [path for path in paths if _copy(origin, path, top, path)]


def refresh_included(origin: Path, top: Path) -> None:
    """Copy those that the user has added or edited since. A copy that was edited stays."""
    before = local_files_of(top)
    stamps = dict(before)
    for path in included(origin):
        is_unedited = path in stamps and _stamp(top / path) == stamps[path]
        # What --setup has rewritten has a newer stamp than the user's file.
        if is_unedited and _stamp(origin / path)[1:] > stamps[path][1:]:
            (top / path).unlink(missing_ok=True)
        if _copy(origin, path, top, path):
            stamps[path] = _stamp(top / path)
    if stamps != before:
        save(top, stamps)


def included(origin: Path) -> list[str]:
    """The untracked files that `.worktreeinclude` names."""
    if not (origin / INCLUDE_FILE).is_file():
        return []
    lines = files.read_text(origin / INCLUDE_FILE, limits.YAML_BYTES).split("\n")
    patterns = [to_os(line.strip()) for line in lines]
    options = [f"--exclude={each}" for each in patterns if each and not each.startswith("#")]
    if not options:
        return []
    paths = Git(origin)("ls-files", "-z", "--others", "--ignored", *options).split("\0")[:-1]

    @cache
    def is_taken_care_of(path: str) -> bool:
        is_own = os.path.basename(path) == ".mam" or dependencies.are_in(origin / path)
        return bool(path) and (is_own or is_taken_care_of(os.path.dirname(path)))

    # A path with a slash at its end is a nested repository.
    wanted = [path for path in paths if not (path.endswith("/") or is_taken_care_of(path))]
    # What a link leads to or through comes before it.
    return sorted(
        wanted, key=lambda path: ((origin / path).is_symlink(), (origin / path).is_file())
    )


def copy_within_limits(origin: Path, top: Path, paths: Iterable[str]) -> list[str]:
    """Copy these files and folders, the smallest first, but for those that are too large."""
    groups = [list(islice(files_in(origin, path), _MOST_IN_FOLDER + 1)) for path in paths]
    groups = sorted((group for group in groups if len(group) <= _MOST_IN_FOLDER), key=len)
    sizes = {path: _size(origin, path) for path in islice(chain(*groups), _MOST_FILES)}
    copied, room = [], float(limits.COPIED_BYTES)
    for path in sorted(sizes, key=sizes.__getitem__):
        room -= sizes[path]
        if room < 0 or sizes[path] > limits.COPIED_FILE_BYTES:
            break
        if os.access(origin / path, os.R_OK) and _copy(origin, path, top, path):
            copied.append(path)
    return copied


def copy_tasks(origin: Path, top: Path, tasks_folder: Path, may_rename: bool) -> list[str]:
    """Copy the project's Invoke tasks and config, where the commit lacks the user's version."""
    if not tasks_folder.is_relative_to(origin):
        return []
    folder = tasks_folder.relative_to(origin)
    targets = {str(folder / name): str(folder / name) for name in _CONFIG_FILES}
    tasks = _task_files(tasks_folder)
    paths = [str(folder / name) for name in tasks]
    name = "tasks"
    if may_rename and _has_other_version(origin, top, paths):
        name = UNCOMMITTED_TASKS
    if name == UNCOMMITTED_TASKS or not any((top / path).exists() for path in paths):
        for file in tasks:
            targets[str(folder / file)] = str(folder / file.replace("tasks", name, 1))
    return [target for path, target in targets.items() if _copy(origin, path, top, target)]


def _task_files(tasks_folder: Path) -> list[str]:
    if (tasks_folder / "tasks.py").is_file():
        return ["tasks.py"]
    if not (tasks_folder / "tasks/__init__.py").is_file():
        return []
    found = (tasks_folder / "tasks").rglob("*")
    wanted = [path for path in found if path.is_file() and path.parent.name != "__pycache__"]
    return [str(path.relative_to(tasks_folder)) for path in wanted]


def _has_other_version(origin: Path, top: Path, paths: list[str]) -> bool:
    """Whether the checkout has these files, but not the user's uncommitted edits to them."""
    present = [path for path in paths if (top / path).is_file()]
    same = [path for path in present if (top / path).read_bytes() == (origin / path).read_bytes()]
    if not present or same == paths:
        return False
    literal = [f":(literal){path}" for path in paths]
    return bool(Git(origin)("status", "--porcelain", "--untracked-files=all", "--", *literal))


def _copy(origin: Path, original: str, top: Path, path: str) -> bool:
    """The commit's own files stay, and nothing is written through a link."""
    source, target = origin / original, top / path
    is_folder = path.endswith("/")  # an empty one
    if not (is_folder or source.is_file() or source.is_symlink()) or os.path.lexists(target):
        return False
    for folder in Path(path).parents[:-1]:
        if (top / folder).is_symlink() or (top / folder).is_file():
            return False
    target.parent.mkdir(parents=True, exist_ok=True)
    if is_folder:
        target.mkdir()
        return True
    if outside := _folder_outside(source, origin):
        copy = support_of(top) / "linked" / short_hash(Path(path)) / outside.name
        delete(copy)
        dependencies.copy({outside: copy}, Moves({origin: top, outside: copy}))
        # Relative, so that a reviewer's copy of this checkout gets its own in turn.
        target.symlink_to(os.path.relpath(copy, target.parent))
        return True
    if source.is_symlink():
        target.symlink_to(_moved_link(source, origin, top))
        # A link to a file must lead into the checkout, or an edit would reach the user's file.
        if not source.is_file() or (target.exists() and target.resolve().is_relative_to(top)):
            return True
        target.unlink()
    shutil.copy2(source, target)
    return True


def _folder_outside(link: Path, origin: Path) -> Path | None:
    """Where a relative link leads out of the project. From a checkout, it would lead nowhere."""
    if not (link.is_symlink() and os.path.isdir(link)) or link.readlink().is_absolute():
        return None
    stays_inside = Path(os.path.normpath(link.parent / link.readlink())).is_relative_to(origin)
    return None if stays_inside or origin.is_relative_to(link.resolve()) else link.resolve()


def _size(origin: Path, path: str) -> float:
    """Of what `_copy` would copy. A linked folder goes whole or not at all."""
    outside = _folder_outside(origin / path, origin)
    if not outside:
        return sum(_stamp(origin / path)[:1])
    inside = list(islice(outside.rglob("*"), _MOST_IN_FOLDER + 1))
    is_readable = all(os.path.islink(each) or os.access(each, os.R_OK) for each in inside)
    if len(inside) > _MOST_IN_FOLDER or not is_readable:
        return math.inf
    return sum(sum(_stamp(each)[:1]) for each in inside)


def _moved_link(link: Path, origin: Path, top: Path) -> str:
    """One that names the user's folder by its full path gets the same place in the checkout."""
    text = os.readlink(link)
    if os.path.isabs(text) and link.resolve().is_relative_to(origin):
        moved = top / link.resolve().relative_to(origin)
        if moved.exists():
            return str(moved)
    return text


def _stamp(path: Path) -> list[int]:
    try:
        status = path.lstat()
    except OSError:
        return []
    return [status.st_size, status.st_mtime_ns]
