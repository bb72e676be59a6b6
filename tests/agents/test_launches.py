"""What each profile's launch allows. That the CLIs obey it is shown in tests/real_agents."""

import json
import os
import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from mam_invoke.agents.catalog import BUILT_IN, claude, codex, gemini, opencode
from mam_invoke.agents.claude.allow_edit import is_allowed
from mam_invoke.agents.profile import Seat
from mam_invoke.system.errors import MamError

ROOT = Path("/work (new)/프로젝트")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A launch reads the user's settings, which must not be those of whoever runs the tests."""
    monkeypatch.setattr(os, "environ", {"HOME": str(tmp_path)})
    return tmp_path


def seat(edits=True, shell=False, checks=()):
    return Seat(ROOT, edits, shell, checks, files=ROOT / ".mam/launch", origin=ROOT)


@pytest.mark.parametrize("profile", [p for p in BUILT_IN if p.launch], ids=lambda p: p.name)
def test_neither_shell_nor_checks_widen_a_reviewer(profile):
    widened = seat(edits=False, shell=True, checks=("make",))
    assert profile.launch(widened) == profile.launch(seat(edits=False))


@pytest.mark.parametrize(
    ("check", "parts"),
    [
        ("pytest -q", []),
        ("ruff check && pytest 2>&1 | tail", ["ruff check", "pytest 2>&1", "tail"]),
        ("""echo "a; rm b" 'c && d' e\\;f""", []),
    ],
)
def test_a_check_is_allowed_with_its_parts(check, parts):
    assert seat(checks=(check,)).check_commands == [check, *parts]


def test_claude_takes_a_check_literally():
    assert r"Bash(ls \*.py \(a\))" in claude.launch(seat(checks=("ls *.py (a)",))).args


def test_opencode_denies_commands_before_it_allows_the_checks():
    config = json.loads(opencode.launch(seat(checks=("make",))).env["OPENCODE_CONFIG_CONTENT"])
    rules = config["agent"]["mam"]["permission"]["bash"]
    assert list(rules.items()) == [("*", "deny"), ("make", "allow")]


@pytest.mark.parametrize(
    ("arguments", "allowed"),
    [
        ({"file_path": f"{ROOT}/.mam/runs/1/reply.md"}, True),
        ({"file_path": ".mam/runs/1/reply.md"}, True),
        ({"file_path": f"{ROOT}/app.py"}, False),
        ({"file_path": f"{ROOT}/.mam/../app.py"}, False),
        ({"file_path": f"{ROOT}/.mam/runs//../../app.py"}, False),
        ({"file_path": "app.py", "content": '\0"file_path":".mam/reply.md"'}, False),
    ],
)
def test_a_gemini_reviewer_writes_only_replies(arguments, allowed):
    (policy,) = gemini.launch(seat(edits=False)).files.values()
    pattern = json.loads(re.search("argsPattern = (.*)", policy)[1])
    pairs = (f'\0"{key}":{json.dumps(text, ensure_ascii=False)}' for key, text in arguments.items())
    assert bool(re.search(pattern, ",".join(pairs))) is allowed


@pytest.mark.parametrize(
    ("arguments", "allowed"),
    [
        ({"file_path": ".npmrc"}, True),
        ({"file_path": ".claude/settings.json"}, False),
        ({"file_path": "link/a"}, False),
        ({"command": "mv -f .npmrc 'a b/.npmrc'"}, True),
        ({"command": "rm -rf ."}, False),
        ({"command": "rm -rf .git"}, False),
        ({"command": "rm a ../a"}, False),
        ({"command": "rm ~/a"}, False),
        ({"command": 'rm "$HOME/a"'}, False),
        ({"command": "mv a -t.."}, False),
        ({"command": "rm a; make"}, False),
        ({"command": "rm a\nmake"}, False),
    ],
)
def test_claudes_hook_allows_only_plain_changes_inside_the_checkout(home, arguments, allowed):
    top = home / "checkout"
    top.mkdir()
    (top / "link").symlink_to(home)

    assert is_allowed(top, top, arguments) is allowed


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_a_claude_reviewer_keeps_what_restricts_and_nothing_that_allows(home):
    guard = [{"matcher": "Read", "hooks": [{"type": "command", "command": "guard"}]}]
    own = {
        "apiKeyHelper": "print-key",
        "permissions": {"allow": ["Edit"], "deny": ["Read(/keys/**)"]},
        "hooks": {"PreToolUse": guard, "Stop": guard},
    }
    save(home / ".claude/settings.json", json.dumps(own))
    local = {"permissions": {"ask": ["Read(./.env)"]}, "hooks": {"PreToolUse": ["the project's"]}}
    save(home / "project/.claude/settings.local.json", json.dumps(local))

    launch = claude.launch(Seat(ROOT, False, False, (), home, origin=home / "project"))

    at = launch.args.index("--disallowedTools")
    assert launch.args[at + 1 : at + 3] == (f"Read(/{home}/.claude/keys/**)", "Read(./.env)")
    (kept,) = map(json.loads, launch.files.values())
    assert kept == {"apiKeyHelper": "print-key", "hooks": {"PreToolUse": guard}}


def test_opencode_repeats_the_users_denials_after_what_it_allows(home):
    text = """{
        // No pushing, see https://example.invalid
        "permission": {"bash": {"*": "ask", "git push *": "deny", "make deploy": "deny",},},
    }"""
    save(home / ".config/opencode/opencode.jsonc", text)

    def rules(**settings):
        config = json.loads(opencode.launch(seat(**settings)).env["OPENCODE_CONFIG_CONTENT"])
        return list(config["agent"]["mam"]["permission"]["bash"].items())

    denied = [("git push *", "deny"), ("make deploy", "deny")]
    assert rules(shell=True) == [("*", "allow"), *denied]
    assert rules(checks=("make", "git push")) == [("*", "deny"), ("make", "allow"), denied[1]]


def test_gemini_is_given_the_policies_that_the_settings_name(home):
    save(home / ".gemini/settings.json", '{"policyPaths": ["/etc/mine.toml"]}')

    assert gemini.launch(seat()).args[:2] == ("--policy", "/etc/mine.toml")


def test_settings_that_cannot_be_read_stop_the_launch(home):
    save(home / ".claude/settings.json", '{"permissions": ')

    with pytest.raises(MamError, match=r"settings\.json cannot be read"):
        claude.launch(seat())


def in_checkout(home, edits=True):
    for folder in ("project", "state/checkout"):
        (home / folder / ".git").mkdir(parents=True, exist_ok=True)
    root, origin = home / "state/checkout", home / "project"
    return Seat(root, edits, False, (), home, headless=True, origin=origin)


@pytest.mark.parametrize(
    ("rule", "moved"),
    [
        ("Read(/{home}/project/a)", "Read(/{home}/state/checkout/a)"),
        ("Read(~/project/**)", "Read(~/state/checkout/**)"),
        ("Read(~/project-two/**)", "Read(~/project-two/**)"),
    ],
)
def test_a_rule_for_the_users_folder_follows_into_the_checkout(home, rule, moved):
    assert in_checkout(home).in_checkout(rule.format(home=home)) == moved.format(home=home)


def test_a_claude_creator_keeps_the_servers_of_the_project(home):
    servers = {"mcpServers": {"db": {"command": "serve"}}}
    save(home / ".claude.json", json.dumps({"projects": {str(home / "project"): servers}}))

    assert json.loads(claude.launch(in_checkout(home)).files[home / "mcp.json"]) == servers


def test_a_codex_reviewer_is_not_trusted_with_the_settings_of_a_change(home):
    save(home / ".codex/config.toml", f'projects."{home}/project".trust_level = "trusted"')
    save(home / "project/.codex/config.toml", "# The user's")

    def is_trusted(text):
        save(home / "state/checkout/.codex/config.toml", text)
        return "trusted" in " ".join(codex.launch(in_checkout(home, edits=False)).args)

    assert is_trusted("# The user's") and not is_trusted("# The change's")


@pytest.mark.parametrize("profile", [p for p in BUILT_IN if p.runs_checks], ids=lambda p: p.name)
def test_shell_does_not_widen_a_reviewer_in_its_copy(home, profile):
    plain = replace(in_checkout(home, edits=False), in_copy=True, checks=("make",))

    assert profile.launch(replace(plain, shell=True)) == profile.launch(plain)


def test_a_creator_in_the_users_folder_cannot_delete(home):
    seat = in_checkout(home)

    assert seat.deletes and not replace(seat, root=seat.origin).deletes
