"""Some CLIs read no git-ignored file, so no request, until a file of their own allows it."""

from pathlib import Path

from mam_invoke.agents.profile import Profile
from mam_invoke.system import files, limits
from mam_invoke.system.text import Say, appended

LINE = "!.mam/**"


def lacking(profile: Profile, root: Path) -> Path | None:
    """The file that must get the line, if one must."""
    if not profile.ignore_file or profile.inline:
        return None
    path = root / profile.ignore_file
    lines = files.read_text(path, limits.YAML_BYTES).split("\n") if path.exists() else []
    return None if LINE in map(str.strip, lines) else path


def allow_requests(profile: Profile, root: Path, say: Say) -> bool:
    """Add the line where it is needed, and return whether it was."""
    path = lacking(profile, root)
    if path:
        data = path.read_bytes() if path.exists() else b""
        files.replace_file(path, appended(data, f"{LINE}\n"))
        say(f"Added {LINE} to {path}: {profile.name} reads no git-ignored request.")
    return bool(path)
