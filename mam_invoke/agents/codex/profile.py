"""Codex."""

import json
import os
from pathlib import Path
from typing import Any

from mam_invoke.agents.codex.headless import MODE
from mam_invoke.agents.codex.screen import RULES
from mam_invoke.agents.profile import Launch, Profile, Seat, edits_in_words, replies_in_words
from mam_invoke.agents.user_settings import read_toml, table

# Near a usage limit it would offer another model after a turn, which holds up the next one.
_NO_MENU = ("--config", "notice.hide_rate_limit_model_nudge=true")
_WRITE = ("--sandbox", "workspace-write")
_DENIALS = ("deny", "none")
_WORKSPACE = ":workspace_roots"
_CODE = (".codex/config.toml", ".codex/hooks.json")


def launch(seat: Seat) -> Launch:
    # The shared daemon would go on editing after its tmux session has been stopped.
    unattended: tuple[str, ...] = ("--no-daemon", "--ask-for-approval", "never", *_NO_MENU)
    if seat.headless:
        unattended = ("--config", 'approval_policy="never"', *_trust(seat))
    if not seat.edits:
        unattended += ("--config", "memories.use_memories=false")
    denied = _denied_paths(seat)
    if seat.writes:
        return _writing(seat, unattended, denied)
    # The read-only sandbox could not write the reply.
    in_workspace = {str(seat.replies): "write", **table(denied, _WORKSPACE)}
    sandbox = _permissions(filesystem={":root": "read", **denied, _WORKSPACE: in_workspace})
    may = f"may read, and run commands in a sandbox that can {replies_in_words(seat)}"
    return Launch((*unattended, *sandbox), may)


def _writing(seat: Seat, args: tuple[str, ...], denied: dict[str, Any]) -> Launch:
    """It reads files through its shell, so the sandbox is the only limit that can be set."""
    may = f"{edits_in_words(seat)} and, with or without `shell`, run commands in Codex's sandbox"
    if not seat.deletes:
        sandbox = _permissions(extends=":workspace", filesystem=denied) if denied else _WRITE
        return Launch((*args, *sandbox), may)
    # A temp folder of its own takes the place of /tmp, where other seats keep their files.
    sandbox = (*_WRITE, "--config", "sandbox_workspace_write.exclude_slash_tmp=true")
    if denied or not seat.edits:  # which the user's `writable_roots` and network must not widen
        sandbox = _permissions(extends=":workspace", filesystem={":slash_tmp": "read", **denied})
    temp = seat.files / "tmp"
    env = {"TMPDIR": str(temp), "UV_CACHE_DIR": str(temp / "uv")}  # uv needs to write its cache
    return Launch((*args, *sandbox), may, env, {temp / ".keep": ""})


def launch_by_hand(seat: Seat) -> Launch:
    """Or it would ask whether to go back to a checkout that is gone."""
    return Launch(("--cd", str(seat.root), *_trust(seat)), "")


def _trust(seat: Seat) -> tuple[str, ...]:
    """A checkout gets the trust of the user's folder. Without it, `.codex/` is not read."""
    if not seat.is_in_checkout:
        return ()
    projects = table(read_toml(_home() / "config.toml"), "projects")
    levels = (table(projects, str(folder)).get("trust_level") for folder in seat.users_folders)
    level = next(filter(None, levels), None)
    # That trust is not for the settings of a commit under review, which could start programs.
    has_other_settings = any(
        _content(seat.root / name) not in (None, _content(seat.origin / name)) for name in _CODE
    )
    if not level or (level == "trusted" and has_other_settings and not seat.edits):
        return ()
    return ("--config", f"projects={_toml({str(seat.top): {'trust_level': level}})}")


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


def _toml(value: Any) -> str:
    return json.dumps(value, separators=(",", "="), ensure_ascii=False)


def _permissions(**fields: Any) -> tuple[str, ...]:
    settings = ['default_permissions="mam"']
    for name, value in fields.items():
        settings.append(f"permissions.mam.{name}={_toml(value)}")
    return tuple(word for setting in settings for word in ("--config", setting))


def _denied_paths(seat: Seat) -> dict[str, Any]:
    """What the user's own permission profile hides, since ours takes its place."""
    folders = [_home(), *(folder / ".codex" for folder in seat.project_folders)]
    configs = [read_toml(folder / "config.toml") for folder in folders]
    names = [config["default_permissions"] for config in configs if "default_permissions" in config]
    denied: dict[str, Any] = {}
    for name in names:
        for config in configs:
            profile = table(config, "permissions", str(name))
            if "extends" in profile and profile["extends"] not in names:
                names.append(profile["extends"])
            for path, access in table(profile, "filesystem").items():
                inner = {key: "deny" for key, value in table(access).items() if value in _DENIALS}
                if inner:
                    denied[path] = {**table(denied, path), **inner}
                elif access in _DENIALS:
                    denied[path] = "deny"
    return {**denied, **{seat.in_checkout(path): access for path, access in denied.items()}}


PROFILE = Profile(
    name="codex",
    maker="OpenAI",
    tested_version="0.177.3",
    command="codex",
    process=r"(^|/)codex(\.js)?$",
    screen=RULES,
    records="codex",
    clear="/clear",
    launch=launch,
    runs_checks=True,
    launch_by_hand=launch_by_hand,
    headless_mode=MODE,
)
