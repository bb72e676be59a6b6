"""What a key is, where it is read, and how it is masked."""

import os

import pytest

from mam_invoke.checks.key_sources import candidates
from mam_invoke.journal import events
from mam_invoke.journal.events.commits import Committed
from mam_invoke.journal.events.run import Noted
from mam_invoke.system import keys
from mam_invoke.system.errors import MamError
from mam_invoke.system.limits import MIB
from mam_invoke.system.text import one_line

KEY, OTHER = "a1B2c3D4e5F6g7H8", "zz99yy88xx77ww66vv55"


@pytest.fixture(autouse=True)
def own_keys(monkeypatch):
    monkeypatch.setattr(keys, "_current", keys.Keys([KEY]))


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (f"TOKEN=sk-{KEY}", {KEY}),
        (f"é{KEY}_{OTHER}", {KEY, OTHER}),
        (KEY[:-1], set()),
        ("customer_account_id postgres123 onlylettersandmorethan 12345678901234567", set()),
    ],
)
def test_the_form_of_a_key(text, found):
    assert keys.runs_in(text.encode()) == found


@pytest.mark.parametrize(
    ("name", "is_read"),
    [
        *((name, True) for name in (".env", "a/b/.env.local", "certs/a.pem", "credentials.json")),
        *((name, False) for name in (".env.example", "sample.env", ".env.dist", "config.py")),
        *((name, False) for name in ("node_modules/a/.env", "venv/a.pem", "other/.env")),
    ],
)
def test_the_files_that_are_read(tmp_path, name, is_read):
    for each in (name, "venv/pyvenv.cfg", "other/.git"):
        (tmp_path / each).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / each).write_text(f"A={KEY}\r\n", "utf-16")
    os.mkfifo(tmp_path / "waits.env")
    assert candidates(tmp_path).get(KEY) == (name if is_read else None)


@pytest.mark.parametrize(
    ("name", "is_read"),
    [("GH_TOKEN", True), ("MY_API_KEY", True), ("DB_PASSWORD", True), ("KEYBOARD_PATH", False)],
)
def test_the_variables_that_are_read(tmp_path, monkeypatch, name, is_read):
    monkeypatch.setenv(name, f"x-{KEY}")
    assert candidates(tmp_path).get(KEY) == (f"${name}" if is_read else None)


def test_the_projects_own_path_is_no_key(tmp_path):
    (tmp_path / KEY).mkdir()
    (tmp_path / KEY / ".env").write_text(f"DATA={tmp_path / KEY}/data")
    assert KEY not in candidates(tmp_path / KEY)


def test_head_is_searched_once_and_only_when_a_key_turns_up():
    asked = []
    keys.use(keys.Keys([KEY, OTHER], held_by_head=lambda runs: asked.append(runs) or [OTHER]))
    assert keys.masked("b" + "1" * 30) == "b" + "1" * 30
    assert asked == []
    assert KEY not in keys.masked(f"%3D{KEY}0")
    assert keys.masked(OTHER) == OTHER
    assert asked == [{KEY, OTHER}]


def test_a_key_whose_source_is_gone_is_known_on_sight():
    keys.use(keys.Keys(lost=[keys.fingerprint(KEY)]))
    assert keys.masked(f"{OTHER} {KEY}") == f"{OTHER} (masked:{keys.fingerprint(KEY)[:6]})"


def test_a_line_is_masked_before_it_is_cut():
    assert KEY[:8] not in one_line(f"see {KEY} and more", 16)


def test_a_command_gets_its_key_back_or_is_refused():
    stored = keys.masked(f"curl -u {KEY}")
    assert keys.unmasked(stored) == f"curl -u {KEY}" != stored
    keys.use(keys.Keys())
    with pytest.raises(MamError, match="no longer in your files or variables"):
        keys.unmasked(stored)


def test_the_journal_keeps_the_id_of_a_commit_that_a_file_holds():
    commit = "a1" * 20
    keys.use(keys.Keys([commit]))
    assert commit.encode() in events.encode(Committed(commit=commit))
    assert commit.encode() not in events.encode(Noted(text=commit))


def test_a_large_file_is_masked_in_place(tmp_path):
    log, start = tmp_path / "log", b"\xff" * (4 * MIB - 8)
    log.write_bytes(start + KEY.encode() + b"\n" * MIB + KEY.encode())
    keys.mask_file(log)
    mask = keys.masked(KEY).encode() + b"*"
    assert log.read_bytes() == start + mask + b"\n" * MIB + mask


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_file_of_the_users_is_never_masked_through_a_link(tmp_path, link):
    (tmp_path / ".env").write_text(KEY)
    link(tmp_path / ".env", tmp_path / "reply.md")
    keys.mask_file(tmp_path / "reply.md")
    assert (tmp_path / ".env").read_text() == KEY
