"""`mam.plan --queue`."""

import pytest

pytestmark = pytest.mark.headless

CHECKLIST = "Keep it small.\n\n## First\n\n- [ ] One\n\n## Then\n\n- [ ] Two"
PLAN = ("mam.plan", "--task", "A wish", "--creator", "creator", "--queue", "TODO.md")


def test_the_creator_plans_a_checklist_that_the_queue_runs_and_nothing_overwrites(world):
    fenced = f"```\n{CHECKLIST}\n```"
    build = [[["sh", "touch file-$TURN"], ["reply", "Done."]]]
    creator = world.agent("creator", plan=[fenced], revise=[CHECKLIST], build=build)
    done = world.inv(*PLAN)
    assert "mam.queue TODO.md" in done.stdout and not done.stderr
    assert world.read("TODO.md") == CHECKLIST + "\n"
    assert "Headings are stages" in creator.requests("plan")[0]
    assert "no open item" in creator.requests("revise")[0]
    assert "never overwrites" in world.inv(*PLAN, code=1).stderr
    assert "mam.queue TODO.md" in world.inv("mam.resume", code=1).stderr
    assert creator.kinds == ["plan", "revise"]
    world.agent("reviewer")
    world.inv("mam.queue", "TODO.md", "--creator", "creator", "--reviewer", "reviewer", "--jobs", 2)
    assert world.read("TODO.md").count("[x]") == 2
    assert "Also waiting" not in world.inv("mam.status").stdout


def test_a_plan_that_is_no_checklist_fails_and_a_resume_asks_again(world):
    world.agent("creator", plan=["Just do it."], revise=["Really.", CHECKLIST])
    assert "is no checklist" in world.inv(*PLAN, code=3).stderr
    assert not (world.repo / "TODO.md").exists()
    world.resume()
    assert world.read("TODO.md") == CHECKLIST + "\n"


def test_a_file_that_appears_meanwhile_is_kept(world):
    world.agent(
        "creator", plan=[[["sh", f"echo mine > {world.repo}/TODO.md"], ["reply", CHECKLIST]]]
    )
    assert "plan.md" in world.inv(*PLAN, code=1).stderr
    assert world.read("TODO.md") == "mine\n"
