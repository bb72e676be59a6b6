"""Runs the engine as one process would, and plays everything around it."""

import errno
import re
import signal

from mam_invoke.checks.gate import GateResult, Gates
from mam_invoke.commands.job import make_job
from mam_invoke.engine import building, ending, opening, planning, reviewing
from mam_invoke.engine.driver import Phases
from mam_invoke.engine.job import Services, Team
from mam_invoke.git.repository import Repository
from mam_invoke.journal.event_file import Writer
from mam_invoke.journal.store import Store
from mam_invoke.journal.words import Role
from mam_invoke.protocol.requests import Templates
from mam_invoke.system.errors import Interrupted
from tests.engine.simulation.agents import Agent
from tests.engine.simulation.model import Model
from tests.engine.simulation.workspace import Workspace

FAULTS = ("killed before", "killed during", "killed after", "interrupted", "disk full")
_DECISIVE = re.compile(rb'"(judged|rebutted|review_voided|round_ended|rebut|rejudge)"')
_PHASES = Phases(planning.plan, building.build, reviewing.review)
_TEMPLATES = Templates()


class Killed(BaseException):
    pass


class Stage:
    def __init__(self, root, options):
        self.root, self.options = root, options
        self.project = Repository(root, root, root / "registry")
        self.workspace, self.model = Workspace(root), Model(options)
        names = filter(None, [options["creator"], options["planner"], *options["reviewer"]])
        self.agents = {name: Agent(name, self) for name in names}
        self.chance, self.calm = None, False
        self._fault, self._has_struck = None, False

    def happens(self, probability):
        return not self.calm and self.chance.random() < probability

    def new_word(self):
        self.model.words.append(f"word-{next(self.workspace.fresh)}.")
        return self.model.words[-1]

    def user_says(self):
        for run in Store(self.project.folder).newest_first():
            run.say(self.new_word())

    def live(self, fault=None, **flags):
        """Start or resume. A fault may strike at any journal line; most leave no result."""
        self._fault, self._has_struck = fault, False
        has_begun = any(Store(self.project.folder).newest_first())
        goal, flags = (
            ("resume", flags)
            if has_begun
            else ("loop", {"task": "Do", "in_place": True, **self.options})
        )
        flags = {name: value for name, value in flags.items() if value not in (None, [])}
        services = Services(
            find_team=self._find_team,
            end_leftovers=lambda turn: None,
            warn=print,
            open_workspace=lambda *_: self.workspace,
            gates_for=lambda options, _: Gates([_Check(self, c) for c in options.check], []),
            load_templates=lambda _: _TEMPLATES,
            open_journal=lambda path: _FaultyJournal(path, self),
        )
        try:
            with opening.open_run(make_job(self.project, [], goal, flags), services) as live:
                return ending.run_to_end(live, _PHASES).result
        except (Killed, Interrupted):
            return None
        except OSError as error:
            assert error.errno == errno.ENOSPC
            return None

    def _find_team(self, job, warnings):
        options = job.options
        names = list(filter(None, [options.creator, options.planner, *options.reviewer]))
        return Team(options, {(role, name): self.agents[name] for role in Role for name in names})

    def fault_at(self, line):
        self._has_struck |= self.chance.random() < (0.35 if _DECISIVE.search(line) else 0.04)
        fault = self._fault if self._has_struck else None
        if fault == "interrupted":
            self._fault = None
        return fault


class _FaultyJournal(Writer):
    def __init__(self, path, stage):
        super().__init__(path)
        self.stage = stage

    def write(self, data):
        fault = self.stage.fault_at(data)
        share = {"killed before": 0, "killed during": 0.5, "disk full": 0.5}.get(fault, 1)
        super().write(data[: int(len(data) * share)])
        if fault == "disk full":
            raise OSError(errno.ENOSPC, "No space left on device")
        if fault == "interrupted":
            raise Interrupted(signal.SIGINT)
        if fault:
            raise Killed


class _Check:
    def __init__(self, stage, name):
        self.stage, self.name = stage, name

    def run(self, candidate, log):
        stage = self.stage
        found = dict(stage.workspace.files)
        if stage.happens(0.15):
            stage.workspace.damage(stage.chance)  # a formatter
        passed = not stage.happens(0.15)
        stage.model.check_runs.append((self.name, passed, found, dict(stage.workspace.files)))
        return GateResult(passed, f"exited with {int(not passed)}")
