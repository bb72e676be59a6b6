"""The moment at which a loop was killed. What changed later may be the user's."""

import contextlib
import subprocess
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def watching(mark: Path) -> Iterator[None]:
    """Should we be killed outright, the pipe closes and a shell makes the file `mark`."""
    mark.unlink(missing_ok=True)
    with subprocess.Popen(
        ["/bin/sh", "-c", 'read _ || : > "$0"', mark], cwd="/", start_new_session=True,
        stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
    ) as watchdog:  # fmt: skip
        try:
            yield
        finally:
            watchdog.kill()


def last_alive_at(mark: Path, last_event_at: float) -> float:
    """There is no mark after a power cut."""
    with contextlib.suppress(OSError):
        return max(mark.stat().st_mtime, last_event_at)
    return last_event_at
