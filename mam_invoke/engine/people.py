"""The user's words: guidance, and the answers to blocked agents."""

from mam_invoke.engine.masking import Masking
from mam_invoke.engine.run import Run
from mam_invoke.journal.events.people import Guided, QuestionShown


def read_inbox(run: Run) -> None:
    """Record what `mam.say` has left for the run."""
    for name, text in run.stored.unread_guidance(run.state).items():
        run.record(Guided(name=name, text=text))


def say(run: Run, text: str) -> None:
    run.restore_folder()
    run.stored.say(text)
    read_inbox(run)


def get_answer(run: Run) -> bool:
    """Whether the blocked agents can go on, with what the user has said or says now."""
    read_inbox(run)
    if run.state.blocked_turns and run.services.person:
        phase = run.state.phase
        run.enter("waiting")
        run.record(QuestionShown())
        answer = run.services.person.answer(run.state, run.stored, run.options.wait_timeout)
        Masking(run.repository, run.state).record(run)  # the answer may be a new key in .env
        if answer:
            say(run, answer)
        read_inbox(run)
        if not run.state.blocked_turns:
            run.enter(phase)
    return not run.state.blocked_turns
