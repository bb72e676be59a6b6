"""A journal written by hand, for runs that would take too long to play: old, many or huge."""

import fcntl
import json
import time

from mam_invoke.journal.following import sight
from mam_invoke.journal.store import StoredRun


class Story:
    """Its clock moves only by `later`."""

    def __init__(self, root, number=0, reviewers=("reviewer",), days_ago=0, task="Do the work"):
        self.stored = StoredRun(root / ".mam/runs" / f"20240101-000000-{number:04x}")
        self.stored.make_folder()
        self.id, self.now = self.stored.id, time.time() - days_ago * 86400
        self._file, self._turns, self._round = self.stored.journal.open("a"), 0, 0
        self._options = {"task": task, "creator": "creator", "reviewer": reviewers, "max_loop": 3}
        self.add(
            "run_started", format=1, run=self.id, goal="loop", options=self._options, plan="",
            start=None, base="tree",
        )  # fmt: skip

    def add(self, event, **facts):
        print(json.dumps({"event": event, "at": self.now, **facts}), file=self._file, flush=True)
        return self

    def later(self, seconds):
        self.now += seconds
        return self

    def go_live(self):
        fcntl.flock(self._file, fcntl.LOCK_EX)
        return self

    def crash(self):
        self._file.close()
        return self

    def end(self, outcome="approved"):
        return self.add("run_ended", outcome=outcome, reason=f"It was {outcome}.").crash()

    def resume(self):
        self._file = self.stored.journal.open("a")
        self.add("resumed", goal="loop", options=self._options)
        return self.add("phase_started", phase="review")

    def round(self, diff=""):
        self._round += 1
        label = f"round-{self._round}"
        (self.stored.folder / f"{label}.diff").write_text(diff)
        self.add("round_started", round=self._round).add("phase_started", phase="review")
        files = {"diff": f"{label}.diff", "changes": [["M", "app.py"]]}
        return self.add("checked", commands=[], tree="tree", snapshot=label, **files)

    def ask(self, session, kind="review"):
        self._turns += 1
        turn = f"{self._turns:08x}"
        self.add(
            "turn_opened", turn=turn, key=f"{self._round}.1/{kind}/{session}", kind=kind,
            round=self._round, session=session, agent="1@1", folder=turn,
            attach=f"attach {session}",
        )  # fmt: skip
        return turn

    def hold(self, turn, reason="dialog"):
        return self.add("turn_waiting", turn=turn, reason=reason, detail="")

    def reply(self, turn, verdict="PASS", text="Fine."):
        return self.add("turn_replied", turn=turn, text=text, problem="", verdict=verdict, gist=[])

    def judge(self, new=(), standing=(), verdicts=(), **closed):
        """`new` holds an id, a reviewer, a text and a fate for each finding."""
        findings = [dict(zip(("id", "reviewer", "text", "fate"), f, strict=True)) for f in new]
        return self.add(
            "judged", verdicts=dict(verdicts), findings=findings, standing=dict(standing),
            closed=closed, seen="tree", unreviewed=[], changed=False,
        )  # fmt: skip

    def sight(self):
        return sight(self.stored)
