import os
import subprocess
import sys
import tempfile

from mam_invoke.system import scratch

KILLED = """
import os
from mam_invoke.system import scratch
with scratch.folder() as folder:
    (folder / "index").touch()
    os.kill(os.getpid(), 9)
"""


def test_only_the_folders_of_dead_processes_are_removed(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    subprocess.run([sys.executable, "-c", KILLED], env={**os.environ, "TMPDIR": str(tmp_path)})
    with scratch.folder() as ours:
        assert len(list(tmp_path.iterdir())) == 2
        scratch.remove_leftovers()
        assert list(tmp_path.iterdir()) == [ours]
    assert not list(tmp_path.iterdir())
