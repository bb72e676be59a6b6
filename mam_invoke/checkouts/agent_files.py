"""The instructions and settings that agent CLIs find in the user's folder, and a tree lacks.

They are local files of the checkout: no snapshot holds them. No check sees them either.
"""

import json
import os
from pathlib import Path

from mam_invoke.checkouts import local_files
from mam_invoke.git.folders import support_of

_FILES = (
    *("AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", ".mcp.json"),
    *("GEMINI.md", ".geminiignore", "opencode.json", "opencode.jsonc"),
    *("HERMES.md", ".hermes.md", ".cursorrules"),
)
_FOLDERS = (".claude", ".codex", ".gemini", ".opencode", ".agents", ".cursor")
_NO_SETTINGS = ("worktrees", "node_modules")
# Claude Code alone reads on past the top of a repository.
_READ_ABOVE = ("CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/**/*.md", "CLAUDE.local.md")
_LIST = "agent-files.json"


def copy(origin: Path, top: Path, root: Path) -> list[str]:
    """Those of the work folder `root`, and of each folder above it. The tree's own files stay."""
    inner = root.relative_to(top)
    paths = [path for folder in (inner, *inner.parents) for path in _found_in(origin, folder)]
    copied = local_files.copy_within_limits(origin, top, paths)
    (support_of(top) / _LIST).write_text(json.dumps(copied))
    _copy_instructions_above(origin, top)
    return copied


def is_one(path: str) -> bool:
    """Whether a CLI may read that path of a tree by itself. Gemini CLI reads `.env` too."""
    parts = path.split("/")
    # At the top, Hermes and some file systems take `agents.md` for `AGENTS.md`.
    is_named = parts[-1] in (*_FILES, ".env") or path.lower() in map(str.lower, _FILES)
    return is_named or any(part.lower() in _FOLDERS for part in parts)


def copied_to(top: Path) -> list[str]:
    path = support_of(top) / _LIST
    return list(json.loads(path.read_bytes())) if path.exists() else []


def _found_in(origin: Path, folder: Path) -> list[str]:
    paths = [folder / name for name in _FILES]
    if origin / folder != Path.home():  # there they are global, and hold logins and transcripts
        for settings in (folder / name for name in _FOLDERS):
            if os.access(origin / settings, os.R_OK) and (origin / settings).is_dir():
                names = set(os.listdir(origin / settings)).difference(_NO_SETTINGS)
                paths += [settings / name for name in names]
    return [str(path) for path in paths if os.path.lexists(origin / path)]


def _copy_instructions_above(origin: Path, top: Path) -> None:
    """The folder around the checkout is ours, and stands in for those around the project."""
    folders = [folder for folder in reversed(origin.parents) if folder not in top.parents]
    found = [path for each in folders for name in _READ_ABOVE for path in sorted(each.glob(name))]
    texts = [path.read_bytes() for path in found if path.is_file() and os.access(path, os.R_OK)]
    if texts:
        (top.parent / "CLAUDE.md").write_bytes(b"\n\n".join(texts))
