"""What a newcomer meets: a bare task, a run with no check, and options that only `inv` reads."""

import pytest
from invoke import Collection, Exit, Program

import mam_invoke
from mam_invoke.tasks.bare_task import with_task_flag

CONFIGURED = """from invoke import Collection, task
import mam_invoke

@task
def test(c):
    pass

ns = mam_invoke.mount(Collection(test))
ns.configure({"mam": {"max_loop": 5}})
"""


def read(*words):
    parsers = [*Collection(mam_invoke.loop).to_contexts(), Program().initial_context]
    return with_task_flag(list(words), parsers)


@pytest.mark.parametrize(
    ("before", "after"),
    [([], []), (["--commit"], ["--creator", "a"]), (["--check", "x", "-f", "a.yaml"], ["--dry"])],
)
def test_a_bare_word_is_the_task(before, after):
    assert read(*before, "build", *after) == [*before, "--task", "build", *after]


@pytest.mark.parametrize("words", [["--check", "x"], ["--task=x", "report"], ["--task", "a", "b"]])
def test_other_command_lines_stay(words):
    assert read(*words) == words


def test_a_task_without_quotes_starts_nothing():
    with pytest.raises(Exit, match="Put it in quotes"):
        read("fix", "build")


def test_a_first_run_has_no_check_and_names_the_test_task(world):
    creator = world.headless_agent("creator")
    world.write("tasks.py", CONFIGURED)
    shown = world.inv("loop", "--creator", "creator", "fix it", program="mam").stdout
    assert "```text\nfix it\n```" in creator.requests("build")[0]
    assert "No check is set" in shown and "--check task:test\n" in shown
    assert "No check" not in world.loop("--check", "true").output


def test_the_doctor_names_options_that_only_inv_reads(world):
    assert "configure()" not in world.inv("doctor", program="mam", code=None).stdout
    world.write("tasks.py", CONFIGURED)
    assert "`mam` does not" in world.inv("doctor", program="mam", code=None).stdout
