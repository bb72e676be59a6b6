"""A sloppy day with `--land`: the agents work in a worktree, and the user's files never change."""

from tests.soak.sloppy_day import SloppyDay


class WorktreeDay(SloppyDay):
    def _choose_command(self):
        self.is_queue, self.commits, self.flags = False, True, ["--land"]

    def _make_project(self):
        if self._maybe("copies ignored files", 0.6):
            self.world.write(".worktreeinclude", ".env\nvendor/\n")
        super()._make_project()

    def _is_headless(self, name):
        return True

    def _judge_user_work(self):
        return dict(self.oracle.judge_untouched())
