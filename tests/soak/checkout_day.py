"""A sloppy day in a checkout, beside a user who edits, stashes and commits at any moment."""

from tests.soak import habits
from tests.soak.oracle.in_checkout import CheckoutOracle
from tests.soak.sloppy_day import SloppyDay
from tests.soak.stage import DELIVERY

FLAGS = ("", "", "--commit", "--commit", "--commit", "--worktree", "--land", "--land")
_IN_A_MERGE = "app.py", b"line 6\n", b"user saved during a merge\n"


class CheckoutDay(SloppyDay):
    def __init__(self, stage):
        super().__init__(stage)
        stage.tally["loops in a checkout"] += 1
        self.flags = self._pick("flags", FLAGS).split()
        self.oracle = CheckoutOracle(self.world.repo, self.world.env, self.checks)
        self._acts = 0

    def _judge(self, code):
        yield from self.oracle.judge(self.stage.commands[-1].result if code == 0 else None)
        self._maybe_prune()
        yield from self.oracle.judge_way_back(self._follow)

    def _make_project(self):
        if self._maybe("copies ignored files", 0.4):
            self.world.write(".worktreeinclude", ".env\nvendor/\n")
        super()._make_project()

    def _is_headless(self, name):
        return True

    def _first(self):
        self.oracle.begin(self.flags)
        return self._start_anew()

    def _start_anew(self):
        return self._start("loop", "--json", "--task", "Do the work", *self.flags)

    def _next(self, code):
        if self.chance.random() < 0.4:
            self._user_acts(self.stage.commands[-1])
        if code == 4 and self.world.git("branch", "--show-current") != "main":
            self._user_does("git checkout -q main")
        if not self.stage.events() or self.chance.random() < 0.2:
            return self._start_anew()
        if "UNLANDED" in self.stage.commands[-1].output and self.chance.random() < 0.4:
            self.stage.tally["landings by hand"] += 1
            return self.stage.inv("mam.land", "--json")
        return self._resume(code, "--json")

    def _meanwhile(self, command, victim):
        if self.chance.random() < 0.2:  # while it takes the user's files
            self.stage.wait_a_little()
            self._user_acts(command)
        for _ in range(self.chance.randint(0, 2)):
            if self.stage.wait_for_moment(command, 10):
                self._user_acts(command)
        if victim:
            return self.stage.strike(command, victim, self.chance.choice([20, DELIVERY]))
        if self.stage.wait_for_moment(command, DELIVERY):
            for _ in range(self.chance.randint(1, 3)):
                self._user_acts(command)
                self.stage.wait_a_little()
        return False

    def _user_acts(self, command):
        """The loop stands still meanwhile, wherever it is, so the oracle knows who did what."""
        name = self.chance.choice(list(habits.USER))
        if command.process.poll() is not None:
            self.stage.wait_for_merge()
        with command.process.paused():
            if (self.world.repo / ".git/index.lock").exists():
                self._user_saves_during_merge()
            else:
                self.plot.append(f"user {name} at {self.stage.last_event()}")
                self._user_does(habits.USER[name])

    def _user_does(self, command):
        self._acts += 1
        self.stage.tally["acts of the user"] += 1
        with self.oracle.users_turn():
            self.world.sh("sh", "-c", f"N={self._acts}; {command}", check=False)

    def _user_saves_during_merge(self):
        """Git would refuse to work now, and an editor would not."""
        path, old, new = _IN_A_MERGE
        self.plot.append("user saves during a merge")
        self.stage.tally["saves during a merge"] += 1
        file = self.world.repo / path
        file.write_bytes(file.read_bytes().replace(old, new))
        self.oracle.note_edit(path, old, new)
