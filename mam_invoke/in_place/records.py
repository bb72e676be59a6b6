"""What a checkout remembers of its runs, in git's own folder, where `git clean` does not reach.

mam/own-work/RUN/record.json   what was the user's when the run began
mam/own-work/RUN/LABEL/        exact copies of files, for the snapshot of that label
mam/own-work/RUN/killed        made at the moment when its loop was killed
mam/unapproved/RUN.json        what a run changed, until another has it approved
mam/unapproved/RUN-TREE.json   the same for a stop that the run went on from with other files
mam/check-outputs.json         ignored or untracked files that checks have made
mam/withheld.json              ignored files that a run has made git see
mam/committed-work.json        the user's work that commits made during runs have taken in
mam/late-news.json             what is still to be told of runs that did not see their end
mam/approved.json              the files that the last approved run left uncommitted
mam/entered.json               the newest run of an older release that the ledger knows of
"""

import json
import os
import shutil
from pathlib import Path
from typing import Any

from mam_invoke.git.snapshots import Snapshots
from mam_invoke.in_place.copies import Copies


class Records:
    def __init__(self, snapshots: Snapshots) -> None:
        self._top = snapshots.git.top
        self._own_work = snapshots.git_folder / "mam/own-work"
        self.unapproved = snapshots.git_folder / "mam/unapproved"
        self.check_outputs = snapshots.git_folder / "mam/check-outputs.json"
        self.withheld = snapshots.git_folder / "mam/withheld.json"
        self.committed_work = snapshots.git_folder / "mam/committed-work.json"
        self.late_news = snapshots.git_folder / "mam/late-news.json"
        self.approved = snapshots.git_folder / "mam/approved.json"
        self.entered = snapshots.git_folder / "mam/entered.json"

    def own_work(self, run: str) -> Path:
        return self._own_work / run / "record.json"

    def killed(self, run: str) -> Path:
        return self._own_work / run / "killed"

    def copies(self, run: str, label: str) -> Copies:
        return Copies(self._top, self._own_work / run / label)

    def make_folder(self, run: str) -> None:
        """Only the user may read it: it holds copies of files such as .env."""
        (self._own_work / run).mkdir(mode=0o700, parents=True, exist_ok=True)

    def forget(self, run: str) -> None:
        for file in self.unapproved.glob(f"{run}*.json"):
            file.unlink(missing_ok=True)
        shutil.rmtree(self._own_work / run, ignore_errors=True)


def read(file: Path) -> Any:
    """None if it is not there, or if a power cut has left it empty."""
    try:
        return json.loads(file.read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def write(file: Path, value: object) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_suffix(".new")
    draft.write_text(json.dumps(value, default=sorted))
    os.replace(draft, file)
