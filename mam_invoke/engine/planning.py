"""The plan: the planner writes it, the creator objects, and the user may have the last word."""

from mam_invoke import files, limits
from mam_invoke.engine import evidence
from mam_invoke.engine.run import Run
from mam_invoke.engine.turns import Ask, ask
from mam_invoke.protocol.verdicts import agrees_with_plan


class Paused(Exception):
    """The plan awaits the user."""


def plan(run: Run) -> None:
    """Without a planner or a plan file there is nothing to do: the creator plans as it builds."""
    state = run.state
    if state.resumed_from in ("paused", "planned") or state.plan_awaits_user:
        _adopt_file(run)
    if state.plan_settled or not (state.planner or state.plan):
        return
    run.enter("plan")
    if state.planner and not state.plan_discussed:
        _write(run, _discuss(run, state.planner))
    if run.options.approve_plan:
        _await_approval(run)
    run.record("plan_settled")


def adopt(run: Run, text: str) -> None:
    """Take a plan that the user wrote or edited."""
    if text.strip() and text.strip() != run.state.plan.strip():
        _write(run, text.strip("\n"))


def _adopt_file(run: Run) -> None:
    if run.stored.plan_file.is_file():
        adopt(run, files.read_text(run.stored.plan_file, limits.REPLY_BYTES))


def replan(run: Run, planner: str) -> None:
    run.enter("plan")
    details = {"findings": evidence.points(run.state.open_findings)}
    _write(run, ask(run, Ask(f"{run.round.number}/revise", "revise", planner, lambda: details)))


def _discuss(run: Run, planner: str) -> str:
    text = ask(run, Ask("plan", "plan", planner))
    creator = run.state.creator
    for talk in range(1, run.options.plan_talk + 1 if creator else 0):
        about = {"plan": text}
        objections = ask(run, Ask(f"critique/{talk}", "critique", str(creator), about.copy))
        if agrees_with_plan(objections):
            break
        about["objections"] = objections
        text = ask(run, Ask(f"revise/{talk}", "revise", planner, about.copy))
    return text


def _await_approval(run: Run) -> None:
    state = run.state
    while True:
        if state.planner and state.plan_revisions < len(state.plan_comments):
            comment = {"objections": f"From the user, who decides:\n\n{state.plan_comments[-1]}"}
            key = f"return/{len(state.plan_comments)}"
            _write(run, ask(run, Ask(key, "revise", state.planner, comment.copy)))
        if not run.plan_gate and state.resumed_from == "paused":
            return  # with no terminal to ask on, resuming is how the user accepts
        files.write_private(run.stored.plan_file, state.plan + "\n")
        if not run.plan_gate:
            raise Paused
        if not state.plan_awaits_user:
            run.record("plan_shown")
        choice = run.plan_gate(state, run.stored)
        _adopt_file(run)  # edited from the gate, or meanwhile in another window
        if choice.action == "accept":
            return
        if choice.action == "stop":
            raise Paused
        if choice.action == "return":
            run.record("plan_returned", comment=choice.text)


def _write(run: Run, text: str) -> None:
    run.mend_folder()
    files.write_private(run.stored.plan_file, text + "\n")
    run.record("plan_written", text=text)
