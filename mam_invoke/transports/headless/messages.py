"""What the user is told when a headless turn goes wrong."""

from pathlib import Path

from mam_invoke.agents.errors import Cause
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import one_line
from mam_invoke.transports.headless.attempt import Attempt
from mam_invoke.transports.headless.program import Program


def failure(program: Program, problem: str, folder: Path) -> MamError:
    return _with_remedy(program, problem, f"Its output is in {folder}")


def refusal(program: Program, attempt: Attempt, folder: Path) -> MamError:
    """For an error that waiting does not fix."""
    profile, said = program.profile, one_line(attempt.output.error, 500)
    if attempt.cause is Cause.LOGIN and profile.headless_mode:
        return _with_remedy(program, f"is not logged in: {said}", profile.headless_mode.log_in)
    if attempt.cause is Cause.MODEL:
        remedy = f"Name a model that you can use, as in {profile.name}:MODEL."
        return _with_remedy(program, f"cannot use its model: {said}", remedy)
    if attempt.cause is Cause.CREDIT:
        remedy = "Add credit to its account, or name another agent with --fallback."
        return _with_remedy(program, f"has no credit left: {said}", remedy)
    return failure(program, f"failed: {said}", folder)


def no_reply(program: Program, attempt: Attempt) -> str:
    code, lines = attempt.exit_code or 0, attempt.output.last_lines
    how = "exited"
    if code > 0:
        how = f"exited with {code}"
    elif code < 0:
        how = f"was killed by signal {-code}"
    said = f": {one_line(lines[-1])}" if lines else ""
    return f"'{program.name}' {how} without a reply{said}"


def lost_conversation(program: Program, attempt: Attempt) -> str:
    said = one_line(attempt.output.error)
    return f"'{program.name}' could not go on with its conversation, and began a new one ({said})"


def _with_remedy(program: Program, problem: str, remedy: str) -> MamError:
    return MamError(f"'{program.name}' {problem.rstrip('.')}.\n  {remedy}")
