"""A change that holds a secret of the user's goes back to the creator, and to no reviewer."""

from mam_invoke.engine.run import Run
from mam_invoke.journal.events.checks import CheckFinished, CheckStarted
from mam_invoke.system import files
from mam_invoke.system.text import listed, one_line

NAME = "no secret of an ignored file"


def fail_if_any(run: Run, tree: str) -> bool:
    state = run.state
    if state.review_only or not (run.workspace and state.base):
        return False  # what the user asks to have reviewed is theirs to send
    leaks = run.workspace.ownership(state.id).leaks(state.base, tree)
    if not leaks:
        return False
    lines = [f"{one_line(path)}: from {one_line(source)}" for path, source in leaks.items()]
    advice = (
        "These files hold a key or a password from a file that git ignores. Replace it with a "
        "placeholder, or read it at run time. Do not repeat it in your reply.\n"
    ) + "\n".join(lines[:100])
    log = f"{run.round.label}-secrets.log"
    files.write_private(run.stored.folder / log, advice + "\n")
    run.record(CheckStarted(command=NAME, position=len(run.gates.names)))
    status = f"found one in {listed(list(leaks), 3)}"
    run.record(
        CheckFinished(command=NAME, passed=False, status=status, seconds=0, log=log, excerpt=advice)
    )
    return True
