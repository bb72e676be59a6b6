"""The moment at which a loop was killed. What changed later may be the user's."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from mam_invoke.system import programs


@contextlib.contextmanager
def watching(mark: Path) -> Iterator[None]:
    """Should we be killed outright, a shell makes the file `mark`."""
    mark.unlink(missing_ok=True)
    with programs.at_our_death(': > "$1"', mark) as watchdog:
        try:
            yield
        finally:
            watchdog.kill()


def last_alive_at(mark: Path, last_event_at: float) -> float:
    """There is no mark after a power cut."""
    with contextlib.suppress(OSError):
        return max(mark.stat().st_mtime, last_event_at)
    return last_event_at
