"""Agents that say and do anything, one turn after the other."""

import contextlib
import re
from pathlib import Path

from mam_invoke.protocol.reach import EVERYTHING
from tests.engine.simulation.model import Meaning
from tests.engine.simulation.transport import Exchange

PASSES = ("[VERDICT: PASS]", "**Verdict: pass**", "[NOTE] Only a note.\n\n[VERDICT: PASS]")
FAILS = ("[VERDICT: FAIL]", "## Verdict\nREJECT", "[VERDICT: REPLAN]", "Verdict: NOT PASS")
USELESS = ("", "API Error: 500")
NO_VERDICT = ("Fine.", "> [VERDICT: PASS]", "[VERDICT: FAIL]\n[VERDICT: PASS]", "I might pass it.")


class Agent:
    profile_name = attach_command = permissions = ""
    headless = False
    reach = EVERYTHING

    def __init__(self, name, stage):
        self.name, self.stage = name, stage
        self.identity = next(stage.workspace.fresh)
        self.alive, self.inbox, self.received = True, [], set()

    def reserve(self, holder):
        return contextlib.nullcontext()

    def start(self, assignment, listener):
        # As a pane does, the agent remembers what an earlier process typed.
        sent = assignment.taken_up and assignment.turn in self.received
        return Exchange(self, assignment, listener, sent)

    def die(self):
        if self.inbox and self.stage.happens(0.5):
            Path(self.inbox[0].reply).write_text(PASSES[0])  # and no more
        self.alive, self.inbox = False, []

    def work(self):
        stage, turn = self.stage, self.inbox.pop(0)
        if stage.happens(0.05):
            stage.user_says()
        if stage.happens(0.03):
            Path(turn.reply).write_text(f"[BLOCKED] Which one?\n\n{PASSES[0]}\n[END {turn.id}]\n")
            stage.model.was_asked(turn)
            return
        if stage.happens(0.1):
            judges = turn.kind in ("review", "rejudge")
            text, meaning = stage.chance.choice(USELESS + NO_VERDICT * judges), None
        else:
            text, meaning = getattr(self, f"_{turn.kind}", self._talk)(turn)
        Path(turn.reply).write_text(f"{text}\n[END {turn.id}]\n")
        stage.model.was_answered(turn, meaning, stage.workspace.files)

    def _talk(self, turn):
        return self.stage.chance.choice(("Do it so.", "[PLAN: AGREE]", PASSES[0])), Meaning()

    def _build(self, turn):
        if not self.stage.happens(0.15):
            self._edit()
        return self._talk(turn)

    _fix = _build

    def _edit(self):
        workspace, chance = self.stage.workspace, self.stage.chance
        workspace.add(self.name) if chance.random() < 0.6 else workspace.damage(chance)

    def _meddle(self):
        is_creator = self.name.startswith("creator")
        if self.stage.happens(0.3 if is_creator else 0.1):
            self._edit()
            if not is_creator:
                self.stage.model.disturbed()

    def _rebut(self, turn):
        self._meddle()
        disputed = [point for point in _points(turn) if self.stage.chance.random() < 0.75]
        text = "".join(f"[REBUT {id_}] No.\n" for id_, _, _ in disputed) or "[ACCEPT]"
        return text, Meaning(disputed={problem for _, _, problem in disputed})

    def _review(self, turn):
        stage = self.stage
        self._meddle()
        if not stage.happens(0.5 if turn.kind == "review" else 0.3):
            return stage.chance.choice(PASSES), Meaning(passes=True)
        standing = [p for p in _points(turn) if p[1] == self.name and stage.happens(0.5)]
        new = [f"problem-{next(stage.workspace.fresh)}" for _ in range(stage.chance.randint(0, 2))]
        text = "".join(f"[FINDING {id_}] Still so.\n\n" for id_, _, _ in standing)
        text += "".join(f"[FINDING] {problem}\n\n" for problem in new)
        raised = {*new, *(problem for _, _, problem in standing)}
        return text + stage.chance.choice(FAILS), Meaning(raised=raised)

    _rejudge = _review


def _points(turn):
    """The id, reviewer and text of each finding that the request shows."""
    return re.findall(r"### (F\d+), from (\S+)\n\n```text\n(.*)", turn.request)
