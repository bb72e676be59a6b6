"""What programs written against the first release rely on. None of it may change."""

import dataclasses

import pytest

import mam_invoke
from mam_invoke.journal.result import EXIT_CODES
from tests.harness.world import FAIL, PASS, failing

pytestmark = pytest.mark.fresh_python

SWITCHES = """all-reviewer approve-plan cleanup commit fresh-reviewers json plan verbose
    no-all-reviewer no-approve-plan no-cleanup no-commit no-fresh-reviewers no-json no-plan
    no-verbose no-check no-ignore no-reviewer"""
ITEM_VALUES = """branch check check-timeout creator ignore max-loop max-rebut notify plan-talk
    planner reviewer rules target-agent templates turn-timeout wait-timeout"""
VALUES = f"{ITEM_VALUES} plan-file task task-file"
# Each task's positional arguments, its switches, and its flags that take a value.
TASKS = {
    "loop": ("", SWITCHES, VALUES),
    "mam.plan": ("", SWITCHES, f"{VALUES} run"),
    "mam.build": ("", SWITCHES, f"{VALUES} run"),
    "mam.review": ("", SWITCHES, f"{VALUES} run base"),
    "mam.resume": ("", SWITCHES, f"{VALUES} run replace"),
    "mam.queue": ("file", f"{SWITCHES} keep-going", f"{ITEM_VALUES} file"),
    "mam.restore": ("", "", "run to"),
    "mam.up": ("", "", "timeout"),
    "mam.down": ("", "force", "name"),
    "mam.adopt": ("name", "", "name agent pane role socket"),
    "mam.agents": ("", "json", ""),
    "mam.attach": ("name", "", "name"),
    "mam.doctor": ("", "ping", "timeout"),
    "mam.init": ("", "force", ""),
    "mam.runs": ("", "json prune stats", "keep limit older-than"),
    "mam.status": ("", "follow json", "run"),
    "mam.say": ("text", "", "text run"),
    "mam.watch": ("", "", "run"),
    "mam.report": ("", "", "format out run"),
    "mam.demo": ("", "json verbose", "pace report"),
}
WITHOUT_DEFAULT = """task task_file creator target_agent planner plan_file reviewer check branch
    rules templates notify focus team profiles"""
DEFAULTS = {
    "plan": False, "plan_talk": 1, "approve_plan": False, "all_reviewer": False,
    "fresh_reviewers": False, "max_loop": 3, "max_rebut": 1, "check_timeout": "30m",
    "ignore": ("*.log", "nohup.out", "__pycache__", "*.swp", ".DS_Store"), "commit": False,
    "turn_timeout": "60m", "wait_timeout": "6h", "verbose": False, "cleanup": False, "json": False,
} | dict.fromkeys(WITHOUT_DEFAULT.split())  # fmt: skip
RESULT = {
    "run": str, "outcome": str, "reason": str, "rounds": int, "creator": str, "planner": str,
    "reviewers": list, "self_review": bool, "commit": type(None), "findings": list, "tree": str,
    "run_dir": str, "files": list, "unreviewed": list,
}  # fmt: skip
KINDS = ("plan", "critique", "revise", "build", "fix", "review", "rebut", "rejudge")
# Templates refuse a name that does not exist, so rendering this proves that each one does.
TEMPLATE = """\
{{ [turn, kind, round, session, workdir, reply, max_loop, self_review] | join(" ") }}
{{ [task, plan, objections, report, focus, rules, asked_again] | join("\\n") | fenced }}
{{ changed_under_review }} {{ checks | list }} {{ blind_spots | list }} {{ guidance | list }}
{% for f in findings | list + undisputed | list %}
finding {{ f.id }} {{ f.reviewer }} {{ f.text }} {{ f.rebuttal }} {{ f.answer }}
{% endfor %}
{% for d in (diff, since_review) if d %}
changed {{ d.files | join(",") }} {{ d.text | fenced("diff") }} {{ d.path }}
{% endfor %}
{% if failed_check %}
failed {{ failed_check.command }} {{ failed_check.status }} {{ failed_check.output }}
{{ failed_check.log }}
{% endif %}
{% for name in ("_diff", "_findings", "_task", "_working", kind) %}
{% include "builtin/" ~ name ~ ".md" %}
{% endfor %}
"""


@pytest.mark.parametrize("name", TASKS)
def test_a_task_keeps_its_flags(name):
    (task,) = [each for each in mam_invoke.ns.to_contexts() if each.name == name]
    positional, switches, values = (words.split() for words in TASKS[name])
    now = {flag[2:]: argument.kind is bool for flag, argument in task.flags.items()}
    now |= {flag[2:]: True for flag in task.inverse_flags}
    assert [argument.name for argument in task.positional_args] == positional
    assert [flag for flag in switches if now.get(flag) is not True] == []
    assert [flag for flag in values if now.get(flag) is not False] == []


def test_the_defaults_and_the_exit_codes():
    assert DEFAULTS.items() <= mam_invoke.ns.configuration()["mam"].items()
    codes = {
        "approved": 0, "planned": 0, "built": 0, "rejected": 2, "stalled": 2, "failed": 3,
        "paused": 4, "uncommitted": 4, "interrupted": 130,
    }  # fmt: skip
    assert {outcome: EXIT_CODES[outcome] for outcome in codes} == codes


def test_a_result_can_still_be_made_from_its_released_fields():
    assert set(RESULT) <= {field.name for field in dataclasses.fields(mam_invoke.Result)}
    made = mam_invoke.Result(**{name: kind() for name, kind in RESULT.items()})
    assert made.as_dict()["rounds"] == 0


def test_own_templates_of_every_kind_and_the_result(world):
    for kind in KINDS:
        world.write(f"prompts/{kind}.md", TEMPLATE)
    planner = world.agent("planner")
    creator = world.agent("creator", critique=["Too vague."], rebut=["[REBUT F1] It is wanted."])
    reviewer = world.agent(
        "reviewer", review=[failing("Too long."), PASS], rejudge=[f"[FINDING F1] No.\n\n{FAIL}"]
    )
    flags = ("--planner", "planner", "--templates", "prompts", "--max-loop", 2)
    result = world.loop(*flags, "--check", "grep fixed work.txt", code=2).result
    assert {*planner.kinds, *creator.kinds, *reviewer.kinds} == set(KINDS)
    assert "failed grep fixed work.txt" in creator.requests("fix")[0]
    assert "changed A work.txt" in reviewer.requests("review")[0]
    assert "finding F1 reviewer Too long. It is wanted." in reviewer.requests("rejudge")[0]
    assert {name: type(result[name]) for name in RESULT} == RESULT
    assert {"id": "F1", "reviewer": "reviewer"}.items() <= result["findings"][0].items()
    assert "Too long." in result["findings"][0]["text"]
