"""`mam.init`, and the `run_loop.sh` that it writes."""

import re
import shutil
import sys
import textwrap
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from invoke import Collection, Exit
from invoke.parser import Parser

import mam_invoke
from mam_invoke.config import layers
from mam_invoke.config.merge import merge
from mam_invoke.config.table import FLAGS, LIST_KINDS, flag_of
from mam_invoke.system.errors import MamError
from mam_invoke.tasks import run_loop_flags

SKILL = ".agents/skills/multi-agent-mux-loop"
SHIM = f"{SKILL}/scripts/run_loop.sh"
OWN_TASKS = "from invoke import task\n\n@task\ndef test(c):\n    print('mine')\n"


def written(world):
    names = world.git("status", "--porcelain", "-uall").splitlines()
    return {line[3:]: world.read(line[3:]) for line in names}


def shim(world, *args, code=0):
    """With no virtual environment active."""
    folders = [str(shutil.which(tool)).rpartition("/")[0] for tool in ("tmux", "git", "bash")]
    return world.inv(SHIM, *args, program="bash", env={"PATH": ":".join(folders)}, code=code)


def without_plugin(world, *args):
    """The `inv` of a teammate."""
    script = "import sys, invoke.main; sys.modules['mam_invoke'] = None; invoke.main.program.run()"
    return world.sh(sys.executable, "-c", script, *args)


def test_init_can_be_run_again_and_keeps_the_users_files(world):
    (world.repo / "tasks.py").unlink()
    world.commit()
    assert "would write" in world.inv("--dry", "init", program="mam").stdout
    assert written(world) == {}
    shown = world.inv("init", program="mam").stdout
    first = written(world)
    assert len(first) == 7
    assert all(name in shown for name in first)
    readme = (Path(__file__).parents[2] / "README.md").read_text()
    assert [name for name in first if f"`{name.partition('/')[0]}" not in readme] == []
    assert without_plugin(world, "--complete") == ""
    assert world.inv("mam.init").stdout.count("unchanged") == 7
    world.write(f"{SKILL}/SKILL.md", "mine")
    assert "--force" in world.inv("mam.init").stdout
    assert world.read(f"{SKILL}/SKILL.md") == "mine"
    world.inv("mam.init", "--force")
    assert written(world) == first


def test_an_unedited_file_of_the_first_release_is_updated(world):
    rules = ".agents/MULTI_AGENT_RULES.md"
    released = Path(__file__).with_name("released_rules.md").read_text()
    world.write(rules, released + "My own rule.\n")
    world.inv("mam.init")
    assert world.read(rules).endswith("My own rule.\n")
    world.write(rules, released)
    assert "Next: inv loop --creator " in world.inv("mam.init").stdout
    assert "[BLOCKED]" in world.read(rules)


@pytest.mark.parametrize(
    "tasks", [OWN_TASKS, f"{OWN_TASKS}import invoke\nnamespace = invoke.Collection(test)\n"]
)
def test_the_lines_to_add_and_the_commented_section_work(world, tasks):
    world.write("tasks.py", tasks)
    world.write("invoke.yml", "run:\r\n  echo: true")
    shown = world.inv("init", "--force", program="mam").stdout
    assert (world.read("tasks.py"), (world.repo / "invoke.yaml").exists()) == (tasks, False)
    config = world.read("invoke.yml")
    assert config.startswith("run:\r\n  echo: true\r\n")
    lines = shown.split("at its end:\n")[1].split("Next")[0]
    world.write("tasks.py", tasks + textwrap.dedent(lines))
    world.write("invoke.yml", re.sub(r"(?m)^# (?=mam|  )", "", config))
    assert world.inv("test").stdout == without_plugin(world, "test") + "\n" == "mine\n"
    world.agent("claude", "creator")
    world.agent("codex", "reviewer")
    options = world.inv("--dry", "loop", "--task", "x", "--json").result["options"]
    assert options["check"] == ["task:test"]


def test_every_flag_that_the_agents_files_name_exists(world):
    world.inv("mam.init")
    usage = shim(world, "-h").stdout
    for name, text in written(world).items():
        named = set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text))
        assert named <= set(re.findall(r"--[a-z-]+", usage)), name
    skill = world.read(f"{SKILL}/SKILL.md")
    assert yaml.safe_load(skill.split("---\n")[1])["name"] == "multi-agent-mux-loop"
    assert skill.index("--creator") < skill.index("--target-agent")


def test_an_old_command_line_runs_through_the_shim(world):
    world.inv("mam.init")
    world.agent("planner")
    creator = world.agent("creator-agy-01", "creator")
    world.agent("reviewer")
    old = ("--plan", "--plan-talk", "1", "--all-reviewer", "--max-loop", "3")
    twice = ("--target-agent", "ghost", "--target-agent", "creator-agy-01")
    assert "APPROVED" in shim(world, *old, *twice, "--task", "--verbose").stdout
    assert "```text\n--verbose\n```" in creator.requests("build")[0]
    unknown = shim(world, "--creator", "x", "--bogus", code=1).stdout
    assert unknown.startswith("Unknown option: --bogus\nUsage: run_loop.sh")
    assert shim(world, "--task", code=1).stderr == "ERROR: --task needs a value.\n"
    assert "nothing is sent" in shim(world, *twice, "--task", "x", "--dry").stdout


def words_for(option):
    flag, off = flag_of(option.name), flag_of(f"no_{option.name}")
    if option.kind == "switch":
        return st.sampled_from([[flag], [off]])
    value = st.sampled_from(["1", "2", "0", "a", "b", "a, b", "", "90s", "two words", "한글"])
    one = value.map(lambda text: [flag, text]) | value.map(lambda text: [f"{flag}={text or 1}"])
    if option.kind in LIST_KINDS:
        several = st.lists(one, min_size=1, max_size=3)
        return several.map(lambda each: [word for words in each for word in words]) | st.just([off])
    return one


def settled(flags):
    try:
        return merge([layers.from_flags(flags)], read_files=False)
    except MamError:
        return "refused"


@given(st.lists(st.sampled_from(FLAGS), unique=True, max_size=6), st.data())
def test_the_shim_and_inv_loop_read_a_command_line_alike(options, data):
    words = [word for option in options for word in data.draw(words_for(option))]
    parsed = Parser(Collection(mam_invoke.loop).to_contexts()).parse_argv(["loop", *words])
    assert settled(run_loop_flags.parse(words)) == settled(parsed[0].as_kwargs)


def test_help_anywhere_prints_the_usage(capsys):
    with pytest.raises(Exit) as ended:
        run_loop_flags.parse(["--task", "-h", "--help", "--bogus"])
    assert ended.value.code == 0
    assert capsys.readouterr().out.startswith("Usage: run_loop.sh")


def test_the_next_step_leaves_out_the_agents_that_the_config_names(world):
    world.write("invoke.yaml", "mam: {creator: mine, reviewer: yours}\n")
    assert "Next: inv loop --task 'Say what to do'\n" in world.inv("mam.init").stdout
