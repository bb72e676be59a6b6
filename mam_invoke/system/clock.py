"""The clock for timeouts. It stops while this process is suspended."""

import time

LONGEST_GAP = 1.0


class AwakeClock:
    """Whoever waits must read it several times a second: a longer gap counts as a suspension."""

    def __init__(self) -> None:
        self._read_at = time.monotonic()
        self._skipped = 0.0

    def now(self) -> float:
        real = time.monotonic()
        gap, self._read_at = real - self._read_at, real
        self._skipped += max(gap - LONGEST_GAP, 0.0)
        return real - self._skipped


now = AwakeClock().now
