"""The one message for a run's final change."""

from mam_invoke.engine import approval
from mam_invoke.engine.run import Run
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import TurnKind
from mam_invoke.landing import commit_text
from mam_invoke.landing.commit_text import COLUMNS
from mam_invoke.protocol.finding import Fate
from mam_invoke.protocol.tags import read_commit_message, without_commit_message
from mam_invoke.system.text import one_line

_CREATORS_TURNS = (TurnKind.BUILD, TurnKind.FIX, TurnKind.REBUT, TurnKind.REWORD)


def message(run: Run, with_trailers: bool = True) -> str:
    folders = [run.checkout.tree, run.users_top]
    trailers = _trailers(run.state) if with_trailers else []
    return commit_text.compose(_text(run.state), trailers, folders)


def _text(state: RunState) -> str:
    first_round = state.delivery.first_round
    for turn in reversed(state.turns.values()):
        if turn.answered and turn.kind in _CREATORS_TURNS and turn.round >= first_round:
            tagged = read_commit_message(str(turn.reply))
            if tagged:
                return tagged
    headline = state.headline
    if first_round > 1 and state.user.guidance:  # a follow-up, whose task is what the user said
        headline = list(state.user.guidance.values())[-1].strip().split("\n")[0]
    paragraphs = [_subject(headline) or "Apply the task"]
    if len(one_line(headline)) > COLUMNS:
        paragraphs.append(headline)
    # Of several replies, none is about the whole of the final change.
    first, *later = state.rounds[first_round - 1 :]
    if all(each.cause for each in later):
        paragraphs.append(without_commit_message(first.report or ""))
    return "\n\n".join(paragraphs)


def _subject(headline: str) -> str:
    """Cut after a word, unless that would lose most of it, as in a language with no spaces."""
    line = one_line(headline)
    if len(line) <= COLUMNS:
        return line
    words = line[: COLUMNS - 2].rpartition(" ")[0].rstrip(",;:")
    if len(words) < COLUMNS // 2:
        return one_line(line, COLUMNS)
    return f"{words}..."


def _trailers(state: RunState) -> list[str]:
    overruled = approval.overruled(state)
    trailers = [
        f"Reviewed-by: {one_line(judge)}"
        for judge in state.judges
        if judge not in overruled and not state.reviews_own_work(judge)
    ]
    for finding in state.findings_that_are(Fate.DISMISSED):
        line = f"Dismissed-by-user: {finding.id} from {finding.reviewer}: {finding.text}"
        trailers.append(line)
    return trailers
