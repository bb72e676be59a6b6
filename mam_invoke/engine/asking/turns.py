"""Asking agents, each thing once: a step that the journal shows as answered is not asked again."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from mam_invoke.checkouts import old_code
from mam_invoke.engine import people
from mam_invoke.engine.asking import fallback, requests
from mam_invoke.engine.asking.turn_events import record_reply
from mam_invoke.engine.run import Run, wait_until_gone
from mam_invoke.engine.showing import copies, instructions
from mam_invoke.engine.stops import Blocked, Stopped, TeamChanged
from mam_invoke.engine.under_way import Step, TurnRecorder, UnderWay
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
    unasked = [step for step in steps if not run.state.turns_by_key.get(step.key)]
    if in_copies := [s.session for s in unasked if copies.is_given(run, s.kind, s.session)]:
        copies.set_up_for_review(run, in_copies)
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
    return _reply_so_far(run, turn).has_end_mark if turn.reply is None else turn.answered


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
    request = run.turn_folder(turn) / "request.md"
    agent = _agent(run, step)
    is_same_agent = (turn.session, turn.agent) == (step.session, agent.identity)
    if turn.is_open and is_same_agent and request.is_file() and not _is_outdated(run, turn):
        text = request.read_bytes().decode(errors="replace")
        _hand_over(run, step, turn, text, taken_up=True)
        return
    # Also a turn that was given up: an agent can outlive its pane long enough to finish.
    reply = _reply_so_far(run, turn)
    if reply.has_end_mark:
        record_reply(run, turn, reply)
    elif turn.is_open:
        run.services.end_leftovers(turn.id)
        run.record(TurnAbandoned(turn=turn.id, why="its agent is gone"))


def _is_outdated(run: Run, turn: Turn) -> bool:
    """The user has stopped its agent and said more, which the old request lacks."""
    state, earlier = run.state, run.job.earlier
    was_stopped = earlier and earlier.end.has_stopped_headless_agents
    has_news = turn.guidance_carried < len(state.user.guidance)
    return bool(was_stopped and has_news and turn.session in state.team.headless)


def _open(run: Run, step: Step, last_try: Turn | None) -> None:
    _pause_if_budget_is_spent(run)
    people.read_inbox(run)
    agent, turn_id = _agent(run, step), new_turn_id()
    folder = f"{len(run.state.turns) + 1:03}-{step.kind}"
    has_copy = copies.is_given(run, step.kind, step.session)
    copy = copies.as_it_is(run, step.session) if has_copy else None
    root = str(copy.root) if copy else ""
    turns_folder = run.turns_folder(step.session, root)
    if (turns_folder / folder).exists():
        folder += f"-{turn_id}"  # the journal lost a turn, whose reply must not pass for this one
    fields = {**requests.common_fields(run, step.kind, step.session), **step.details()}
    fields |= requests.seat_fields(run, step.kind, agent, copy)
    reply = str(turns_folder / folder / "reply.md")
    request = Request(turn=turn_id, reply=reply, **requests.second_ask(run, last_try), **fields)
    text = run.templates.render(request)
    if copy:
        text = _with_files_in(run, turns_folder, text)
    _write_request(run, turns_folder / folder, text)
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
            copy=root,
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
    checkout = copies.as_it_is(run, turn.session) if turn.copy else run.checkout
    assignment = Assignment(
        turn=turn.id,
        request_file=run.turn_folder(turn) / "request.md",
        request=request,
        reply=ReplyFile(run.turn_folder(turn) / "reply.md", turn.id),
        checkout=checkout,
        own_copy=bool(turn.copy) and copies.runs_tests(run),
        old_code=old_code.command_in(checkout) if turn.copy else "",
        before_change=instructions.in_users_folder(run) if turn.kind.gives_verdict else {},
        timeouts=Timeouts(run.options.turn_timeout, run.options.wait_timeout),
        fresh=_starts_fresh(run, turn),
        taken_up=taken_up,
        delivered=bool(turn.delivered_at),
        memory=run.state.team.memory.get((turn.role, turn.session), {}),
    )
    agent, recorder = _agent(run, step), TurnRecorder(turn.id, run.record, run.warn)
    exchange = agent.start(assignment, recorder)
    run.under_way[turn.id] = UnderWay(step, turn, assignment, exchange, recorder)


def _starts_fresh(run: Run, turn: Turn) -> bool:
    state = run.state
    if not run.options.fresh_reviewers or turn.session in (state.creator, state.planner):
        return False
    return not any(t.session == turn.session and t.delivered_at for t in state.turns.values())


def _agent(run: Run, step: Step) -> Agent:
    return run.team().agents[role_for(run.state, step.kind), step.session]


def _reply_so_far(run: Run, turn: Turn) -> ReplyFile:
    reply = ReplyFile(run.turn_folder(turn) / "reply.md", turn.id)
    reply.refresh()
    return reply


def _with_files_in(run: Run, folder: Path, text: str) -> str:
    """A reviewer cannot leave its copy, so the diffs and logs that its request names go there."""
    for path in sorted(run.agents_folder.glob("*.*")):
        if str(path) in text and path.is_file():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (folder / path.name).unlink(missing_ok=True)
            shutil.copy(path, folder / path.name)
            text = text.replace(str(path), str(folder / path.name))
    return text


def _write_request(run: Run, folder: Path, text: str) -> None:
    run.make_agents_folder()
    for turn_folder in {run.stored.folder / folder.name, folder}:
        turn_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        files.write_private(turn_folder / "request.md", text)


def _restore_requests(run: Run) -> None:
    """After `git clean -x`, which takes them all. The agents need their folders to reply."""
    for assignment in (each.assignment for each in run.under_way.values()):
        if not assignment.request_file.exists():
            wait_until_gone(assignment.checkout.folder)
            assignment.checkout.make_folder()
            _write_request(run, assignment.request_file.parent, assignment.request)
