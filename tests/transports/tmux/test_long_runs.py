"""Agents that are busy, forgetful, silent or out of quota."""

import signal
import time

import pytest

from mam_invoke.transports.tmux.reminders import Reminders
from tests.harness.waiting import until
from tests.harness.world import PASS, failing

DIALOG = "Run rm -rf build? 1. Yes 2. No"
OUT_OF_QUOTA = [["status", "limit"]]


def skip_to_event(world, clock, name, count=1):
    until(lambda: len(world.events(name)) >= count or clock.skip(1), name)


def test_a_busy_agent_is_not_interrupted(world):
    by_hand = [["status", "busy"], ["gate", "go"], ["write", "by-hand.txt", "x"]]
    creator = world.agent("creator", known=True, first=by_hand)
    creator.wait_for("gate")
    loop = world.start_loop()
    loop.wait_for("Busy with something else")
    assert creator.logged("key") == []
    world.open_gate("go")
    assert loop.finish().result["files"] == ["by-hand.txt", "work.txt"]


def test_reminders_get_ever_sparser_and_never_run_out():
    reminders = Reminders()
    gaps = [next(filter(reminders.due_when_idle, range(9999))) for _ in range(8)]
    assert gaps == [3, 10, 31, 94, 283, 850, 900, 900]


def test_a_reminded_agent_times_out_and_the_failure_shows_the_pane(world, clock):
    creator = world.agent("creator", known=True, build=[[["say", "All done!"]]])
    loop = world.start_loop("--turn-timeout", "24h", "--wait-timeout", "48h")
    world.wait_for_event("turn_delivered")
    skip_to_event(world, clock, "turn_reminded")
    creator.wait_for("done", 2)
    clock.skip(24 * 3600)
    done = loop.finish(3)
    assert len(creator.lines) == 2
    assert len(set(creator.lines)) == 1
    assert "--turn-timeout" in done.result["reason"]
    assert "| All done!" in done.result["reason"]


def test_a_limit_in_unknown_words_is_told_and_a_late_reply_is_taken(world):
    stops = [["say", "No juice left; try again at 4am"], ["status", "idle"]]
    wakes_up = [*stops, ["gate", "reset"], ["reply", "Done."]]
    creator = world.agent("creator", known=True, build=[stops, wakes_up])
    loop = world.start_loop()
    loop.wait_for("'creator' needs you: it has stopped without a reply")
    loop.wait_for("No juice left")
    world.open_gate("reset")
    assert loop.finish().result["outcome"] == "approved"
    assert creator.kinds == ["build", "build", "review"]


def test_a_changing_screen_gets_no_key_although_it_shows_the_idle_mark(world):
    ticks = [step for n in range(40) for step in (["say", f"step {n}"], ["think", 0.1])]
    creator = world.agent("creator", known=True, first=[*ticks, ["say", "over"], ["gate", "seen"]])
    loop = world.start_loop()
    until(lambda: creator.logged("key") or creator.logged("gate"))
    assert creator.logged("gate")
    world.open_gate("seen")
    loop.finish()
    assert creator.kinds == ["build", "review"]


@pytest.mark.parametrize(
    "menu",
    [["dialog", DIALOG], ["status", "boxless"], ["count_down"]],
    ids=["known", "unknown", "moving"],
)
def test_a_menu_after_the_reply_holds_up_only_the_next_turn(world, menu):
    if menu == ["count_down"]:
        quick = "from mam_invoke import ns\nfrom mam_invoke.transports.tmux import exchange\n"
        world.write("tasks.py", f"{quick}exchange.COVERED_FOR = 1\n")
    creator = world.agent("creator", known=True, build=[[["reply", "Done."], menu]])
    world.agent("reviewer")
    done = world.loop()
    assert "needs you" not in done.stderr
    assert keys_after_enter(creator) == []


def test_a_complete_reply_counts_at_the_timeout_when_work_is_only_guessed(world, clock):
    ponders = [["status", "pondering"], ["reply", "Done."]]
    creator = world.agent("creator", known=True, build=[ponders])
    world.agent("reviewer")
    loop = world.start_loop("--turn-timeout", "1h")
    creator.wait_for("done")
    world.wait_for_event("turn_delivered")
    clock.skip(3600)
    assert loop.finish().result["outcome"] == "approved"


def keys_after_enter(agent):
    keys = [entry["key"] for entry in agent.logged("key")]
    return keys[keys.index("\r") + 1 :]


def test_time_that_the_loop_is_suspended_is_not_the_agents(world):
    creator = world.agent("creator", build=[[["gate", "go"], ["reply", "Done."]]])
    world.agent("reviewer")
    loop = world.start_loop("--turn-timeout", "5s")
    creator.wait_for("gate")
    loop.process.send_signal(signal.SIGSTOP)
    time.sleep(5.5)  # the suspension itself
    loop.process.send_signal(signal.SIGCONT)
    world.open_gate("go")
    assert loop.finish().result["outcome"] == "approved"


def test_a_reminder_waits_for_a_dialog_to_be_answered(world):
    forgets = [["status", "idle"], ["dialog", DIALOG]]
    creator = world.agent("creator", known=True, build=[forgets, "Done."])
    loop = world.start_loop()
    loop.wait_for("it shows a dialog")
    creator.press("2")
    loop.finish()
    assert [entry["key"] for entry in creator.logged("key") if entry["dialog"]] == ["2"]
    assert len(world.events("turn_reminded")) == 1


def test_silence_alone_brings_no_reminder_and_no_failure(world, clock):
    world.agent("creator")
    silent = [[["gate", "go"], ["reply", PASS]]]
    quiet = [world.agent(f"r{known}", "reviewer", known=known, review=silent) for known in (0, 1)]
    # Its two reminders take longer than any patience that the loop has with a quiet agent.
    forgets = [[], [], [["open", "go"], ["reply", PASS]]]
    forgetful = world.agent("forgetful", "reviewer", known=True, review=forgets)
    loop = world.start_loop("--all-reviewer", "--turn-timeout", "24h")
    world.wait_for_event("turn_delivered", 4)
    for count in (1, 2):
        forgetful.wait_for("done", count)
        skip_to_event(world, clock, "turn_reminded", count)
    loop.finish()
    assert [len(agent.lines) for agent in quiet] == [1, 1]


def test_a_screen_that_no_pattern_knows_gets_no_key(world):
    onboarding = [["say", "Welcome to version 9"], ["status", "boxless"]]
    creator = world.agent("creator", known=True, first=onboarding)
    creator.wait_to_show("[boxless]")
    reason = world.loop("--wait-timeout", "4s", code=3).result["reason"]
    assert "| Welcome to version 9" in reason
    assert "tmux attach -t '=creator'" in reason
    assert creator.logged("key") == []


def test_a_cli_that_ignores_enter_for_now_is_waited_for(world):
    quick = "from mam_invoke import ns\nfrom mam_invoke.transports.tmux import sending\n"
    world.write("tasks.py", f"{quick}sending.MOST_ENTERS, sending.LATER_TRIES_EVERY = 1, 3\n")
    creator = world.agent("creator", style="screen", known=True, deaf_for=2)
    done = world.inv("mam.build", "--creator", "creator", "--task", "Do the work")
    assert "it does not take what is typed" in done.output
    assert creator.kinds == ["build"]


def test_a_profile_that_stopped_matching_falls_back_and_says_so(world):
    world.configure(profiles={"fake": {"idle": "^an old footer$", "busy": "^an old spinner$"}})
    creator = world.agent("creator", known=True)
    done = world.loop()
    assert done.stderr.count("the generic rules apply") == 1
    assert ["the generic rules apply" in text for text in done.result["warnings"]].count(True) == 1
    assert "needs you" not in done.stderr
    assert creator.kinds == ["build", "review"]


def test_one_reviewers_limit_costs_neither_the_others_verdict_nor_a_round(world):
    world.agent("creator")
    limited = world.agent("reviewer", known=True, review=[OUT_OF_QUOTA, PASS])
    other = world.agent("other", "reviewer")
    done = world.loop("--reviewer", "other", "--max-loop", "1")
    assert "reviewer: Waiting on a limit" in done.stderr
    assert (len(limited.lines), other.kinds) == (2, ["review"])


def test_a_limit_is_waited_out_in_every_phase(world, clock):
    world.agent("planner", known=True, plan=[OUT_OF_QUOTA, "1. Do it."])
    world.agent(
        "creator", known=True, build=[OUT_OF_QUOTA, "Done."], rebut=[OUT_OF_QUOTA, "[REBUT F1] No."]
    )
    world.agent("reviewer", review=[failing("one")])
    loop = world.start_loop("--plan")
    for count in (1, 2, 3):
        world.wait_for_event("turn_waiting", count)
        clock.skip(1)
    assert loop.finish().result["rounds"] == 1
    assert [event["reason"] for event in world.events("turn_waiting")] == ["limit"] * 3


def test_a_limit_that_lasts_ends_at_the_wait_timeout(world):
    creator = world.agent("creator", known=True, build=[[["status", "retrying"]]])
    assert (
        "limit, past --wait-timeout" in world.loop("--wait-timeout", "1s", code=3).result["reason"]
    )
    assert len(creator.lines) == 1


def test_work_that_talks_about_limits_is_no_limit(world):
    talk = "API Error: 429 is now retried, and 'usage limit reached' is shown."
    world.agent("creator", known=True, build=[[["say", f"[limit] {talk}"], ["reply", talk]]])
    world.loop()
    assert len(world.events("turn_opened")) == 2
    assert "limit" not in [event["reason"] for event in world.events("turn_waiting")]


@pytest.mark.parametrize("fresh", [True, False])
def test_fresh_reviewers_are_cleared_once_in_a_run(world, fresh):
    creator = world.agent("creator", known=True)
    reviewer = world.agent("reviewer", known=True, review=[failing("one"), PASS])
    world.loop("--fresh-reviewers" if fresh else "--no-fresh-reviewers")
    assert [line.split()[0] for line in reviewer.lines] == ["/clear"] * fresh + ["mam-turn"] * 2
    assert "/clear" not in creator.lines
