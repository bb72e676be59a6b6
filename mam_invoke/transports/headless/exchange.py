"""One headless turn: start the program, follow its output, and start it again where that helps."""

import contextlib
import math
import time
from collections.abc import Sequence

from mam_invoke.agents.errors import Cause
from mam_invoke.agents.reset_times import reset_time
from mam_invoke.system import clock, limits
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import one_line
from mam_invoke.transports.headless import process
from mam_invoke.transports.headless.attempt import Attempt
from mam_invoke.transports.headless.conversation import Conversation
from mam_invoke.transports.headless.program import Program
from mam_invoke.transports.interface import Assignment, Exchange, Hold, Pause, TurnListener

# All in seconds.
LOOK_EVERY = 0.25
ACTIVITY_EVERY = 2.0  # each is a line of the journal
LOGIN_PATIENCE = 4.0  # a CLI's first retry may renew an expired token
EXIT_PATIENCE = 10.0  # for a program that has done its work, and stays
RECOVERED_AFTER = 20.0  # for a program that shows no sign of an answer
FIRST_BACKOFF, LONGEST_BACKOFF = 2.0, 300.0

MOST_RETRIES = 3  # of an error that we do not know


class HeadlessExchange(Exchange):
    def __init__(self, program: Program, assignment: Assignment, listener: TurnListener) -> None:
        super().__init__(_poll_all, assignment, listener)
        self._program = program
        self._folder = assignment.request_file.parent
        self._conversation = Conversation(assignment.memory, assignment.turn)
        self._remembered = dict(assignment.memory)
        self._attempt: Attempt | None = None  # while a process runs
        self._attempts = 0
        # By two clocks: the wall's goes on while a laptop sleeps, and ours is never set back.
        self._start_at = self._start_at_latest = 0.0
        self._backoff = FIRST_BACKOFF
        self._retries = 0
        self._refusal: MamError | None = None  # fails the next poll, unless a fallback comes first
        self._hold: Hold | None = None
        self._clock = clock.now()
        self._worked = self._waited = 0.0
        self._activity, self._activity_at = "", -math.inf
        self._refused_since = self._lingers_since = math.inf
        if assignment.taken_up:
            self._take_up()

    @property
    def ending(self) -> int | None:
        if self._attempt and self._attempt.process:
            return self._attempt.process.ending
        return None

    def _take_up(self) -> None:
        """Read what earlier loops left. The agent may be at work, or done, or have been ended."""
        running = process.find(self._assignment.turn)
        attempt = self._next_attempt()
        while (self._folder / f"stdout-{self._attempts + 1}.log").exists():
            self._count(attempt)
            attempt = self._next_attempt()
        self._reply.refresh()
        if running:
            attempt.take_charge_of(running)
            self._attempt = attempt
        else:
            self._count(attempt)
            process.end(self._assignment.turn)
            self.done = self._reply.has_end_mark
        if running or self.done:
            self._note_delivered()

    def cancel(self) -> None:
        with contextlib.suppress(OSError):  # a full disk must not keep other agents from ending
            self._end_attempt()

    def poll(self) -> None:
        if self.done:
            return
        if self._refusal:
            self.done, self.failure = True, self._refusal
            return
        try:
            self._count_time()
            if self._attempt:
                self._follow(self._attempt)
            is_due = time.time() >= self._start_at or clock.now() >= self._start_at_latest
            if is_due and not (self.done or self._attempt or self._refusal):
                self._start()
            if not self.done:
                self._check_timeouts()
        except MamError as error:
            self._end_attempt()
            self.done, self.failure = True, error

    def _next_attempt(self) -> Attempt:
        self._attempts += 1
        return Attempt(self._program, self._assignment, self._attempts)

    def _start(self) -> None:
        self._discard_reply()
        self._refused_since = self._lingers_since = math.inf
        self._attempt = self._next_attempt()
        self._attempt.start(self._conversation.id)
        self._note_delivered()

    def _follow(self, attempt: Attempt) -> None:
        if not (attempt.process and attempt.process.is_running()):
            self._attempt = None
            self._count(attempt)
            self._judge(attempt)
            return
        size = attempt.read()
        self._reply.refresh()
        output, now = attempt.output, clock.now()
        if output.conversation and output.conversation != self._conversation.id:
            self._conversation.id = output.conversation
            self._remember()
        self._show(output.activity, now)
        if size > limits.CHECK_LOG_BYTES:
            raise self._error(f"printed over {limits.CHECK_LOG_BYTES // limits.MIB} MiB")
        if self._is_of_no_more_use(attempt, now):
            self._end_attempt()
            self._judge(attempt)
        elif attempt.cause is Cause.PASSING:
            self._set_hold(Hold("limit", output.error))
        elif output.activity or now - attempt.began >= RECOVERED_AFTER:
            self._set_hold(None)

    def _is_of_no_more_use(self, attempt: Attempt, now: float) -> bool:
        """Whether it retries what cannot work, or has done its work and does not exit."""
        refused = attempt.cause in (Cause.LOGIN, Cause.MODEL, Cause.CREDIT)
        self._refused_since = min(self._refused_since, now) if refused else math.inf
        # A CLI may go on editing after its reply, so it has to say that it is done.
        silent = bool(attempt.output.error) or not self._program.profile.headless_mode
        gave_up = attempt.output.finished and bool(attempt.output.error)
        lingers = gave_up or (self._reply.complete and (silent or attempt.output.finished))
        self._lingers_since = min(self._lingers_since, now) if lingers else math.inf
        return (
            now - self._refused_since >= LOGIN_PATIENCE
            or now - self._lingers_since >= EXIT_PATIENCE
        )

    def _judge(self, attempt: Attempt) -> None:
        """Decide what follows from a process that has ended."""
        self._reply.refresh()
        output, cause = attempt.output, attempt.cause
        ended_well = not cause and (attempt.exit_code == 0 or output.finished)
        if self._reply.has_end_mark or (self._reply.started and ended_well):
            self._finish()
        elif cause is Cause.PASSING:
            resets_at = output.resets_at or reset_time(output.error, time.time()) or 0
            self._back_off(resets_at)
            self._set_hold(Hold("limit", _until(resets_at) + output.error, stopped=True))
        elif cause is Cause.UNKNOWN and attempt.resumed and not output.activity:
            self._listener.warn(
                f"'{self._program.name}' could not go on with its conversation, "
                f"and began a new one ({one_line(output.error)})"
            )
            self._conversation.id = ""
        elif cause is Cause.UNKNOWN and output.conversation and self._retries < MOST_RETRIES:
            # With no conversation it did not get past its flags and settings, and never will.
            self._retries += 1
            self._back_off()
            self._set_hold(Hold("limit", output.error))
        elif cause is Cause.CREDIT:
            self._refusal = self._refusal_of(cause, output.error)
            self._set_hold(Hold("limit", output.error, stopped=True))
        elif cause:
            raise self._refusal_of(cause, output.error)
        else:
            self._discard_reply()
            self._listener.warn(f"'{self._program.name}' {attempt.describe_exit()}")
            self._finish()

    def _refusal_of(self, cause: Cause, error: str) -> MamError:
        """For an error that waiting does not fix."""
        profile, said = self._program.profile, one_line(error, 500)
        if cause is Cause.LOGIN and profile.headless_mode:
            return self._error(f"is not logged in: {said}", profile.headless_mode.log_in)
        if cause is Cause.MODEL:
            remedy = f"Name a model that you can use, as in {profile.name}:MODEL."
            return self._error(f"cannot use its model: {said}", remedy)
        if cause is Cause.CREDIT:
            remedy = "Add credit to its account, or name another agent with --fallback."
            return self._error(f"has no credit left: {said}", remedy)
        return self._error(f"failed: {said}")

    def _error(self, problem: str, remedy: str = "") -> MamError:
        remedy = remedy or f"Its output is in {self._folder}"
        return MamError(f"'{self._program.name}' {problem.rstrip('.')}.\n  {remedy}")

    def _back_off(self, at_least_until: float = 0) -> None:
        now = time.time()
        self._start_at = max(now + self._backoff, at_least_until)
        self._start_at_latest = clock.now() + self._start_at - now
        self._backoff = min(self._backoff * 2, LONGEST_BACKOFF)

    def _count_time(self) -> None:
        now = clock.now()
        elapsed, self._clock = now - self._clock, now
        # A new attempt is at work until it reports an error, although the hold is still shown.
        if self._hold and (not self._attempt or self._attempt.output.error):
            self._waited += elapsed
        else:
            self._worked += elapsed

    def _check_timeouts(self) -> None:
        timeouts = self._assignment.timeouts
        problem = timeouts.exceeded(self._worked, self._waited, self._hold)
        if problem and self._reply.complete:
            self._end_attempt()
            self._finish()
        elif problem:
            raise self._error(
                f"{problem}: {one_line(self._hold.detail)}" if self._hold else problem
            )

    def _end_attempt(self) -> None:
        if self._attempt:
            process.end(self._assignment.turn)
            attempt, self._attempt = self._attempt, None
            self._count(attempt)

    def _count(self, attempt: Attempt) -> None:
        attempt.close()
        self._conversation.count(attempt.output)
        self.usage = self._conversation.usage
        self._remember()

    def _remember(self) -> None:
        memory = self._conversation.memory
        known = [self._remembered.get("conversation", ""), self._remembered.get("totals", {})]
        if known != [memory["conversation"], memory["totals"]]:
            self._remembered = memory
            self._listener.remember(memory)

    def _discard_reply(self) -> None:
        """What a process left half written must not pass for a reply."""
        self._reply.refresh()
        if self._reply.started:
            with contextlib.suppress(OSError):
                (self._folder / "reply.md").replace(self._folder / "unfinished-reply.md")
            self._reply.refresh()

    def _show(self, activity: str, now: float) -> None:
        if activity != self._activity and activity and now - self._activity_at >= ACTIVITY_EVERY:
            self._activity, self._activity_at = activity, now
            root = f"{self._assignment.checkout.root}/"
            self._listener.doing(one_line(activity[:1000].replace(root, ""), 100))

    def _set_hold(self, hold: Hold | None) -> None:
        earlier, self._hold = self._hold, hold
        if hold and (not earlier or (hold.stopped and hold != earlier)):
            self._listener.waiting(hold)
        elif earlier and not hold:
            self._listener.working()

    def _finish(self) -> None:
        self._set_hold(None)
        self.done = True


def _poll_all(exchanges: Sequence[HeadlessExchange]) -> Pause:
    for exchange in exchanges:
        exchange.poll()
    endings = [exchange.ending for exchange in exchanges]
    return Pause(LOOK_EVERY, [descriptor for descriptor in endings if descriptor is not None])


def _until(moment: float) -> str:
    return time.strftime("until %a %H:%M: ", time.localtime(moment)) if moment > time.time() else ""
