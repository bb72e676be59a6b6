"""A sloppy day in the user's folder, with agents in tmux or with --in-place."""

from tests.harness.waiting import until
from tests.soak import habits
from tests.soak.oracle.in_folder import FolderOracle
from tests.soak.sloppy_day import SloppyDay
from tests.soak.stage import DELIVERY

_WHEN = (30, 30, DELIVERY)
DRAFT = "port it to C#"
ITEMS = ["Do the first part", "Do the second part"]
THOUGHT = "thought.txt", "user thought during a review\n"


class FolderDay(SloppyDay):
    hooks = habits.HOOKS | {"is slow, and the user commits": habits.HOOK_BESIDE_A_COMMIT}

    def __init__(self, stage):
        super().__init__(stage)
        stage.tally["loops in the folder"] += 1
        self.is_queue = self._maybe("is a queue", 0.12)
        self.commits = self._maybe("commits", 0.85)
        self.oracle = FolderOracle(self.world.repo, self.world.env, self.checks)

    def _judge(self, code):
        if (self.world.home / "steps/thought").exists():
            self.oracle.note_user_file(THOUGHT[0], THOUGHT[1].encode(), 0o644)
        yield from self.oracle.judge_commits()
        if code == 0:
            yield from self.oracle.judge_approval(self.commits, ITEMS * self.is_queue)
        self._maybe_prune()
        yield from self.oracle.judge_user_work(self._follow)
        typed = [line for agent in self.stage.every_agent for line in agent.lines]
        yield "typed into a draft", [line for line in typed if DRAFT in line]

    def _make_project(self):
        if self.is_queue:
            self.world.write("TODO.md", "".join(f"- [ ] {item}\n" for item in ITEMS))
        super()._make_project()
        self.oracle.note_start()

    def _write_own(self, path, text):
        super()._write_own(path, text)
        self.oracle.note_user_file(path, text.encode(), (self.world.repo / path).stat().st_mode)

    def _is_headless(self, name):
        return self._maybe(f"{name} is headless", 0.5)

    def _reviewer_step(self):
        step = super()._reviewer_step()
        if self._maybe("user writes during a review", 0.2) and "git clean" not in step:
            return f"mkdir ~/steps/thought && printf '{THOUGHT[1]}' > {THOUGHT[0]}\n{step}"
        return step

    def _meanwhile(self, command, victim):
        return bool(victim) and self.stage.strike(command, victim, self.chance.choice(_WHEN))

    def _first(self):
        creator = self.stage.sessions.get("creator")
        if not (self._maybe("user has a draft", 0.1) and creator):
            return self._start_anew()
        creator.type_draft(DRAFT)
        command = self._start_anew()

        def is_noticed():
            has_waited = any(event["event"] == "turn_waiting" for event in self.stage.events())
            return has_waited or creator.lines or command.process.poll() is not None

        until(is_noticed, lambda: command.output)
        creator.press("C-u")
        return command

    def _next(self, code):
        if code in (2, 4) and not self._was_struck and self.chance.random() < 0.5:
            path = f"later-{len(self.stage.commands)}.txt"
            self._write_own(path, f"user {path}\n")
        has_run = bool(self.stage.events())
        if code in (1, 4) or self.is_queue or not has_run or self.chance.random() < 0.5:
            self.stage.wait_for_agents()
            self.stage.revive()
            if not self.is_queue:  # that resumes its item, and sends the line itself
                self.stage.clear_unsent_lines()
            return self._start_anew()
        return self._resume(code)

    def _start_anew(self):
        self.oracle.note_new_run()
        words = ["mam.queue", "TODO.md"] if self.is_queue else ["loop", "--task", "Do the work"]
        return self._start(*words, "--in-place", *["--commit"] * self.commits)
