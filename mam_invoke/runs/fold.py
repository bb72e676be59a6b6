"""What each event of the journal does to a run's state. docs/journal.md gives the format."""

from collections.abc import Callable
from typing import Any

from mam_invoke.runs.state import Check, Finding, Round, RunState, Span, Turn

Event = dict[str, Any]
_Handler = Callable[[RunState, Event], None]
_HANDLERS: dict[str, _Handler] = {}


def apply(state: RunState, event: Event) -> None:
    """An event that is unknown here, from a later release of the same format, changes nothing."""
    if handler := _HANDLERS.get(event["event"]):
        handler(state, event)
    state.updated_at = float(event["at"])


def _event(handler: _Handler) -> _Handler:
    _HANDLERS[handler.__name__] = handler
    return handler


@_event
def run_started(state: RunState, event: Event) -> None:
    state.id, state.goal, state.options = event["run"], event["goal"], event["options"]
    state.review_only = event["goal"] == "review"
    state.started_at, state.start, state.base = event["at"], event["start"], event["base"]
    if event["plan"]:
        state.plan, state.plan_discussed = event["plan"], True


@_event
def resumed(state: RunState, event: Event) -> None:
    before = state.judges
    state.spans.append(Span("", state.updated_at))
    state.goal, state.options = event["goal"], event["options"]
    state.resumed_from, state.outcome, state.reason = state.outcome, "", ""
    # A finding outlives its reviewer, so that replacing one cannot drop an objection.
    heirs = [judge for judge in state.judges if judge not in before] or state.judges
    for finding in state.open_findings:
        if heirs and finding.owner not in state.judges:
            finding.owner = heirs[0]
    for turn in state.open_turns:
        turn.waiting = turn.waiting_detail = ""
        turn.holds.append((event["at"], ""))
        if turn.session not in (state.creator, state.planner, *state.judges):
            turn.ended_at = event["at"]


@_event
def phase_started(state: RunState, event: Event) -> None:
    state.spans.append(Span(event["phase"], event["at"]))


@_event
def noted(state: RunState, event: Event) -> None:
    state.notes.append(event["text"])


@_event
def guided(state: RunState, event: Event) -> None:
    state.guidance[event["name"]] = event["text"]


@_event
def turn_opened(state: RunState, event: Event) -> None:
    names = ("key", "kind", "round", "session", "agent", "folder", "attach")
    turn = Turn(id=event["turn"], opened_at=event["at"], **{name: event[name] for name in names})
    state.turns[turn.id] = turn
    state.turns_by_key.setdefault(turn.key, []).append(turn)
    if turn.kind in ("review", "rebut", "rejudge"):
        state.rounds[-1].awaiting = turn.kind


@_event
def turn_delivered(state: RunState, event: Event) -> None:
    state.turns[event["turn"]].delivered_at = event["at"]


@_event
def turn_waiting(state: RunState, event: Event) -> None:
    turn = state.turns[event["turn"]]
    turn.waiting, turn.waiting_detail = event["reason"], event["detail"]
    turn.holds.append((event["at"], turn.waiting))


@_event
def turn_working(state: RunState, event: Event) -> None:
    turn = state.turns[event["turn"]]
    turn.waiting = turn.waiting_detail = ""
    turn.holds.append((event["at"], ""))


@_event
def turn_replied(state: RunState, event: Event) -> None:
    turn = state.turns[event["turn"]]
    turn.reply, turn.problem = event["text"], event["problem"]
    turn.verdict, turn.gist = event["verdict"], event["gist"]
    turn.ended_at, turn.waiting = event["at"], ""


@_event
def turn_abandoned(state: RunState, event: Event) -> None:
    turn = state.turns[event["turn"]]
    turn.ended_at, turn.waiting = event["at"], ""


@_event
def plan_written(state: RunState, event: Event) -> None:
    state.plan, state.plan_discussed = event["text"], True
    state.plan_revisions = len(state.plan_comments)
    if state.round:
        state.round.replanned = True


@_event
def plan_shown(state: RunState, event: Event) -> None:
    state.plan_awaits_user = True


@_event
def plan_returned(state: RunState, event: Event) -> None:
    state.plan_awaits_user = False
    state.plan_comments.append(event["comment"])


@_event
def plan_settled(state: RunState, event: Event) -> None:
    state.plan_settled, state.plan_awaits_user = True, False


@_event
def round_started(state: RunState, event: Event) -> None:
    state.rounds.append(Round(event["round"], event["at"]))


@_event
def built(state: RunState, event: Event) -> None:
    state.rounds[-1].report = event["report"]


@_event
def check_started(state: RunState, event: Event) -> None:
    round_ = state.rounds[-1]
    round_.running_check = event["command"]
    del round_.checks[event["position"] :]


@_event
def check_finished(state: RunState, event: Event) -> None:
    round_ = state.rounds[-1]
    round_.running_check = ""
    facts = (event[name] for name in ("command", "passed", "status", "seconds", "log", "excerpt"))
    round_.checks.append(Check._make((*facts, event["at"])))


@_event
def checked(state: RunState, event: Event) -> None:
    round_ = state.rounds[-1]
    round_.checked_with, round_.running_check = event["commands"], ""
    del round_.checks[len(event["commands"]) :]
    round_.tree = round_.seen = event["tree"]
    round_.snapshot, round_.diff = event["snapshot"], event["diff"]
    round_.changes = [(status, path) for status, path in event["changes"]]


@_event
def judged(state: RunState, event: Event) -> None:
    round_ = state.rounds[-1]
    round_.verdicts.update(event["verdicts"])
    round_.seen, round_.unreviewed = event["seen"], event["unreviewed"]
    round_.changed = round_.changed or event["changed"]
    for id_, fate in event["closed"].items():
        state.findings[id_].fate = fate
    for id_, answer in event["standing"].items():
        finding = state.findings[id_]
        finding.answer = answer or finding.answer
        finding.upheld = finding.upheld or id_ in round_.disputed
    for new in event["findings"]:
        reviewer = new["reviewer"]
        finding = Finding(new["id"], reviewer, round_.number, new["text"], new["fate"], reviewer)
        state.findings[finding.id] = finding
    round_.awaiting = ""
    round_.disputed = [
        id_ for id_ in round_.disputed if state.findings[id_].owner not in event["verdicts"]
    ]


@_event
def rebutted(state: RunState, event: Event) -> None:
    round_ = state.rounds[-1]
    round_.rebuttals += 1
    round_.awaiting, round_.disputed = "", list(event["disputes"])
    round_.conceded, round_.changed = not event["disputes"], event["changed"]
    for id_, reason in event["disputes"].items():
        state.findings[id_].rebuttal, state.findings[id_].answer = reason, ""


@_event
def review_voided(state: RunState, event: Event) -> None:
    round_ = state.rounds[-1]
    round_.attempt += 1
    round_.voided_tree = round_.tree
    round_.untold_damage = event["paths"] if event.get("under_review") else []
    round_.checked_with = round_.tree = round_.seen = None
    round_.checks, round_.verdicts, round_.unreviewed, round_.disputed = [], {}, [], []
    round_.awaiting, round_.changed, round_.conceded = "", False, False
    _end_open_turns(state, event)


@_event
def round_ended(state: RunState, event: Event) -> None:
    state.rounds[-1].outcome = event["outcome"]
    _end_open_turns(state, event)


@_event
def committed(state: RunState, event: Event) -> None:
    state.commit = event["commit"]


@_event
def run_ended(state: RunState, event: Event) -> None:
    state.outcome, state.reason = event["outcome"], event["reason"]
    state.spans.append(Span("", event["at"]))
    if state.round:
        state.round.running_check = ""
        state.round.reported = state.round.reported or state.outcome in ("rejected", "stalled")
    if state.outcome == "failed":
        if state.round:
            state.round.untold_damage = []
        for turn in state.turns.values():
            turn.forgiven = bool(turn.problem)


def _end_open_turns(state: RunState, event: Event) -> None:
    for turn in state.open_turns:
        turn.ended_at, turn.waiting = event["at"], ""
