"""Asking agents, each thing once: a step that the journal shows as answered is not asked again."""

from collections.abc import Callable, Sequence

from mam_invoke.engine import people
from mam_invoke.engine.asking import fallback, requests
from mam_invoke.engine.asking.turn_events import record_reply
from mam_invoke.engine.asking.under_way import Step, TurnRecorder, UnderWay
from mam_invoke.engine.run import Run, wait_until_gone
from mam_invoke.engine.stops import Blocked, Stopped, TeamChanged
from mam_invoke.engine.user_work import ownership
from mam_invoke.journal.events.turns import TurnAbandoned, TurnOpened, role_for
from mam_invoke.journal.turn import Turn
from mam_invoke.journal.words import Outcome, PausedFor
from mam_invoke.protocol.replies import ReplyFile
from mam_invoke.protocol.requests import Request, new_turn_id
from mam_invoke.system import files
from mam_invoke.system.errors import MamError
from mam_invoke.transports.interface import Agent, AgentDied, Assignment, Timeouts, poll

MOST_TRIES = 2


def ask(run: Run, step: Step) -> str:
    return str(ask_all(run, [step])[0].reply)


def ask_all(
    run: Run, steps: Sequence[Step], meanwhile: Callable[[], None] | None = None
) -> list[Turn]:
    """The answered turn for each step; the agents work at the same time."""
    _cancel_ended_turns(run)
    ownership.before_turns(run, [(step.kind, step.session) for step in steps])
    for step in steps:
        _advance(run, step)
    while run.under_way:
        run.restore_folder()
        _restore_requests(run)
        poll(each.exchange for each in run.under_way.values())
        try:
            _collect(run)
        except (Blocked, Stopped, MamError):
            for each in run.under_way.values():
                each.exchange.finish_delivery()
            raise
        _hand_to_fallback(run)
        if meanwhile:
            meanwhile()
    return [run.state.turns_by_key[step.key][-1] for step in steps]


def cancel_all(run: Run) -> None:
    """The turns stay open in the journal, so that a resume carries them on."""
    while run.under_way:
        run.under_way.popitem()[1].exchange.cancel()


def has_replied(run: Run, turn: Turn) -> bool:
    """Also if the agent finished while the loop was stopped."""
    if turn.reply is not None:
        return turn.answered
    reply = _reply_file(run, turn)
    reply.refresh()
    return reply.has_end_mark


def _cancel_ended_turns(run: Run) -> None:
    for each in list(run.under_way.values()):
        if not each.turn.is_open:
            del run.under_way[each.turn.id]
            each.exchange.cancel()


def _collect(run: Run) -> None:
    """Every reply is recorded before any failure is raised."""
    done = [each for each in run.under_way.values() if each.exchange.done]
    for _, turn, assignment, exchange, _ in done:
        del run.under_way[turn.id]
        if not exchange.failure:
            record_reply(run, turn, assignment.reply, exchange.usage)
        elif isinstance(exchange.failure, AgentDied):
            run.record(TurnAbandoned(turn=turn.id, why="its agent died", usage=exchange.usage))
    for each in done:
        if each.exchange.failure and not run.state.blocked_turns:
            raise each.exchange.failure
    for each in done:
        _advance(run, each.step)


def _hand_to_fallback(run: Run) -> None:
    for each in run.under_way.values():
        hold, turn = each.recorder.hold, each.turn
        if hold and hold.stopped and (new := fallback.successor(run, turn)):
            each.exchange.cancel()
            why = "its agent hit a limit"
            run.record(TurnAbandoned(turn=turn.id, why=why, usage=each.exchange.usage))
            del run.under_way[turn.id]
            fallback.take_over(run, turn.session, new)
            raise TeamChanged


def _advance(run: Run, step: Step) -> None:
    """Get a turn under way for the step, unless it has its answer."""
    turns = run.state.turns_by_key.get(step.key, [])
    is_pending = bool(turns) and turns[-1].reply is None and turns[-1].id not in run.under_way
    if is_pending and not run.state.blocked_turns:
        _take_up(run, step, turns[-1])
    if run.state.blocked_turns:
        raise Blocked
    if turns and (turns[-1].answered or turns[-1].id in run.under_way):
        return
    flawed = [turn for turn in turns if turn.flaw and turn.counts_as_try]
    unusable = [turn for turn in flawed if turn.flaw and not turn.flaw.is_of_a_pass]
    if len(unusable) >= MOST_TRIES:
        raise MamError(
            f"'{step.session}' was asked twice for its {step.kind}, and its reply "
            f"{unusable[-1].problem}. See {run.stored.folder / unusable[-1].folder}"
        )
    _open(run, step, flawed[-1] if flawed else None)


def _take_up(run: Run, step: Step, turn: Turn) -> None:
    """Go on with a turn that an earlier process opened, if its agent is still the same."""
    request = run.turns_folder(turn.session) / turn.folder / "request.md"
    agent = _agent(run, step)
    is_same_agent = (turn.session, turn.agent) == (step.session, agent.identity)
    if turn.is_open and is_same_agent and request.is_file():
        text = request.read_bytes().decode(errors="replace")
        _hand_over(run, step, turn, text, taken_up=True)
        return
    # Also a turn that was given up: an agent can outlive its pane long enough to finish.
    reply = _reply_file(run, turn)
    reply.refresh()
    if reply.has_end_mark:
        record_reply(run, turn, reply)
    elif turn.is_open:
        run.end_leftovers(turn.id)
        run.record(TurnAbandoned(turn=turn.id, why="its agent is gone"))


def _open(run: Run, step: Step, last_try: Turn | None) -> None:
    _pause_if_budget_is_spent(run)
    people.read_inbox(run)
    agent, turn_id = _agent(run, step), new_turn_id()
    folder = f"{len(run.state.turns) + 1:03}-{step.kind}"
    if (run.turns_folder(step.session) / folder).exists():
        folder += f"-{turn_id}"  # the journal lost a turn, whose reply must not pass for this one
    fields = {**requests.common_fields(run, step.kind, step.session), **step.details()}
    reply = str(run.turns_folder(step.session) / folder / "reply.md")
    request = Request(turn=turn_id, reply=reply, **requests.second_ask(run, last_try), **fields)
    text = run.templates.render(request)
    _write_request(run, folder, text)
    run.record(
        TurnOpened(
            turn=turn_id,
            key=step.key,
            kind=step.kind,
            round=request.round,
            session=step.session,
            agent=agent.identity,
            folder=folder,
            attach=agent.attach_command,
        )
    )
    _hand_over(run, step, run.state.turns[turn_id], text, taken_up=False)


def _pause_if_budget_is_spent(run: Run) -> None:
    most = run.options.max_tokens
    if most and (used := run.state.total_usage.tokens or 0) >= most:
        reason = f"The run has used {used:,} tokens, and --max-tokens is {most:,}."
        raise Stopped(Outcome.PAUSED, reason, PausedFor.TOKENS)
    if dollars := run.options.max_cost:
        others = run.job.spent_by_others()
        spent = round(others + (run.state.total_usage.cost_usd or 0), 6)
        if spent >= dollars:
            who = "The queue" if others else "The run"
            reason = f"{who} has cost ${spent:,.2f}, and --max-cost is ${dollars:,.2f}."
            raise Stopped(Outcome.PAUSED, reason, PausedFor.COST)


def _hand_over(run: Run, step: Step, turn: Turn, request: str, taken_up: bool) -> None:
    assignment = Assignment(
        turn=turn.id,
        request_file=run.turns_folder(turn.session) / turn.folder / "request.md",
        request=request,
        reply=_reply_file(run, turn),
        checkout=run.checkout,
        timeouts=Timeouts(run.options.turn_timeout, run.options.wait_timeout),
        fresh=_starts_fresh(run, turn),
        delivered=bool(turn.delivered_at),
        memory=run.state.team.memory.get((turn.role, turn.session), {}),
    )
    agent, recorder = _agent(run, step), TurnRecorder(turn.id, run.record, run.warn)
    begin = agent.take_up if taken_up else agent.start
    run.under_way[turn.id] = UnderWay(step, turn, assignment, begin(assignment, recorder), recorder)


def _starts_fresh(run: Run, turn: Turn) -> bool:
    state = run.state
    if not run.options.fresh_reviewers or turn.session in (state.creator, state.planner):
        return False
    return not any(t.session == turn.session and t.delivered_at for t in state.turns.values())


def _agent(run: Run, step: Step) -> Agent:
    return run.team().agents[role_for(run.state, step.kind), step.session]


def _reply_file(run: Run, turn: Turn) -> ReplyFile:
    return ReplyFile(run.turns_folder(turn.session) / turn.folder / "reply.md", turn.id)


def _write_request(run: Run, folder: str, text: str) -> None:
    run.make_agents_folder()
    for parent in {run.stored.folder, run.agents_folder}:
        turn_folder = parent / folder
        turn_folder.mkdir(mode=0o700, exist_ok=True)
        files.write_private(turn_folder / "request.md", text)


def _restore_requests(run: Run) -> None:
    """After `git clean -x`, which takes them all. The agents need their folders to reply."""
    if next(iter(run.under_way.values())).assignment.request_file.exists():
        return
    wait_until_gone(run.checkout.folder)
    for each in run.under_way.values():
        _write_request(run, each.turn.folder, each.assignment.request)
