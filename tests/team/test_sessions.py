"""Starting, listing, checking and stopping a team."""

import re
import shlex

import pytest

from tests.harness.waiting import until
from tests.harness.world import BIN, PASS


def member(world, name, role, **spec):
    """A member of `mam.team`, and the fake agent that it will be."""
    agent, command = world.script(name, **spec)
    profile = {"agent": "fake"} if spec.get("style") == "screen" else {}
    return agent, {"name": name, "role": role, "command": command, **profile}


def team(world):
    builder, first = member(world, "builder", "creator")
    critic, second = member(world, "리뷰어", "reviewer", style="screen")
    world.configure(team=[first, second])
    return builder, critic


def sessions(world):
    return world.tmux("list-sessions", "-F", "#{session_name}", check=False).split()


def install(world, *programs):
    """Stand-ins for agent CLIs, on a PATH that has no real one."""
    folder = world.folder / "bin"
    for program in programs:
        agent = shlex.join(world.script(program)[1])
        script = f'#!/bin/sh\nprintf "%s\\n" "$@" > "$0.args"\nexec {agent}\n'
        world.write(f"../bin/{program}", script, executable=True)
    folder.mkdir(exist_ok=True)
    for tool in ("tmux", "git"):
        (folder / tool).symlink_to(world.sh("sh", "-c", f"command -v {tool}"))
    return {"PATH": str(folder)}


def test_up_prints_a_loop_line_that_works_and_revives_only_the_dead(world):
    builder, critic = team(world)
    line = world.inv("mam.up", env={"LC_ALL": "C"}).stdout.splitlines()[-1]
    assert world.inv(*shlex.split(line)[1:]).stdout.count("APPROVED") == 1
    critic.kill()
    until(lambda: sessions(world) == ["builder"])
    assert "builder (creator, generic): is running already" in world.inv("mam.up").stdout
    assert (len(builder.logged("ready")), len(critic.logged("ready"))) == (1, 2)


def test_the_default_team_mixes_makers_and_is_the_projects_own(world, make_world):
    path = install(world, "claude", "codex")
    world.configure(profiles={"claude": {"idle": "^>"}}, check=["pytest -q"])
    planned = world.inv("--dry", "mam.up", env=path).stdout
    assert re.search(r"repo-\w{6}-creator \(creator, claude\): would run: claude .*pytest", planned)
    assert re.search(r"-reviewer \(reviewer, codex\).*\n  It may read", planned)
    assert (sessions(world), (world.repo / ".mam").exists()) == ([], False)
    assert planned.split()[0] != make_world().inv("--dry", "mam.up", env=path).stdout.split()[0]


def test_a_members_words_reach_it_unchanged(make_world):
    world = make_world(repo_name="a #{x}; $b")
    words = ["", "a;", "#{pane_id}", "$(touch x)", "it's"]
    path = install(world, "mine")
    world.configure(team=[{"name": "m", "role": "creator", "command": "mine", "args": words}])
    world.inv("mam.up", env=path)
    assert world.read("../bin/mine.args").splitlines() == words
    assert world.tmux("display", "-p", "-t", "=m:", "#{pane_current_path}") == str(world.repo)


def test_two_projects_never_take_or_stop_each_others_sessions(world, make_world):
    team(world)
    world.inv("mam.up")
    other = make_world()
    team(other)
    same_server = {"TMUX_TMPDIR": world.env["TMUX_TMPDIR"]}
    assert "another project" in other.inv("mam.up", code=1, env=same_server).stderr
    assert "Nothing that mam.up started" in other.inv("mam.down", env=same_server).stdout
    assert len(sessions(world)) == 2


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"command": "cluade"}, "Session 'm' cannot start: 'cluade' is not on PATH"),
        ({"agent": "cluade"}, "Did you mean 'claude'?"),
        ({"command": "sh -c 'echo bad flag; exit 2'"}, "Session 'm' exited as it started"),
    ],
)
def test_a_member_that_cannot_start_gets_one_message(world, given, message):
    world.configure(team=[{"name": "m", "role": "creator", **given}])
    done = world.inv("mam.up", code=1)
    assert message in done.stderr
    assert (done.stderr.count("ERROR"), sessions(world)) == (1, [])


def test_no_cli_at_all_is_explained(world):
    assert "No agent CLI is on PATH" in world.inv("mam.up", code=1, env=install(world)).stderr


def test_an_unknown_first_screen_is_shown_after_a_bounded_wait(world):
    first = [["say", "Welcome to version 9"], ["status", "boxless"]]
    agent, spec = member(world, "m", "creator", style="screen", first=first)
    world.configure(team=[spec])
    done = world.inv("mam.up", "--timeout", "4s", code=1)
    assert "| Welcome to version 9" in done.stderr
    assert "attach -t '=m'" in done.stderr
    assert agent.logged("key") == []


def test_a_trust_dialog_is_left_for_the_user(world):
    agent, spec = member(world, "m", "creator", style="screen", first=[["dialog", "Trust? 1. Yes"]])
    world.configure(team=[spec])
    up = world.start("mam.up")
    up.wait_for("m needs you: Trust? 1. Yes")
    assert agent.logged("key") == []
    agent.press("1")
    assert "The team is ready" in up.finish().stdout


def test_down_stops_only_what_up_started_and_not_what_a_run_uses(world):
    builder, spec = member(world, "creator", "creator", build=[[["gate", "never"]]])
    world.agent("mine", "reviewer")
    world.configure(team=[spec])
    world.inv("mam.up")
    world.tmux("new-window", "-d", "-t", builder.target, "sh")
    loop = world.start_loop()
    builder.wait_for("gate")
    assert f"in use by run {world.runs[0].name}" in world.inv("mam.down", code=1).stderr
    assert "left alone" in world.inv("mam.down", "--name", "mine", code=1).stderr
    assert world.inv("mam.down", "--force").stdout == "Stopped creator\n"
    loop.finish(3)
    assert sessions(world) == ["creator", "mine"]  # the user's window lives on
    states = {row["name"]: row["state"] for row in world.inv("mam.agents", "--json").result}
    assert states == {"mine": "ready", "creator": "stopped"}
    world.inv("mam.up")
    assert len(builder.logged("ready")) == 2


def test_adopt_registers_a_live_agent_and_keeps_the_file(world):
    agent, command = world.script("mine")
    world.session("mine", *command)
    world.session("shell", "sh")
    agent.wait_for("ready")
    world.write(".mam/agent-sessions.yaml", "# my notes\nsessions: []\n")
    assert (
        "Its sessions: mine, shell" in world.inv("mam.adopt", "min", "--role", "x", code=1).stderr
    )
    assert "only a shell" in world.inv("mam.adopt", "shell", "--role", "x", code=1).stderr
    assert "--role" in world.inv("mam.adopt", "mine", code=1).stderr
    assert "Did you mean 'reviewer'" in world.inv("mam.adopt", "mine", "--role", "reviwer").stdout
    world.inv("mam.adopt", "mine", "--role", "creator")
    assert world.read(".mam/agent-sessions.yaml").startswith("# my notes\n")
    world.inv("loop", "--creator", "mine", "--task", "x")


def test_agents_lists_each_live_state(world):
    world.agent("idle", known=True)
    world.agent("busy", known=True, first=[["status", "busy"], ["gate", "x"]]).wait_for("gate")
    world.agent("dialog", first=[["dialog", "Sure? [y/n] "]]).wait_to_show("Sure?")
    world.agent("limit", known=True, first=[["status", "limit"]]).wait_to_show("[limit]")
    world.agent("draft").type_draft("half")
    world.register("dead", "reviewer")
    assert all(row["name"] == row["state"] for row in world.inv("mam.agents", "--json").result)
    assert re.search(r"^draft +draft +generic +draft: half$", world.inv("mam.agents").stdout, re.M)


def test_attach_works_outside_and_inside_tmux(world, make_world):
    world.agent("creator")
    assert "Did you mean 'creator'" in world.inv("mam.attach", "cretor", code=1).stderr
    assert "needs a terminal" in world.inv("mam.attach", "creator", code=1).stderr
    world.session("home", "sh")
    world.register("home", "none")
    terminal = make_world()
    outside = f"env -u TMUX TMUX_TMPDIR={world.env['TMUX_TMPDIR']} {BIN}/inv mam.attach home"
    terminal.session("terminal", outside, cwd=world.repo)
    until(lambda: world.tmux("list-clients", "-F", "#{session_name}") == "home")
    terminal.tmux("send-keys", "-t", "=terminal:", f"{BIN}/inv mam.attach creator", "Enter")
    until(lambda: world.tmux("list-clients", "-F", "#{session_name}") == "creator")


def test_doctor_gives_a_remedy_for_each_fault(world):
    world.agent("creator")
    healthy = world.inv("mam.doctor").stdout
    assert "FAULT" not in healthy
    assert "invoke.py" not in healthy
    world.register("gone", "reviewer")
    world.configure(planner="ghost")
    found = world.inv("mam.doctor", code=1).stdout
    assert re.search(r"FAULT gone: Registered as running, but .*inv mam.up", found)
    assert re.search(r"FAULT ghost: .*inv mam.adopt ghost", found)
    world.configure(check=["task:tset"])
    assert "FAULT config: The check 'task:tset'" in world.inv("mam.doctor", code=1).stdout


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("mam: {}\n".encode("utf-16"), "invoke.yaml:1: its encoding"),
        (b"run:\n\techo: true\n", "invoke.yaml:2: indented with a tab"),
        (b"mam:\n  task: !secret x\n", "invoke.yaml:2: could not determine a constructor"),
    ],
)
def test_the_scripts_doctor_explains_a_config_that_invoke_fails_on(world, saved, message):
    world.write("invoke.yaml", saved)
    assert world.start("--list").process.wait() != 0
    assert message in world.inv("doctor", program="mam", code=1).stdout


def test_ping_gives_every_agent_a_real_turn(world):
    good = world.agent("good", "creator")
    world.agent("dies", "reviewer", ping=[[["die"]]])
    asking = world.agent(
        "asking", "reviewer", known=True, first=[["dialog", "1. Yes"]], ping=[PASS]
    )
    asking.wait_for("dialog")
    found = world.inv("mam.doctor", "--ping", code=1).stdout
    assert "ok    good: answered a test turn" in found
    assert "FAULT dies: No answer" in found
    assert "FAULT asking: No answer" in found
    assert (good.kinds, asking.logged("key")) == (["ping"], [])
    assert [path.name for path in (world.repo / ".mam/runs").iterdir()] == [".gitignore"]
