"""`mam.plan --queue`: a plan that is a checklist, in a new file."""

import dataclasses
import os
import shlex
from pathlib import Path

from mam_invoke.commands.loop import Hooks
from mam_invoke.engine.job import Job, PlanForm
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Outcome
from mam_invoke.queue.checklist import Checklist
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import Say, listed

_FORM = """\
The plan is a Markdown checklist, which is saved as it is and worked through by a queue. Write \
nothing but its text, and put no code fence around it.

- Start with a few lines that hold for every item: the aim, and the conventions to keep.
- Write each item as `- [ ] ` and a short title, with its details indented below: what is true \
once it is done, the files and names that it touches, and the tests that it adds.
- Each item goes to an agent of its own, which gets the opening lines, the item and its headings. \
It sees neither the task above nor the other items, so say all that it needs.
- A good item can be built, checked and reviewed alone, and lands as one commit with the checks \
passing. It brings its own tests. Make no item of reading, of running the checks or of reviewing.
- Headings are stages. The items under one heading are built at the same time, from the same \
commit, so none may need another, and they should change different parts of the code. An item \
that needs another goes under a later heading. Use as few stages as that allows."""


def as_checklist(job: Job) -> Job:
    """It refuses before any turn what could not be written afterwards."""
    path = job.repository.root / str(job.plan_for)
    if os.path.lexists(path):
        raise MamError(_exists(path))
    if not os.access(path.parent, os.W_OK):
        raise MamError(f"--queue cannot write to the folder {path.parent}. Name another file.")
    return dataclasses.replace(job, plan_form=PlanForm(_FORM, _problem_of))


def hooks(job: Job, warn: Say) -> Hooks:
    def write(state: RunState) -> None:
        if state.end.outcome is not Outcome.PLANNED:
            return
        path = job.repository.root / str(job.plan_for)
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(state.plan.text + "\n")
        except FileExistsError:
            raise MamError(f"{_exists(path)} The plan is in {job.stored.plan_file}") from None

    return Hooks(lambda event, state: None, write)


def _exists(path: Path) -> str:
    return f"{shlex.quote(str(path))} exists, and --queue never overwrites a file. Name a new one."


def _problem_of(plan: str) -> str:
    checklist = Checklist(Path("plan.md"), plan.encode())
    if all(item.done for item in checklist.items):
        return "It has no open item. Write each as '- [ ] the task', outside any code block."
    if skipped := [checklist.outline.lines[number] for number in checklist.skipped_lines()]:
        return f"These lines would be skipped: {listed(skipped, 5)}. Write '- [ ] the task'."
    return ""
