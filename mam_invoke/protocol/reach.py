"""What a reviewer's seat can really do. A request promises no more."""

from typing import NamedTuple


class Reach(NamedTuple):
    edits: bool = False  # the files of a copy of its own
    runs_checks: bool = False  # there: each check, also with a path after it, and on the old code
    runs_anything: bool = False  # wherever it works


ONLY_READS = Reach()
EVERYTHING = Reach(edits=True, runs_checks=True, runs_anything=True)
