"""Makes a Python import a checkout's code in place of the code in the user's own folder.

mam_invoke never imports this file. It copies it into each checkout that it makes, with a call
of `install` at the end, and the project's Python runs that copy as it starts. That Python may
be older than ours, so this file keeps to the syntax and the standard library of 3.7.
"""

from __future__ import annotations

import os
import sys
from importlib import machinery, util

TYPE_CHECKING = False  # importing typing would slow down the start of every Python
if TYPE_CHECKING:
    from typing import Any

_INSTALLED = {"site-packages", "dist-packages", ".mam", ".git"}
_LOADERS = (
    (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
    (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
    (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
)


def _is_within(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


class Paths:
    def __init__(self, checkout: str, ignored_by_source: dict[str, list[str]]) -> None:
        self.checkout = checkout
        # The longest first, since one of the user's checkouts may be inside another.
        self.sources = sorted(ignored_by_source, key=len, reverse=True)
        self._ignored = {source: set(paths) for source, paths in ignored_by_source.items()}
        self._python = os.path.realpath(os.path.dirname(os.__file__))

    def moved(self, path: str) -> str | None:
        """Where the checkout has `path`, if that is project code in another checkout."""
        real = os.path.realpath(path)
        if _is_within(real, self.checkout):
            return None
        ours = os.path.dirname(self.checkout)
        if _is_within(real, ours):  # `pip install -e .` has run in another checkout of ours
            parts = real[len(ours) :].split(os.sep)[2:]
            return self._moved(real, self.sources[0], parts)
        for source in self.sources:
            if _is_within(real, source):
                return self._moved(real, source, real[len(source) :].split(os.sep)[1:])
        return None

    def _moved(self, real: str, source: str, parts: list[str]) -> str | None:
        is_library = _is_within(real, self._python) or _INSTALLED.intersection(parts)
        if is_library or self.is_ignored(source, parts):
            return None
        return os.path.join(self.checkout, *parts)

    def is_ignored(self, source: str, parts: list[str]) -> bool:
        ignored = self._ignored[source]
        return any("/".join(parts[: end + 1]) in ignored for end in range(len(parts)))

    def finder_for(self, entry: str) -> machinery.FileFinder:
        """A path hook, for folders that are put on a search path later."""
        moved = self.moved(entry)
        if moved is None or os.path.isfile(entry):
            raise ImportError(entry)
        return machinery.FileFinder(moved, *_LOADERS)


class Redirector:
    """Corrects the finders of editable installs, which know files by their full paths."""

    def __init__(self, paths: Paths) -> None:
        self._paths = paths

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if not hasattr(finder, "find_spec"):
                return None  # Python itself goes on, and asks this one in the old way
            spec = finder.find_spec(name, path, target)
            if spec is not None:
                return self._corrected(spec)
        return None

    def _corrected(self, spec: machinery.ModuleSpec) -> machinery.ModuleSpec | None:
        if not (spec.has_location and spec.origin):
            self._correct_namespace(spec)
            return spec
        moved = self._paths.moved(spec.origin)
        if moved is None:
            return spec
        stem = os.path.splitext(moved)[0]
        if os.path.basename(stem) == "__init__":
            stem = os.path.dirname(stem)
        # The change may have turned a module into a package, or the reverse.
        for file in (os.path.join(stem, "__init__.py"), moved, stem + ".py"):
            if os.path.isfile(file):
                return util.spec_from_file_location(spec.name, file)
        raise ModuleNotFoundError(f"No module named {spec.name!r}", name=spec.name)

    def _correct_namespace(self, spec: machinery.ModuleSpec) -> None:
        """A package with no `__init__.py` finds its data files through these folders."""
        folders = list(spec.submodule_search_locations or ())
        moved = [(os.path.isabs(each) and self._paths.moved(each)) or each for each in folders]
        if moved != folders:
            spec.submodule_search_locations = NamespacePath(moved)


class NamespacePath(list):  # type: ignore[type-arg]
    def __repr__(self) -> str:
        return f"NamespacePath({list(self)})"  # importlib.resources looks for that word


class BuildProducts:
    """Finds what an install left in the user's folder and git ignores, such as `_version.py`."""

    def __init__(self, paths: Paths, replaced_entries: list[str]) -> None:
        self._paths = paths
        self._replaced_entries = replaced_entries

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        for entry in path or sys.path:
            if not (isinstance(entry, str) and _is_within(entry, self._paths.checkout)):
                continue
            for source in self._paths.sources:
                folder = source + entry[len(self._paths.checkout) :]
                spec = machinery.FileFinder(folder, *_LOADERS).find_spec(name)
                if spec and spec.origin:
                    parts = spec.origin[len(source) + 1 :].split(os.sep)
                    if self._paths.is_ignored(source, parts):
                        return spec
        return None

    def find_distributions(self, context: Any = None) -> Any:
        """`setup.py develop` keeps a project's metadata beside its code."""
        metadata = sys.modules.get("importlib.metadata")  # 3.7 has none
        if metadata is None or (context is not None and context.path is not sys.path):
            return []
        name = getattr(context, "name", None)
        beside_code = metadata.DistributionFinder.Context(name=name, path=self._replaced_entries)
        return metadata.MetadataPathFinder().find_distributions(beside_code)


def install(checkout: str, ignored_by_source: dict[str, list[str]]) -> None:
    paths = Paths(checkout, ignored_by_source)
    replaced = []
    for index, entry in enumerate(sys.path):
        moved = paths.moved(entry) if os.path.isabs(entry) else None
        if moved is not None:
            replaced.append(entry)
            sys.path[index] = moved
    sys.path_hooks.insert(0, paths.finder_for)
    sys.path_importer_cache.clear()
    sys.meta_path.insert(0, Redirector(paths))
    sys.meta_path.append(BuildProducts(paths, replaced))


def run_next_sitecustomize(folder: str) -> None:
    """Ours, in `folder`, hides the one that the system or the project has."""
    later = sys.path[sys.path.index(folder) + 1 :] if folder in sys.path else []
    spec = machinery.PathFinder.find_spec("sitecustomize", later)
    if spec and spec.loader:
        module = util.module_from_spec(spec)
        sys.modules["sitecustomize"] = module
        spec.loader.exec_module(module)
