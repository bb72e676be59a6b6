"""A user's terminal: a real tmux pane with a shell in it."""

import itertools
import re
import shlex

from tests.harness.waiting import until

_NUMBERS = itertools.count()


class Terminal:
    def __init__(self, world, size=(80, 40), env=()):
        self.world, self.name = world, f"terminal-{next(_NUMBERS)}"
        self.target = f"={self.name}:"
        world.session(self.name, "env", *env, "PS1=$ ", "bash", "--norc", size=size)
        self.wait_for("$")

    def run(self, *argv, then=""):
        """`then` is shell code to add. The command goes by a file, to keep off the screen."""
        script = self.world.folder / f"{self.name}.sh"
        script.write_text(f'clear; {shlex.join(map(str, argv))} {then}\necho "exit code $?"\n')
        self.type(f". {script}")
        return self

    def loop(self, *args, task="Do the work", then=""):
        return self.run("inv", "loop", "--creator", "creator", "--task", task, *args, then=then)

    def type(self, text):
        self.press("-l", text)
        self.press("Enter")

    def press(self, *keys):
        self.world.tmux("send-keys", "-t", self.target, *keys)

    def resize(self, columns, rows):
        self.world.tmux("resize-window", "-t", self.target, "-x", str(columns), "-y", str(rows))

    def capture(self, *flags):
        """With the history, so that a row which was wrongly left behind is seen."""
        return self.world.tmux("capture-pane", "-p", "-S", "-", "-t", self.target, *flags)

    def wait_for(self, *texts, times=1):
        """The first capture that has all of them."""

        def shown():
            screen = self.capture()
            return all(screen.count(text) >= times for text in texts) and screen

        return until(shown, lambda: f"{texts} in:\n{self.capture()}")

    def finish(self, code=0):
        """Wait for the prompt, too, so that the screen has stopped changing."""
        until(lambda: re.search(r"exit code \d+\n\$", self.capture()), self.capture)
        screen = self.capture()
        assert f"exit code {code}\n" in screen, screen
        assert "Traceback" not in screen
        return screen
