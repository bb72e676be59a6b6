"""Whole loops, in which the CLIs read requests, edit and reply with their own tools."""

from mam_invoke.agents.screen import Activity

from .model import Read, Write

TASK = "Mend the greeting. 인사말을 고쳐 주세요."


def two_rounds(greeting):
    """The creator gets it wrong at first, and each reviewer judges by what it reads."""

    def script(turn):
        if turn.kind in ("build", "fix"):
            yield Read(greeting)
            yield Write(greeting, "hello\n" if "Still misspelled" in turn.request else "hallo\n")
            yield turn.answer("Mended.")
        elif turn.kind == "review":
            right = "hello" in (yield Read(greeting))
            finding = "[FINDING] greeting.txt:1 Still misspelled.\n\n[VERDICT: FAIL]"
            yield turn.answer("[VERDICT: PASS]" if right else finding)
        else:
            answers = {"plan": "Edit greeting.txt.", "critique": "[PLAN: AGREE]"}
            yield turn.answer(answers.get(turn.kind, "[ACCEPT]"))

    return script


def test_claude_builds_and_codex_reviews(stage, model):
    greeting = stage.project / "greeting.txt"
    model.script = two_rounds(greeting)
    for pane in [stage.start_by_hand("claude"), stage.start_by_hand("codex")]:
        pane.wait_for(Activity.IDLE)
    stage.register(claude="creator", codex="reviewer")

    loop = stage.inv("loop", "--creator=claude", "--reviewer=codex", f"--task={TASK}", "--json")

    result = loop.finish().result()
    assert (result["outcome"], result["rounds"]) == ("approved", 2)
    assert greeting.read_text() == "hello\n"
    assert [(turn.cli, turn.kind, turn.deliveries) for turn in model.turns.values()] == [
        ("claude", "build", 1),
        ("codex", "review", 1),
        ("claude", "rebut", 1),
        ("claude", "fix", 1),
        ("codex", "review", 1),
    ]
    assert all(TASK in turn.request for turn in model.turns.values())


def test_all_five_in_one_team(stage, model):
    greeting = stage.project / "greeting.txt"
    model.script = two_rounds(greeting)
    roles = {"gemini": "planner", "codex": "creator"}
    roles |= dict.fromkeys(["claude", "opencode", "hermes"], "reviewer")
    stage.up(*({"name": cli, "agent": cli, "role": role} for cli, role in roles.items()))

    loop = stage.inv(
        "loop", "--plan", "--creator=codex", "--all-reviewer", f"--task={TASK}", "--json"
    )

    result = loop.finish().result()
    assert (result["outcome"], result["rounds"]) == ("approved", 2)
    assert greeting.read_text() == "hello\n"
    kinds = {cli: [turn.kind for turn in model.turns.values() if turn.cli == cli] for cli in roles}
    assert kinds == {
        "gemini": ["plan"],
        "codex": ["critique", "build", "rebut", "fix"],
        **{cli: ["review", "review"] for cli in result["reviewers"]},
    }
    assert {turn.deliveries for turn in model.turns.values()} == {1}
