"""A throwaway project with its own HOME and tmux server, where real CLIs meet a scripted model."""

import os
import shlex
import subprocess

from .home import fresh_environment
from .namespace import require_offline
from .pane import Pane


class Stage:
    def __init__(self, folder, model, url, installed):
        require_offline()
        self.model = model
        self.project = folder / "project"
        self.project.mkdir()
        self.environment = fresh_environment(folder, self.project, url, installed)
        # Plain `tmux` then reaches a private server, for the tests and for `inv` alike.
        self.environment["TMUX_TMPDIR"] = str(folder)
        self.socket = folder / f"tmux-{os.getuid()}" / "default"
        (self.project / "tasks.py").write_text("from mam_invoke import ns\n")
        (self.project / "greeting.txt").write_text("helo\n")
        (self.project / ".gitignore").write_text("__pycache__/\n")
        self.run("git", "init", "--quiet", "--initial-branch=main")
        self.run("git", "add", ".")
        self.run("git", "-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "-m", "A")

    def run(self, *command):
        done = subprocess.run(
            command, cwd=self.project, env=self.environment, capture_output=True, timeout=60
        )
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    def tmux(self, *arguments):
        return self.run("tmux", "-u", "-f", "/dev/null", *arguments)

    def start_by_hand(self, cli, *arguments, folder=None):
        """Type a CLI's command into a new shell, in a window of tmux's default 80 by 24."""
        where = str(folder or self.project)
        self.tmux("new-session", "-d", "-s", cli, "-c", where, "bash", "--norc")
        pane = Pane(self, cli, cli)
        pane.press(shlex.join([cli, *arguments]), "Enter")
        return pane

    def close(self):
        subprocess.run(["tmux", "-S", self.socket, "kill-server"], capture_output=True, check=False)
