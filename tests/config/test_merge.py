"""Which layer wins."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mam_invoke.config import layers
from mam_invoke.config.merge import merge
from mam_invoke.system.errors import MamError

name = st.sampled_from(["a", "b", "c"])
section = st.fixed_dictionaries(
    {},
    optional={
        "creator": name, "target_agent": name, "planner": name, "plan": st.booleans(),
        "reviewer": st.lists(name, min_size=1, max_size=4), "all_reviewer": st.booleans(),
        "max_loop": st.integers(1, 9), "max_rebut": st.integers(0, 2), "cleanup": st.booleans(),
        "check": st.lists(name, max_size=2),
    },
)  # fmt: skip
stacks = st.lists(section, max_size=5)


def merged(stack):
    return merge([layers.from_config(str(n), {"mam": each}) for n, each in enumerate(stack)])


def highest(stack, *keys):
    return next((each for each in stack if set(keys) & set(each)), {})


def conflicts(stack):
    top = highest(stack, "creator", "target_agent")
    return len({top[key] for key in ("creator", "target_agent") if key in top}) > 1


@given(stacks)
def test_the_highest_layer_that_speaks_of_a_choice_decides_it(stack):
    if conflicts(stack):
        with pytest.raises(MamError, match="Conflicting creator sessions"):
            merged(stack)
        return
    options = merged(stack)
    builder = highest(stack, "creator", "target_agent")
    assert options.creator == builder.get("creator", builder.get("target_agent"))
    judges = highest(stack, "reviewer", "all_reviewer")
    assert list(options.reviewer) == list(dict.fromkeys(judges.get("reviewer", [])))
    assert options.all_reviewer == judges.get("all_reviewer", False)
    planning = highest(stack, "plan", "planner")
    assert options.plan == planning.get("plan", "planner" in planning)
    assert options.planner == (highest(stack, "planner").get("planner") if options.plan else None)
    assert list(options.check) == highest(stack, "check").get("check", [])
    for key, default in {"max_loop": 3, "max_rebut": 1, "cleanup": False}.items():
        assert getattr(options, key) == highest(stack, key).get(key, default)
    assert len(options.warnings) == any("target_agent" in each for each in stack)


@given(stacks.filter(lambda stack: not conflicts(stack)), stacks)
def test_stored_options_read_back_the_same_above_any_config(stack, later):
    stored = merged(stack).stored()
    again = merged([stored, *later]).stored() if stored["creator"] else stored
    assert {**again, "planner": None} == {**stored, "planner": None}


@pytest.mark.parametrize(
    ("written", "seconds"), [("90", 90), ("90s", 90), ("20M", 1200), ("1h 30m", 5400), (0.5, 0.5)]
)
def test_times(written, seconds):
    assert merged([{"turn_timeout": written}]).turn_timeout == seconds


@pytest.mark.parametrize("written", ["0", "-1", "soon", "1 2", "5ms", "nan", "inf", "", "1d", True])
def test_bad_times(written):
    with pytest.raises(MamError, match="must be a time above zero"):
        merged([{"turn_timeout": written}])


CLEAN = "mam:\n  creator: no\n  max_loop: 010\n  reviewer: [01, 리뷰어]\n  cleanup: true\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n").encode(),
        "MAM:\n  Creator : ' no '\n  Max-Loop: '10'\n  planner:\n  CLEANUP: Yes\n"
        "  reviewer:\n  - '01, 리뷰어'\n  -\n".encode(),
        "x: &x {creator: no, max_loop: 1}\nmam:\n  <<: *x\n  max_loop: 10\n  cleanup: on\n"
        "  reviewer: 01,리뷰어,\n---\n".encode(),
    ],
)
def test_a_config_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    (tmp_path / "invoke.yaml").write_bytes(saved)
    options = merge([layers.from_file(tmp_path / "invoke.yaml")])
    assert (options.creator, options.max_loop, options.cleanup) == ("no", 10, True)
    assert (options.reviewer, options.plan) == (("01", "리뷰어"), False)


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (
            "mam:\n  creator: a\n  max_lop: 2\n",
            r":3: mam has no option 'max_lop'. Did you mean 'max_loop'",
        ),
        ("mam:\n  max_loop: 2\n  max_loop: 3\n", r":3: 'max_loop' is given twice"),
        ("mam:\n  max_loop: 2\n  Max-Loop: 3\n", r":3: 'max_loop' is given twice"),
        ("mam:\n\tcreator: a\n", r":2: indented with a tab"),
        ("mam:\n  cleanup: maybe\n", r":2: mam.cleanup must be true or false"),
        ("mam:\n  creator: [a, b]\n", r":2: mam.creator must be text"),
        ("mam:\n  reviewer: ','\n", r":2: mam.reviewer names nobody"),
        ("mam:\n  check: [task: test]\n", r":2: mam.check must be text"),
        ("mam:\n  creator:\xa0a\n  plan: on\n", r":2: has a no-break or wide space"),
        ("```yaml\nmam:\n```\n", r":1: a Markdown code fence"),
        ("mam: builder\n", r":1: 'mam' must hold options"),
        ("mam:\n  team:\n  - {name: a, rol: b}\n", r":3: team member has no field 'rol'"),
        ("mam:\n  creator: a\x07\n", r":2: holds a control character"),
        ("mam:\n  creator: caf\udce9\n", r":2: not valid UTF-8"),
        ("a: " + "[" * 60 + "]" * 60, r":1: nested deeper than"),
        (LAUGHS, r":\d+: expands to more than"),
        ("a: &a [*a]\n", r":1: \*a has no anchor"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_a_broken_config_gets_its_file_line_and_cause(tmp_path, saved, message):
    (tmp_path / "invoke.yaml").write_bytes(saved.encode("utf-8", "surrogateescape"))
    with pytest.raises(MamError, match=r"invoke\.yaml" + message):
        layers.from_file(tmp_path / "invoke.yaml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_a_task_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "task.md").write_bytes("Fix it.\r\n고쳐 주세요.\r\n".encode(encoding))
    assert merged([{"task_file": tmp_path / "task.md"}]).task == "Fix it.\n고쳐 주세요."


def test_a_task_past_the_limit_is_refused(tmp_path):
    (tmp_path / "task.md").write_text("x" * (2**20 + 1))
    for given_as in ({"task_file": tmp_path / "task.md"}, {"task": "x" * (2**20 + 1)}):
        with pytest.raises(MamError, match="larger than the limit of 1 MiB"):
            merged([given_as])


NEW = {
    "baseline": ("no", False), "check_retries": ("2", 2), "max_tokens": ("1.5M", 1_500_000),
    "protect": ("./tests/, *.lock", ("/tests/", "*.lock")), "setup": ("a, b", ("a, b",)),
    "fallback": ("a = b,c=claude:opus", ("a=b", "c=claude:opus")),
    "max_cost": ("$2.50", 2.5),
    "worktree": ("on", True), "land": ("yes", True), "prove": ("1", True),
}  # fmt: skip


@pytest.mark.parametrize("key", NEW)
def test_an_option_reads_the_same_from_every_layer_and_from_its_run(key):
    written, value = NEW[key]
    for layer in (
        layers.from_flags({key: written}),
        layers.from_environment({f"INVOKE_MAM_{key.upper()}": written}),
        layers.from_config("file", {"mam": {key: written}}),
    ):
        options = merge([layer])
        assert getattr(options, key) == value
        assert merge([layers.from_run("run", options.stored())]).stored() == options.stored()


def test_a_run_from_before_an_option_resumes_with_it_off_whatever_the_config_says():
    old = {key: value for key, value in merged([]).stored().items() if key not in {*NEW, "tests"}}
    today = {key: written for key, (written, _) in NEW.items()} | {"baseline": True, "tests": "x"}
    options = merge([layers.from_run("run", old), layers.from_config("file", {"mam": today})])
    assert [key for key in NEW if getattr(options, key)] == []
    assert options.tests == merged([]).tests


def test_flags_turn_configured_options_off():
    config = layers.from_config("file", {"mam": {key: each[0] for key, each in NEW.items()}})
    off = {"no_protect": True, "no_setup": True, "no_fallback": True, "max_tokens": "off"}
    off["max_cost"] = "off"
    options = merge([layers.from_flags({**off, "worktree": False, "prove": False}), config])
    assert [key for key in NEW if getattr(options, key)] == ["check_retries"]


def test_landing_implies_a_worktree():
    assert merged([{"land": True}, {"worktree": False}]).worktree
    assert merged([{"fallback": {"a": "b"}}]).fallbacks == {"a": "b"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"land": True, "worktree": False}, "contradict each other"),
        ({"protect": [""]}, "--protect is empty"),
        ({"protect": ["*.{js,ts}"]}, "has braces"),
        ({"protect": ["tests\\"]}, "pattern cannot be read"),
        ({"max_tokens": "0"}, "--max-tokens must be a whole number"),
        ({"max_cost": "0"}, "--max-cost must be an amount of dollars"),
        ({"max_cost": "nan"}, "--max-cost must be an amount of dollars"),
        ({"fallback": ["claude"]}, "--fallback must be A=B"),
        ({"fallback": ["a=a"]}, "two different agents"),
        ({"fallback": ["a=b", "a=c"]}, "names two agents for 'a'"),
    ],
)
def test_a_bad_flag_is_refused(flags, message):
    with pytest.raises(MamError, match=message):
        merge([layers.from_flags(flags)])


@pytest.mark.parametrize(
    ("saved", "lines"),
    [
        ("mam:\ncreator: a\ncommit: true\nrun: {}\nbranch: mine\n", [2, 3]),
        ("# mam:\n  Reviewer: a\n  max-loop: 2\n", [2, 3]),
        ("mam.check: pytest\n", [1]),
        ("run:\n  echo: true\n  mam:\n    check: pytest\n", [3]),
        ("mam:\n  creator: a\nreviewers: [b]\nchecks: c\n", [3, 4]),
        ("mam:\n  creator: a\nrun:\n  echo: true\n  reviewer: b\n  check: c\n", [5, 6]),
        ("mam:\n  creator: a\ntests:\n  folder: x\ndeploy:\n  check: y\n", []),
        ("mam-invoke:\n  check: pytest\n", [1]),
        ("branch: main\ncheck: {strict: true}\ndocs: {verbose: 1}\nmam: {plan: on}\n", []),
    ],
)
def test_an_option_outside_the_section_gets_a_warning(tmp_path, saved, lines):
    path = tmp_path / "invoke.yaml"
    path.write_text(saved)
    warnings = merge([layers.from_file(path)]).warnings
    assert [each.split(": ")[0] for each in warnings] == [f"{path}:{line}" for line in lines]
