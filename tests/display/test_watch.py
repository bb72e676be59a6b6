"""`mam.watch` shows the team, and leaves it alone."""

from mam_invoke.display.mirror import cropped
from tests.display.terminal import Terminal
from tests.harness.bare_machine import fake_claude, keep_only_git
from tests.harness.waiting import until


def panes(world, of_watch):
    row = "#{session_name} #{pane_id} #{pane_pid} #{pane_width}x#{pane_height} #{window_id}"
    rows = world.tmux("list-panes", "-a", "-F", row).split("\n")
    return [row.split() for row in rows if row.startswith("mam-watch-") == of_watch]


def test_from_outside_tmux_the_team_is_tiled_and_a_run_goes_on_unharmed(world):
    steps = [["say", "만드는 중"], ["dialog", "Go on? 1. Yes"], ["reply", "Done."]]
    creator = world.agent("creator", known=True, build=[steps])
    reviewer = world.agent(
        "reviewer", review=[[["say", "I am reading"], ["reply", "[VERDICT: PASS]"]]]
    )
    world.agent("bystander", "reviewer")
    run = world.start_loop()
    world.wait_for_event("turn_waiting")
    terminal = Terminal(world, size=(120, 30), env=["-u", "TMUX"])
    before = panes(world, of_watch=False)

    terminal.run("inv", "mam.watch")
    screen = terminal.wait_for("만드는 중", "NEEDS YOU", "attach -t '=creator'", "not asked yet")
    assert "bystander" not in screen
    assert len({window for *_, window in panes(world, of_watch=True)}) == 1
    assert len(panes(world, of_watch=True)) == 2
    terminal.type("1")
    creator.press("2")
    run.finish()
    terminal.wait_for("I am reading")
    assert panes(world, of_watch=False) == before

    terminal.press("q")
    terminal.finish()
    assert not panes(world, of_watch=True) and panes(world, of_watch=False) == before
    assert [entry["text"] for entry in creator.logged("answer")] == ["2"]
    assert len(creator.lines) == len(reviewer.lines) == 1


def test_from_inside_tmux_it_switches_there_and_back(world):
    world.agent("creator", first=[["say", "hello there"]])
    inner = Terminal(world)
    outer = Terminal(world, env=["-u", "TMUX"]).run("tmux", "attach", "-t", inner.target)

    def attached():
        return world.tmux("list-clients", "-F", "#{session_name}")

    until(lambda: attached() == inner.name)
    inner.run("inv", "mam.watch").finish()
    outer.wait_for("hello there")
    assert attached().startswith("mam-watch-")
    outer.press("q")
    until(lambda: attached() == inner.name and not panes(world, of_watch=True), attached)


def test_with_no_terminal_it_says_how_to_attach_and_follows_a_restart(world):
    name = "it's [red] $(touch x);a"
    agent = world.agent(name, "creator", first=[["say", "first life"]])
    name = world.tmux("list-sessions", "-F", "#{session_name}")
    world.register(name, "creator")
    advice = world.inv("mam.watch").stdout
    assert world.inv("mam.watch").stdout == advice
    ((session, pane, *_),) = panes(world, of_watch=True)
    assert f"tmux attach -t '={session}'" in advice

    def wait_for(text):
        until(lambda: text in world.tmux("capture-pane", "-p", "-t", pane), text)

    wait_for(name)
    wait_for("first life")
    agent.kill()
    wait_for("not running")
    world.agent(agent.name, "creator", first=[["say", "second life"]])
    wait_for("second life")


def start_headless_build(world, *flags):
    creator = fake_claude(world, build=[[["gate", "go"], ["reply", "Done."]]])
    run = world.start("loop", "--creator", "claude", "--task", "Do the work", *flags)
    creator.wait_for("gate")
    return run, world.wait_for_event("turn_activity")["activity"]


def test_a_mixed_run_has_a_tile_for_what_its_headless_agent_does(world):
    (world.folder / "bin").mkdir()
    world.env["PATH"] = f"{world.folder}/bin:{world.env['PATH']}"
    world.agent("reviewer", first=[["say", "ready to judge"]])
    run, activity = start_headless_build(world, "--reviewer", "reviewer")
    world.inv("mam.watch")
    tiles = [pane for _, pane, *_ in panes(world, of_watch=True)]

    def shown():
        return [world.tmux("capture-pane", "-p", "-t", tile) for tile in tiles]

    until(lambda: activity in shown()[0] and "ready to judge" in shown()[1], shown)
    world.open_gate("go")
    run.finish()
    assert "Round 1: build" in shown()[0]


def test_with_no_tmux_it_says_what_each_agent_is_doing(world):
    keep_only_git(world)
    assert "mam.up" not in world.inv("mam.watch", code=1).stderr
    _, activity = start_headless_build(world)
    said = world.inv("mam.watch").stdout
    world.open_gate("go")
    assert activity in said
    assert "mam.status --run" in said


def test_a_screen_is_cropped_to_its_last_words_and_keeps_its_colours():
    screen = [
        "\x1b[31mgone",
        "한글입니다",
        "",
        "",
        "",
        "ab\x1b[1mcdefg\x1b]8;;x\x07\x1b[0m",
        "",
        "",
    ]
    assert cropped(screen, 5, 3) == ["\x1b[31m한글", "", "ab\x1b[1mcde\x1b[0m"]
