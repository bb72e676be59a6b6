"""Finding out that a check fails in a checkout only for lack of the user's ignored files."""

from mam_invoke.checks.gate import Candidate
from mam_invoke.engine.run import Run
from mam_invoke.engine.stops import CannotWork
from mam_invoke.journal.round import Check
from mam_invoke.system.text import listed, one_line

REMEDIES = (
    "It ran in a checkout without your ignored files. If it needs some, name them in "
    ".worktreeinclude, make them with --setup, or work in your folder with --in-place"
)


def stop_if_they_are_the_cause(run: Run, failed: Check, tree: str) -> None:
    ignored = run.checkouts.users_ignored_files(run.options.ignore)
    if not ignored:
        return
    log = run.stored.folder / "with-ignored-files.log"
    with run.scratch(tree, with_ignored=True) as checkout:
        candidate = Candidate(checkout, None, None, tree)
        for gate in run.gates.commands:  # an earlier check may build what this one needs
            if not gate.run(candidate, log).passed:
                return
            if gate.name == failed.command:
                break
    raise CannotWork(
        f"The check `{one_line(failed.command, 80)}` needs a file that git ignores: it "
        f"{failed.status} in a new checkout, and passes in one that also has {listed(ignored, 5)}."
        "\n  To give the checkout a copy: name the file in .worktreeinclude"
        "\n  To make it there: --setup COMMAND"
        "\n  To work in your own folder: --in-place"
    )
