"""What the serial and the parallel queue share."""

from typing import NamedTuple

from mam_invoke.display.console import Console
from mam_invoke.queue.backlog import Backlog
from mam_invoke.queue.host import Host
from mam_invoke.queue.jobs import Jobs
from mam_invoke.queue.notices import PassedOver
from mam_invoke.queue.tally import Tally


class Queue(NamedTuple):
    host: Host
    backlog: Backlog
    jobs: Jobs
    passed_over: PassedOver
    tally: Tally
    out: Console
    keep_going: bool
