"""A real turn outside any run, to show that an agent can read a request and write a reply."""

import contextlib
import time
from collections.abc import Sequence

from mam_invoke.git.repository import Repository
from mam_invoke.journal import locks
from mam_invoke.journal.store import Store, StoredRun
from mam_invoke.protocol.replies import ReplyFile
from mam_invoke.protocol.requests import Request, Templates, new_turn_id
from mam_invoke.system import files
from mam_invoke.transports.interface import (
    Agent,
    Assignment,
    Exchange,
    Timeouts,
    TurnListener,
    poll,
)

WAIT_TIMEOUT = 3.0  # whoever runs the doctor wants to hear of a dialog, not to wait on it


def ping(repository: Repository, agents: Sequence[Agent], timeout: float) -> dict[str, float | str]:
    """For each agent, the seconds that its turn took, or what went wrong."""
    outcomes: dict[str, float | str] = {}
    under_way: dict[str, tuple[Exchange, ReplyFile]] = {}
    repository.make_folder()
    with contextlib.ExitStack() as stack:
        for agent in agents:
            try:
                stack.enter_context(agent.reserve("mam.doctor"))
            except locks.InUse as use:
                outcomes[agent.name] = str(use)
                continue
            turn = new_turn_id()
            scratch = StoredRun(Store(repository.folder).folder / f"ping-{turn}")
            scratch.make_folder()
            stack.callback(scratch.delete)
            request, reply = scratch.folder / "request.md", scratch.folder / "reply.md"
            text = Templates().render(
                Request(turn, "ping", 1, agent.name, str(repository.root), str(reply), "", 1)
            )
            files.write_private(request, text)
            answer = ReplyFile(reply, turn)
            timeouts = Timeouts(timeout, WAIT_TIMEOUT)
            assignment = Assignment(turn, request, text, answer, repository.checkout, timeouts)
            exchange = agent.start(assignment, TurnListener())
            stack.callback(exchange.cancel)
            under_way[agent.name] = (exchange, answer)
        started = time.monotonic()
        while under_way:
            poll(exchange for exchange, _ in under_way.values())
            for name, (exchange, answer) in list(under_way.items()):
                if not exchange.done:
                    continue
                del under_way[name]
                if exchange.failure:
                    outcomes[name] = str(exchange.failure)
                elif answer.problem:
                    outcomes[name] = f"Its reply {answer.problem}."
                else:
                    outcomes[name] = time.monotonic() - started
    return outcomes
