"""A run that the first release stored. Never edit or regenerate it: users have such runs."""

import shutil
from pathlib import Path

import pytest

from mam_invoke.journal.event_file import Reader

(SAMPLE,) = (Path(__file__).parent / "format_1").iterdir()
# The files at the start and after each round. Git gives them the names that the journal has.
STAGES = [
    {"tasks.py": "from mam_invoke import ns\n", "app.py": "print('hello')\n"},
    {"greet.py": "print('hi'\n"},
    {"greet.py": "print('hi')\n"},
]


@pytest.fixture
def project(world):
    for files in STAGES:
        for name, text in files.items():
            world.write(name, text)
        world.git("add", "-A")
        world.git("write-tree")
    world.register("creator", "creator")
    shutil.copytree(SAMPLE, world.repo / ".mam/runs" / SAMPLE.name)
    return world


def test_it_folds_to_the_same_state():
    state = Reader(SAMPLE / "journal.jsonl").catch_up()
    assert (state.id, state.end.outcome, state.task) == (SAMPLE.name, "rejected", "Add a greeting")
    assert (state.planner, state.creator, state.reviewers) == ("planner", "creator", ["one", "two"])
    assert state.plan.text == "1. Write greet.py, and end it with a newline."
    assert [(r.outcome, r.attempt) for r in state.rounds] == [("check_failed", 1), ("rejected", 2)]
    fates = {id_: (finding.fate, finding.upheld) for id_, finding in state.findings.items()}
    assert fates == {"F1": ("withdrawn", False), "F2": ("open", True), "F3": ("note", False)}
    assert state.open_turns == []


def test_it_can_be_looked_at(project):
    assert SAMPLE.name in project.inv("mam.runs").stdout
    assert "It greets nobody by name." in project.inv("mam.status").stdout
    project.inv("mam.report", "--out", "../report.html")
    assert "It greets nobody by name." in (project.folder / "report.html").read_text()


def test_it_can_be_resumed(project):
    agents = [project.agent(name) for name in ("planner", "creator", "one", "two")]
    result = project.resume("--max-loop", 3).result
    assert (result["run"], result["rounds"]) == (SAMPLE.name, 3)
    assert result["files"] == ["greet.py", "work.txt"]
    assert [agent.kinds for agent in agents] == [[], ["fix"], ["review"], ["review"]]
    assert "It greets nobody by name." in agents[1].requests("fix")[0]
