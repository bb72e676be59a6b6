"""Flags, config layers and refusals, through the real `inv`."""

import json
import re

import pytest

from mam_invoke.config.table import FLAGS, flag_of

MISSING = (
    "ERROR: Missing required arguments: --creator (or --target-agent) and --task must be "
    "provided.\n"
)
ONLY_CREATOR = "  Only the creator is missing. Name it, or set mam.creator in invoke.yaml.\n"
TEAM = ("--creator", "creator", "--task", "x")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (("--task", "x"), MISSING + ONLY_CREATOR),
        ((), MISSING + "  For example"),
        (("--creator", "creator", "--task", " "), MISSING),
        ((*TEAM, "--max-loop", "abc"), "--max-loop must be a whole number, 1 or more, not 'abc'"),
        ((*TEAM, "--max-loop", "0"), "--max-loop must be a whole number, 1 or more"),
        ((*TEAM, "--plan-talk", "-1"), "--plan-talk must be a whole number, 0 or more"),
        ((*TEAM, "--turn-timeout", "soon"), "--turn-timeout must be a time"),
        ((*TEAM, "--planner"), "--planner needed value"),
        ((*TEAM, "--reviewer"), "--reviewer needed value"),
        ((*TEAM, "--reviewer", "creator", "--reviewer"), "--reviewer needed value"),
        ((*TEAM, "--check", "true", "--check", "--json"), "--check needed value"),
        ((*TEAM, "--reviewer", " , "), "--reviewer names nobody"),
        ((*TEAM, "--reviewer", "creator", "--reviewer", ""), "--reviewer names nobody"),
        ((*TEAM, "--planner", "creator", "--no-plan"), "--planner and --no-plan contradict"),
        ((*TEAM, "--reviewer", "creator", "--no-reviewer"), "contradict"),
        ((*TEAM, "--task-file", "app.py"), "Both --task and --task-file"),
        (("--creator", "creator", "--task-file", "nowhere.md"), "Cannot read nowhere.md"),
        (("--creator", "creator", "--task-file", "-"), "The task in stdin is empty"),
    ],
    ids=lambda value: " ".join(value[-2:]) if isinstance(value, tuple) else "",
)
def test_bad_flags_get_one_line_and_nothing_is_sent(world, args, message):
    creator = world.agent("creator")
    done = world.inv("loop", *args, code=1)
    assert message in done.stderr
    said = done.stderr.replace(ONLY_CREATOR, "") if ONLY_CREATOR in message else done.stderr
    problem, _, example = said.partition("  For example: inv loop --creator ")
    assert (done.stdout, problem.count("\n"), creator.lines) == ("", 1, [])
    assert bool(example) == ("--creator" not in args)


@pytest.mark.parametrize(
    ("user", "project"),
    [
        ("mam: {max_loop: 7}", "mam:\n  # max_loop: 2"),
        ("mam:", "mam: {max_loop: 7}"),
        ("mam: {focus: {critic: security}}", "mam:\n  max_loop: 7\n  focus:"),
    ],
)
def test_an_empty_key_in_one_file_may_be_a_mapping_in_another(world, user, project):
    world.write("../home/.invoke.yaml", user)
    world.agent("creator")
    world.write("invoke.yaml", project)
    assert re.search(r"max.loop\W+7", world.inv("--dry", "loop", *TEAM).stdout)


def test_a_broken_registry_or_variable_gets_one_line(world):
    world.write(".mam/agent-sessions.yaml", "sessions:\n  - name: [\n")
    assert re.fullmatch(r"ERROR: .*agent-sessions.yaml:2: .*\n", world.loop(code=1).stderr)
    world.configure(max_loop=2)
    refused = world.loop(code=1, env={"INVOKE_MAM_MAX_LOOP": "many"})
    assert refused.stderr.startswith("ERROR: INVOKE_MAM_MAX_LOOP must be a whole number")
    refused = world.loop(code=1, env={"INVOKE_MAM_REVIEWERS": "a"})
    assert "Did you mean 'INVOKE_MAM_REVIEWER'?" in refused.stderr


@pytest.mark.parametrize(
    ("program", "name", "content", "message"),
    [
        ("inv", "stirct.yaml", None, "stirct.yaml does not exist"),
        ("mam", "c.yml", "mam:\n\tplan: on", "c.yml:2: indented with a tab"),
        ("mam", "c.json", "{", "c.json is not valid JSON"),
        ("mam", "c.txt", "", "-f takes a .yaml"),
    ],
)
def test_a_runtime_config_that_cannot_be_read_stops_the_run(world, program, name, content, message):
    if content is not None:
        world.write(name, content)
    assert message in world.inv("-f", name, "loop", *TEAM, program=program, code=1).stderr


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (b"mam:\n  creator: a\n   check: b\n", "invoke.yaml:3: "),
        (b"mam:\n  task: !secret x\n", "invoke.yaml:2: could not determine a constructor"),
        ("mam: {}\n".encode("utf-16"), "invoke.yaml:1: its encoding"),
    ],
)
def test_a_config_that_invoke_cannot_parse_gets_one_line(world, saved, message):
    world.write("invoke.yaml", saved)
    (said,) = world.inv("loop", *TEAM, code=1).stderr.splitlines()
    assert message in said


def test_missing_tmux_gets_the_install_command(world):
    (world.folder / "bin").mkdir()
    (world.folder / "bin/git").symlink_to(world.sh("sh", "-c", "command -v git"))
    world.register("creator", "creator")
    done = world.inv("loop", *TEAM, code=1, env={"PATH": str(world.folder / "bin")})
    assert re.fullmatch(r"ERROR: tmux is not installed.* install tmux\n", done.stderr)


def test_each_layer_beats_those_below_and_dry_names_it(world):
    creator = world.agent("creator")
    world.agent("reviewer")
    keys = ["max_loop", "max_rebut", "plan_talk", "turn_timeout", "wait_timeout", "check_timeout"]

    def from_top(number):
        return {"mam": dict.fromkeys(keys[:number], number)}

    world.write("tasks.py", f"from mam_invoke import ns\nns.configure({from_top(6)})\n")
    user = world.write("../home/.invoke.yaml", json.dumps(from_top(5))).resolve()
    world.configure(**from_top(4)["mam"], reviewer=["ghost"])
    environment = {f"INVOKE_MAM_{key.upper()}": "3" for key in keys[:3]}
    environment["INVOKE_MAM_REVIEWER"] = "reviewer"
    runtime = world.write("runtime.json", json.dumps(from_top(2)))
    args = ("--dry", "-f", "runtime.json", "loop", *TEAM, "--max-loop", "1", "--json")
    done = world.inv(*args, env=environment)
    assert [done.result["options"][key] for key in keys] == [1, 2, 3, 4, 5, 6]
    assert [done.result["origins"][key] for key in [*keys, "cleanup"]] == [
        "flag", str(runtime), "environment", str(world.repo / "invoke.yaml"), str(user),
        "collection", "default",
    ]  # fmt: skip
    assert re.search(r"reviewer +reviewer \(generic\)", done.stderr)
    assert re.search(r"plan_talk +3 +environment", done.stderr)
    assert (creator.lines, world.runs) == ([], [])


def test_no_flags_turn_configured_values_off(world):
    world.agent("creator")
    world.configure(planner="ghost", reviewer=["ghost"], check=["false"], cleanup=True, commit=True)
    off = ("--no-plan", "--no-reviewer", "--no-check", "--no-cleanup", "--no-commit")
    result = world.loop(*off).result
    assert (result["planner"], result["self_review"], result["commit"]) == (None, True, None)
    assert world.runs


def test_the_target_agent_key_gets_one_deprecation_line(world):
    world.agent("creator")
    world.configure(target_agent="creator")
    (world.repo / "src").mkdir()
    done = world.inv("loop", "--task-file", "-", stdin="표준 입력".encode(), cwd=world.repo / "src")
    assert re.fullmatch(r"\[!\] mam.target_agent is deprecated.*\n", done.stderr)
    assert world.events("run_started")[0]["options"]["task"] == "표준 입력"


def test_an_empty_section_is_no_config(world):
    (world.home / ".invoke.yaml").unlink()
    world.agent("creator")
    for config in ("mam:\n", "mam:\n  planner: ''\n"):
        world.write("invoke.yaml", config)
        assert world.inv("mam.build", *TEAM, "--json").result["outcome"] == "built"


def test_every_flag_has_help_and_no_short_form(world):
    shown = " ".join(world.inv("loop", "-h").stdout.split())
    for option in FLAGS:
        assert flag_of(option.name)[2:] in shown
        assert option.help.split()[0] in shown
    assert not re.search(r" -\w[ ,]", shown)
    assert "--socket=PATH" in world.inv("adopt", "--help", program="mam").stdout


def test_the_scripts_help_groups_the_commands_and_fits_the_terminal(world):
    shown = world.inv("--help", program="mam", env={"COLUMNS": "60"}).stdout
    commands = shown.partition("To start:")[0]
    assert re.search(r"^Start work:\n  loop ", commands, re.MULTILINE)
    assert max(len(line) for line in commands.splitlines()) < 60


def test_help_groups_the_flags_and_offers_none_that_the_task_refuses(world):
    shown = world.inv("review", "--help", program="mam").stdout
    assert re.search(r"^Checks:\n  --check=COMMAND ", shown, re.MULTILINE)
    assert "--base" in shown
    assert not re.search(r"--(\[no-\])?(commit|branch|land|planner)\b", shown)
    world.agent("reviewer")
    world.write("app.py", "changed\n")
    world.inv("--dry", "mam.review", "--reviewer", "reviewer", "--no-commit", "--max-loop", "2")


def test_options_that_lost_their_indentation_are_warned_of(world):
    world.agent("creator")
    config = (
        "run: {echo: true}\nrun: {warn: 1, warn: 0}\nmam:\n  max_loop: 1\nreviewer: a\ncheck: b\n"
    )
    path = world.write("invoke.yaml", config)
    warned = world.inv("--dry", "loop", *TEAM).stderr
    assert f"{path}:5: 'reviewer' is ignored, since it is not under 'mam:'" in warned
    assert f"{path}:6: 'check' is ignored" in warned
    summary = world.loop().stderr.partition("APPROVED")[2]
    assert f"Warning: {path}:6: 'check' is ignored" in summary
