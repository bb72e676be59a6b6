"""The morning after: which runs wait for the user, and where their work is."""

import json

from mam_invoke.display.standing import standings
from mam_invoke.journal.following import sight_all
from mam_invoke.journal.store import Store
from tests.display.story import Story
from tests.harness.world import PASS, failing


def needs(world):
    found = standings(sight_all(Store(world.repo / ".mam")), world.repo)
    return {each.run.stored.id: each.need for each in found if each.need}


def test_work_in_the_users_files_waits_until_they_deal_with_it(world):
    world.write("app.py", "changed\n")
    uncommitted = Story(world.repo, 1).round().end("uncommitted")
    rejected = Story(world.repo, 2).round().end("rejected")
    assert needs(world).keys() == {uncommitted.id, rejected.id}
    Story(world.repo, 3).round().end()
    assert needs(world).keys() == {uncommitted.id}
    world.commit()
    assert needs(world) == {}


def test_a_live_run_waits_only_while_it_needs_the_user(world):
    story = Story(world.repo).go_live().round()
    turn = story.ask("reviewer")
    assert needs(world) == {}
    story.hold(turn)
    assert str(needs(world)[story.id].step) == "attach reviewer"
    story.crash()
    assert str(needs(world)[story.id].step).endswith(f"resume --run {story.id}")


def test_status_and_the_list_show_every_run_that_waits(world):
    usage = json.dumps({"input_tokens": 9, "output_tokens": 1, "cost_usd": 0.25})
    work = f"echo x > $TURN; echo '{usage}' > $(dirname $REPLY_FILE)/usage.json"
    done = [["sh", work], ["reply", "Done."]]
    world.headless_agent("creator", build=["[BLOCKED] Which port?", done, done, done])
    world.headless_agent("reviewer", review=[failing("It leaks."), PASS])
    blocked = world.loop(code=4).result["run"]
    rejected = world.loop("--max-loop", 1, code=2).result["run"]
    on_branch = world.loop("--worktree").result
    world.loop("--land")

    waiting = world.inv("mam.status").stdout.partition("Also waiting for you:\n")[2]
    assert waiting.count("Next: ") == 3
    assert f'Which port?\n  Next: inv mam.resume --run {blocked} --say "YOUR ANSWER"' in waiting
    assert f"F1: It leaks.\n  Next: inv mam.resume --run {rejected} --max-loop 3" in waiting
    assert f"has not landed.\n  Next: inv mam.land --run {on_branch['run']}" in waiting
    rows = [row.split("  ")[1:] for row in world.inv("mam.runs").stdout.splitlines()[1:]]
    cells = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    assert [each[:2] for each in cells] == [
        ["approved", "landed"], ["approved", "own branch"],
        ["rejected", "checkout"], ["blocked", "checkout"],
    ]  # fmt: skip
    assert "$0.25+" in cells[0]

    world.git("merge", "-q", "--no-edit", on_branch["branch"])
    assert needs(world).keys() == {blocked, rejected}
