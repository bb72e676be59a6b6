import threading

import pytest

from mam_invoke.agents import registry, registry_edit
from mam_invoke.agents.registry import Entry
from mam_invoke.system.errors import MamError

SHAPES = {
    "list": "# ours\nsessions:\n  - name: 01  # first\n    role: creator\n    pid: 7\n"
    "  - name: no\n    role:\n    - reviewer\n    status: running\n# end\nversion: 2\n",
    "other key": "herd: []\ntmux_sessions:  # first\n- {name: '01', role: creator, pid: 7}\n"
    "- name: no\n  role: [reviewer]\n  status: running",
    "bare list": "- name: 01 # first\n  role: creator\n  pid: 7\n-\n"
    "- {name: no, role: reviewer, status: running}\n",
    "mapping": "version: 2 # first\n01:\n  role: creator\n  pid: 7\n"
    "no: {role: reviewer, status: running}\n",
    "keyed mapping": "sessions: # first\n  01: {role: creator, pid: 7}\n"
    "  no:\n    role: reviewer\n    status: running\n",
    "json": '{"sessions": [{"name": "01", "role": "creator", pid: 7},\n'
    ' {"name": "no", "role": "reviewer", "status": "running"}]} # first',
    "sloppy": "Sessions: # first\n  - Name : ' 01 '\n    ROLE: creator\n    pid: 7\n    status:\n"
    "  - {name: no, role: [reviewer, ''], Status: ' Running'}\n",
}  # fmt: skip
EXPECTED = {"01": Entry("01", ("creator",)), "no": Entry("no", ("reviewer",), "running")}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "agent-sessions.yaml"


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_every_shape_reads_the_same_and_survives_a_write(path, shape, encoding, newline):
    path.write_bytes(SHAPES[shape].replace("\n", newline).encode(encoding))
    assert registry.read(path) == EXPECTED
    changes = {"01": {"status": "stopped"}, "no": {"role": "planner"}, "리뷰어 #1": {"role": "on"}}
    registry_edit.update(path, changes)
    assert list(registry.read(path).values()) == [
        Entry("01", ("creator",), "stopped"),
        Entry("no", ("planner",), "running"),
        Entry("리뷰어 #1", ("on",)),
    ]
    text = path.read_bytes().decode(encoding)
    assert all(kept in text for kept in ("# first", "pid: 7"))
    assert text.count("\n") == text.count(newline)


@pytest.mark.parametrize(
    "start",
    [None, "", "# mine\n", "sessions:\n", "sessions: [] # mine", "[]", "sessions: ~\nx: 1\n"],
)
def test_the_first_entry_can_be_added_to_any_empty_registry(path, start):
    if start is not None:
        path.write_text(start)
    registry_edit.update(path, {"a": {"role": "creator", "agent": ""}})
    assert registry.read(path) == {"a": Entry("a", ("creator",))}
    assert ("# mine" in path.read_text()) == ("# mine" in (start or ""))


def test_an_edit_that_would_reach_another_entry_is_refused(path):
    shared = "sessions:\n- {name: a, status: &s running}\n- {name: b, status: *s}\n"
    path.write_text(shared)
    with pytest.raises(MamError, match="cannot be edited safely"):
        registry_edit.update(path, {"a": {"status": "stopped"}})
    assert path.read_text() == shared


def test_writers_at_the_same_time_lose_nothing(path):
    writers = [
        threading.Thread(target=registry_edit.update, args=(path, {f"s{n}": {"role": "reviewer"}}))
        for n in range(12)
    ]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert len(registry.read(path)) == 12


def test_a_stopped_entry_gives_way_to_a_running_one_of_its_name(path):
    path.write_text("- {name: a, status: terminated}\n- {name: a, role: creator}\n")
    assert registry.read(path)["a"].role == "creator"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sessions:\n  - name: a\n   role: b\n", ":3: not valid YAML"),
        ("sessions:\n  - name: a\n  - role: b\n", ":3: this entry has no 'name'"),
        ("sessions:\n  - a\n", ":2: this entry has no fields"),
        ("- {name: a, role: x}\n- {name: a, role: y}\n", ":2: session 'a' is listed twice"),
        ("a_sessions: [{name: a}]\nb_sessions: [{name: b}]\n", ":2: both 'a_sessions' and"),
        ("- name: a\n  status: [running]\n", ":2: 'status' must be text"),
        ("hello\n", ":1: this is no list of sessions"),
        ("sessions: none yet\n", ":1: this is no list of sessions"),
    ],
)
def test_a_broken_registry_gets_its_line_and_cause(path, text, message):
    path.write_text(text)
    with pytest.raises(MamError, match=f"agent-sessions.yaml{message}"):
        registry.read(path)
