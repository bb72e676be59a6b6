"""Templates, rules and focus."""

import pytest
import yaml

from mam_invoke.protocol.reach import EVERYTHING, ONLY_READS, Reach
from mam_invoke.protocol.requests import KINDS, Request, Templates, new_turn_id
from mam_invoke.protocol.reviews import judge_reply
from mam_invoke.protocol.tags import read_blocked, read_rebuttals
from mam_invoke.protocol.verdicts import agrees_with_plan
from mam_invoke.system.errors import MamError


def request(kind, **fields):
    usual = {"session": "s", "workdir": "/w", "reply": "/w/reply.md", "task": "x", "max_loop": 3}
    return Request(new_turn_id(), kind, 1, **{**usual, **fields})


@pytest.mark.parametrize("kind", KINDS)
def test_a_request_stands_alone_and_its_echo_says_nothing(kind):
    asked = request(kind, task="{{ 7 * 7 }} {% raw %}", session="no", workdir="/a: b #c")
    text = Templates().render(asked)
    front = yaml.safe_load(text.split("---\n")[1])
    assert (front["turn"], front["session"], front["workdir"]) == (asked.turn, "no", "/a: b #c")
    assert all(part in text for part in (asked.task, "language of the task", f"[END {asked.turn}]"))
    assert not text.rstrip().endswith("]")
    said = (judge_reply(text).verdict, read_blocked(text), read_rebuttals(text))
    assert not any(said) and not agrees_with_plan(text)


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("review.md", "fine\n{% if %}", r"review.md:2: broken template"),
        (
            "fix.md",
            "\n\n{% if findings %}{{ tsak }}{% endif %}",
            r"fix.md:3: .*'tsak' is undefined",
        ),
        ("plan.md", "{% include '_gone.md' %}", r"plan.md:1: .*no template _gone.md"),
        ("build.md", "{% if own_checkout %}{{ tsak }}{% endif %}", r"'tsak' is undefined"),
        ("plan.md", "{{ 1 // 0 }}", r"ZeroDivisionError"),
        ("reveiw.md", "x", r"Did you mean 'review.md'"),
        ("closing.md", "x", r"closing.md is no kind of request"),
    ],
)
def test_a_broken_template_is_found_as_it_is_loaded(tmp_path, name, source, message):
    (tmp_path / name).write_text(source)
    with pytest.raises(MamError, match=message):
        Templates(str(tmp_path))


def test_a_project_overrides_templates_and_adds_rules_and_focus(world):
    world.write("prompts/build.md", "\ufeffOnly this: {{ task }}\r\n")
    world.write("prompts/review.md", "{% include 'builtin/review.md' %}\nAnd be brief.")
    world.configure(templates="prompts", rules=["No {{ tabs }}."], focus={"reviewer": "security"})
    creator, reviewer, other = (world.agent(name) for name in ("creator", "reviewer", "other"))
    world.loop("--reviewer", "other", cwd=world.repo / "prompts")
    build, review = creator.requests("build")[0], reviewer.requests("review")[0]
    assert all(text in build for text in ("Only this: Do the work", "- No {{ tabs }}.", "[END "))
    assert all(
        text in review for text in ("Edit nothing", "be brief", "No {{ tabs }}", ": security")
    )
    assert "Your focus" not in build + other.requests("review")[0]
    world.write("prompts/rejudge.md", "{{ oops }}")
    assert "rejudge.md:1" in world.loop(code=1).stderr
    assert creator.kinds == ["build"]


@pytest.mark.parametrize("kind", ["review", "rejudge"])
@pytest.mark.parametrize("reach", [ONLY_READS, Reach(edits=True, runs_checks=True), EVERYTHING])
def test_a_request_says_only_what_the_seat_can_do(kind, reach):
    seat = {"reach": reach, "own_copy": True, "takes_tests": True, "old_code": ".mam/old-code"}
    text = Templates().render(request(kind, checks=["pytest"], **seat))
    assert ("You may edit" in text) == reach.edits != ("folder of the reply file" in text)
    assert ("You may run" in text) == (".mam/old-code" in text) == reach.runs_checks
    assert ("any other command" in text) == reach.runs_anything
