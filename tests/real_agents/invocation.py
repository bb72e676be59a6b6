"""One `inv` command, which a test can watch while it runs."""

import json
import subprocess
import tempfile
from pathlib import Path

from .pane import wait_until


class Invocation:
    def __init__(self, command, stage):
        self._stage = stage
        folder = Path(tempfile.mkdtemp(dir=stage.project.parent))
        self._stdout, self._stderr = folder / "stdout", folder / "stderr"
        with self._stdout.open("w") as stdout, self._stderr.open("w") as stderr:
            self._process = subprocess.Popen(
                command,
                cwd=stage.project,
                env=stage.environment,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
            )

    @property
    def output(self):
        return self._stdout.read_text() + self._stderr.read_text()

    def wait_to_say(self, words):
        wait_until(lambda: words in self.output or self._ended(), self.describe)
        assert words in self.output, self.describe()

    def finish(self, status=0, timeout=120):
        wait_until(self._ended, self.describe, timeout)
        assert self._process.returncode == status, self.describe()
        return self

    def result(self):
        """What `--json` printed."""
        return json.loads(self._stdout.read_text())

    def describe(self):
        return f"{self.output}\n{self._stage.panes_in_words()}"

    def close(self):
        self._process.kill()
        self._process.wait()

    def _ended(self):
        return self._process.poll() is not None
