"""What each profile's launch allows. That the CLIs obey it is shown in tests/real_agents."""

import json
import re
from pathlib import Path

import pytest

from mam_invoke.agents.profiles import BUILT_IN, claude, gemini, opencode
from mam_invoke.agents.profiles.base import Seat

ROOT = Path("/work (new)/프로젝트")


def seat(edits=True, shell=False, checks=()):
    return Seat(ROOT, edits, shell, checks, files=ROOT / ".mam/launch")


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
