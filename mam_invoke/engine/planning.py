"""The plan: the planner writes it, the creator objects, and the user may have the last word."""

from mam_invoke.engine.asking.turns import ask
from mam_invoke.engine.run import Run
from mam_invoke.engine.stops import Stopped
from mam_invoke.engine.under_way import Step
from mam_invoke.journal.events.people import PlanReturned, PlanSettled, PlanShown, PlanWritten
from mam_invoke.journal.words import Outcome, PausedFor, TurnKind
from mam_invoke.protocol.verdicts import agrees_with_plan
from mam_invoke.system import files, limits
from mam_invoke.system.errors import MamError


def plan(run: Run) -> None:
    """Without a planner or a plan file there is nothing to do: the creator plans as it builds."""
    state = run.state
    was_shown = _was_paused_for_plan(run) or state.end.resumed_from is Outcome.PLANNED
    if was_shown or state.plan.awaits_user:
        _adopt_file(run)
    if state.plan.settled or not (state.planner or state.plan.text):
        return
    run.enter("plan")
    if state.planner and not state.plan.discussed:
        _write(run, _discuss(run, state.planner))
    if run.options.approve_plan:
        _await_approval(run)
    _keep_to_form(run)
    run.record(PlanSettled())


def adopt(run: Run, text: str) -> None:
    """Take a plan that the user wrote or edited."""
    if text.strip() and text.strip() != run.state.plan.text.strip():
        _write(run, text.strip("\n"))


def replan(run: Run) -> None:
    run.enter("plan")
    _revise(run, f"{run.round.number}/revise", findings=run.state.open_findings)


def _revise(run: Run, key: str, **details: object) -> None:
    _write(run, ask(run, Step(key, TurnKind.REVISE, str(run.state.planner), details.copy)))


def _was_paused_for_plan(run: Run) -> bool:
    end = run.state.end
    return end.resumed_from is Outcome.PAUSED and end.paused_for is PausedFor.PLAN


def _adopt_file(run: Run) -> None:
    if run.stored.plan_file.is_file():
        adopt(run, files.read_text(run.stored.plan_file, limits.REPLY_BYTES))


def _discuss(run: Run, planner: str) -> str:
    text = ask(run, Step("plan", TurnKind.PLAN, planner))
    creator = run.state.creator
    if not creator or (run.job.plan_form and creator == planner):
        return text
    for talk in range(1, run.options.plan_talk + 1):
        about = {"plan": text}
        objections = ask(run, Step(f"critique/{talk}", TurnKind.CRITIQUE, creator, about.copy))
        if agrees_with_plan(objections):
            break
        about["objections"] = objections
        text = ask(run, Step(f"revise/{talk}", TurnKind.REVISE, planner, about.copy))
    return text


def _keep_to_form(run: Run) -> None:
    """The planner is asked once more, and again on each resume."""
    state, form = run.state, run.job.plan_form
    problem = form.problem_of(state.plan.text) if form else ""
    if form and problem and state.planner:
        asked = [key for key in state.turns_by_key if key.startswith("form/")]
        number = sum(state.turns_by_key[key][-1].answered for key in asked) + 1
        _revise(run, f"form/{number}", objections=problem)
        problem = form.problem_of(state.plan.text)
    if problem:
        raise MamError(f"The plan in {run.stored.plan_file} is no checklist. {problem}")


def _await_approval(run: Run) -> None:
    state = run.state
    reason = f"The plan awaits your approval: {run.stored.plan_file}"
    while True:
        if state.planner and state.plan.revisions < len(state.plan.comments):
            comment = f"From the user, who decides:\n\n{state.plan.comments[-1]}"
            _revise(run, f"return/{len(state.plan.comments)}", objections=comment)
        if not run.services.person and _was_paused_for_plan(run):
            return  # with no terminal to ask on, resuming is how the user accepts
        files.write_private(run.stored.plan_file, state.plan.text + "\n")
        if not run.services.person:
            raise Stopped(Outcome.PAUSED, reason, PausedFor.PLAN)
        if not state.plan.awaits_user:
            run.record(PlanShown())
        choice = run.services.person.decide_on_plan(state, run.stored)
        _adopt_file(run)  # edited from the question, or meanwhile in another window
        if choice.action == "accept":
            return
        if choice.action == "stop":
            raise Stopped(Outcome.PAUSED, reason, PausedFor.PLAN)
        if choice.action == "return":
            run.record(PlanReturned(comment=choice.text))


def _write(run: Run, text: str) -> None:
    run.write(run.stored.plan_file.name, text + "\n")
    run.record(PlanWritten(text=text))
