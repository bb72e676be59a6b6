"""Which ignored files are made by tools, so that nobody's work is in them."""

import re
from pathlib import Path

_DEPENDENCIES = {"node_modules", "bower_components", ".venv", ".pnpm-store", ".terraform", "Pods"}
# Not compiled here, since every run imports this and many never need it.
_CACHES = r"""(?x)
    __pycache__ | \.[\w.-]*cache | \.hypothesis | \.tox | \.nox | \.eggs
    | .*\.egg-info | htmlcov | \.nyc_output | \.gradle | \.next | \.nuxt | \.turbo | \.svelte-kit
    | \.angular | \.dart_tool | \.direnv | \.ipynb_checkpoints | \.benchmarks | \.bundle
    | \.DS_Store | Thumbs\.db | \.coverage(\..*)? | \.dmypy\.json | \.testmondata.* | \.\#.*
    | .*\.(py[co]|o|class|tsbuildinfo|sw[nop]|pid)
"""
_BUILD_FOLDERS = {"build", "_build", "dist", "target", "obj", "coverage", "DerivedData"}
_REWRITTEN = r"""(?x)
    (^|/)(
        (coverage|junit|lcov|test[-_]?(results?|reports?)|reports?)[\w.-]*\.(xml|json|html|info|out)
        | nohup\.out
    )$
    | (^|/)(\.idea|\.vs|\.vscode|\.claude|\.codex|\.gemini|\.opencode|test-results)/
"""
_BUILT = r"""(?x)
    (^|/)(
        build/(lib|bdist|temp|scripts)([.-][^/]*)?/ | dist/[^/]*\.(whl|egg|tar\.gz|tgz)$
        | target/(debug|release|(test-)?classes|maven-[^/]*|surefire-reports)/
    )
"""
_FIXTURE_FOLDERS = {"test", "tests", "spec", "fixtures", "__fixtures__", "testdata"}


class Caches:
    """Finds caches and installed packages. It remembers folders, so make one for each look."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._folders: dict[str, str | None] = {"": None}

    def holding(self, path: str) -> str | None:
        """The cache that `path` is, or is in. The path of a folder ends in a slash."""
        folder, _, name = path.rpartition("/")
        found = self._holding_folder(folder)
        if not found and re.fullmatch(_CACHES, name):
            return path
        return found

    def _holding_folder(self, folder: str) -> str | None:
        if folder not in self._folders:
            parent, _, name = folder.rpartition("/")
            found = self._holding_folder(parent)
            if not found and (re.fullmatch(_CACHES, name) or self._is_marked(folder)):
                found = f"{folder}/"
            self._folders[folder] = found
        return self._folders[folder]

    def _is_marked(self, folder: str) -> bool:
        return holds_packages(self._top, folder) or (self._top / folder / "CACHEDIR.TAG").exists()


def holds_packages(top: Path, folder: str) -> bool:
    """It takes a command of the user's to make such a folder again."""
    return Path(folder).name in _DEPENDENCIES or (top / folder / "pyvenv.cfg").exists()


def is_build_folder(folder: str) -> bool:
    return Path(folder).name in _BUILD_FOLDERS


def is_rewritten_by_tools(path: str) -> bool:
    """Test reports, and the settings that editors and agent CLIs keep up by themselves."""
    return bool(re.search(_REWRITTEN, path))


def is_written_by_servers(path: str) -> bool:
    return bool(re.search(r"\.(sqlite3?|db|rdb)(-\w+)?$", path))


def is_by_product(path: str) -> bool:
    """Whether a new file comes from running a build or the tests, so that nothing needs it."""
    if re.search(_BUILT, path):
        return True
    return is_rewritten_by_tools(path) and _FIXTURE_FOLDERS.isdisjoint(path.split("/")[:-1])
