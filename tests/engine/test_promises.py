"""Whatever agents reply and whenever the loop dies, it approves only what it may.

tests/engine/simulation/model.py says what that is. Set MAM_EXAMPLES for a longer search.
"""

import os
import random
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from mam_invoke.journal.store import Store
from mam_invoke.system.errors import MamError
from tests.engine.simulation.agents import Agent
from tests.engine.simulation.stage import FAULTS, Stage

SEEDS = st.integers(0, 2**32)
OPTIONS = st.fixed_dictionaries(
    {
        "creator": st.just("creator"),
        "planner": st.sampled_from([None, None, "planner"]),
        "reviewer": st.sampled_from([["a", "b"], ["a"], ["a", "b", "c"], []]),
        "check": st.sampled_from([["test"], ["format", "test"], []]),
        "plan_talk": st.integers(0, 2),
        "max_loop": st.integers(1, 4),
        "max_rebut": st.sampled_from([1, 2, 0]),
    }
)


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    """No fault here is a power cut."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


class Life(RuleBasedStateMachine):
    """Of one run, and of the next once that is approved."""

    stage = None

    @initialize(options=OPTIONS, seed=SEEDS)
    def begin(self, options, seed):
        self.first_options = options
        self.stage = Stage(Path(tempfile.mkdtemp()), dict(options))
        self.stage.chance = random.Random(seed)
        self.way_back = None

    @rule(calm=st.booleans())
    def run_to_an_ending(self, calm):
        """When it is calm all agents are willing, so whatever slipped through gets approved."""
        self.stage.calm = calm
        self._live()
        self.stage.calm = False

    @rule(seed=SEEDS)
    def run_into_faults(self, seed):
        """Most slips show only when something happens in the very gap that a crash leaves."""
        chance = self.stage.chance = random.Random(seed)
        meanwhile = [
            self.agents_work_on_alone,
            self.the_user_restores,
            lambda: self.the_user_edits(chance.random() < 0.3),
            lambda: self.an_agent_dies(chance.random() < 0.5),
        ]
        for _ in range(chance.randint(1, 3)):
            self._live(chance.choice(FAULTS))
            for happening in meanwhile:
                if chance.random() < 0.5:
                    happening()
        self.run_to_an_ending(calm=chance.random() < 0.7)

    @rule()
    def agents_work_on_alone(self):
        for agent in self.stage.agents.values():
            while agent.inbox:
                agent.work()

    @rule(adds=st.booleans())
    def the_user_edits(self, adds):
        workspace = self.stage.workspace
        workspace.add("user") if adds else workspace.damage(self.stage.chance)
        self.stage.model.disturbed()

    @rule()
    def the_user_restores(self):
        if self.way_back:
            workspace = self.stage.workspace
            workspace.files = dict(workspace.trees[workspace.labels[self.way_back]])

    @rule(replaced=st.booleans())
    def an_agent_dies(self, replaced):
        stage, options = self.stage, self.stage.options
        old = stage.chance.choice([options["creator"], *options["reviewer"]])
        stage.agents[old].die()
        if replaced:
            new = f"{old}.{next(stage.workspace.fresh)}"
            stage.agents[new] = Agent(new, stage)
            options["creator"] = new if options["creator"] == old else options["creator"]
            options["reviewer"] = [new if name == old else name for name in options["reviewer"]]

    @rule()
    def the_user_says_something(self):
        self.stage.user_says()

    @rule(seed=SEEDS)
    def the_user_dismisses(self, seed):
        chance, stage = random.Random(seed), self.stage
        for run in Store(stage.project.folder).newest_first():
            if run.read().open_findings and self._is_work_gone(run.read()):
                return  # that is refused
            chosen = [each for each in run.read().open_findings if chance.random() < 0.85]
            for finding in chosen:
                stage.model.dismiss(finding.text, finding.owner)
            if chosen:
                self._live(dismiss=[finding.id for finding in chosen])
            return

    @rule()
    def the_user_grants_a_round(self):
        self.stage.options["max_loop"] += 1

    def teardown(self):
        """No history leaves a run stuck: with willing agents, it ends approved."""
        if not self.stage:
            return
        try:
            self.stage.calm = True
            self.stage.options["max_loop"] += 3
            outcomes = []
            while "approved" not in outcomes:
                assert len(outcomes) < 5, outcomes
                outcomes.append(self._live())
        finally:
            shutil.rmtree(self.stage.root)

    def _live(self, fault=None, **more):
        stage, self.way_back = self.stage, None
        for name, agent in stage.agents.items():
            stage.agents[name] = agent if agent.alive else Agent(name, stage)
        try:
            result = stage.live(fault, **self._flags(), **more)
        except MamError as refusal:
            # It was approved just before a crash, and the files or the team have changed since.
            assert re.search("approved other files|is approved, and takes no", str(refusal))
            return self._next_run()
        if not result:
            stage.model.crashed()
            return None
        if result.outcome == "approved":
            stage.model.check_approval(result, stage.workspace.trees, stage.workspace.files)
            return self._next_run()
        if result.outcome == "blocked" and stage.chance.random() < 0.7:
            stage.user_says()
        if result.outcome == "stalled":
            stage.model.check_stall()
        if result.outcome == "rejected" and stage.chance.random() < 0.8:
            self.the_user_grants_a_round()
        if result.outcome in ("rejected", "stalled") and stage.happens(0.3):
            self.the_user_dismisses(stage.chance.random())
        if result.outcome == "failed":
            stage.model.tries_start_anew()
            self.way_back = next(iter(re.findall(r"--to (\S+)", result.reason)), None)
        return result.outcome

    def _is_work_gone(self, state):
        files, first = self.stage.workspace.files, self.stage.workspace.trees[state.base]
        changes = state.last_snapshot.changes if state.last_snapshot else []
        return bool(changes) and all(files.get(path) == first.get(path) for _, path in changes)

    def _flags(self):
        options, replace = self.stage.options, []
        for run in Store(self.stage.project.folder).newest_first():
            state = run.read()
            team = zip(
                [state.creator, *state.reviewers], [options["creator"], *options["reviewer"]],
                strict=True,
            )  # fmt: skip
            replace = [f"{old}={new}" for old, new in team if old != new]
        return {"max_loop": options["max_loop"], "replace": replace}

    def _next_run(self):
        shutil.rmtree(self.stage.root)
        self.begin(self.first_options, self.stage.chance.random())
        return "approved"


TestLife = Life.TestCase
TestLife.settings = settings(
    max_examples=int(os.environ.get("MAM_EXAMPLES", 100)), stateful_step_count=30
)
