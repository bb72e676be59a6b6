"""`mam.say`: add the user's guidance to a run's later requests."""

import sys

from mam_invoke.commands.choosing import chosen_run, refuse_if_discarded
from mam_invoke.display.console import Console
from mam_invoke.display.next_steps import next_steps
from mam_invoke.engine.masking import Masking
from mam_invoke.git.repository import Repository
from mam_invoke.system import files, limits
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import from_os


def checked_guidance(text: str) -> str:
    """The user's words as they are stored; `-` reads them from stdin."""
    data = from_os(text).encode("utf-8", "replace")
    if text == "-":
        data = files.read_stream(sys.stdin.buffer, limits.TASK_BYTES, "The guidance")
    if not (text := files.as_text(data, "The guidance").strip()):
        raise MamError(
            f'The guidance is empty. Give it in quotes: {invocation("say")} "Keep the old API"'
        )
    if len(text.encode()) > limits.TASK_BYTES:
        raise MamError("The guidance is larger than the limit of 1 MiB. Shorten it.")
    return text


def say(repository: Repository, text: str, run: str | None) -> None:
    text = checked_guidance(text)
    out = Console()
    seen = chosen_run(repository, run, out.say)
    refuse_if_discarded(seen.state)
    if seen.status == "approved":
        raise MamError(
            f"Run {seen.stored.id} is approved, and sends no more requests. "
            f"For one more change: {invocation('resume')} --run {seen.stored.id} --say TEXT"
        )
    Masking(repository, seen.state)
    seen.stored.say(text)
    out.say(f"Run {seen.stored.id} will add this to every request from its next one on.")
    if not seen.live:
        step = next_steps(seen.state, has_unread=True)[0]
        out.say(f"It is not live now ({seen.status}). Next: {step}")
