"""A real turn outside any run, to show that an agent can read a request and write a reply."""

import contextlib
import time
from collections.abc import Sequence

from mam_invoke import files
from mam_invoke.agents import switchboard
from mam_invoke.agents.exchange import Exchange, Message, Timeouts
from mam_invoke.agents.observer import Observer
from mam_invoke.agents.roster import Agent
from mam_invoke.engine.pointer import text_to_type
from mam_invoke.protocol.replies import ReplyFile
from mam_invoke.protocol.requests import Request, Templates, new_turn_id
from mam_invoke.runs import locks
from mam_invoke.runs.store import Store, StoredRun
from mam_invoke.workspace.project import Project

WAIT_TIMEOUT = 3.0  # whoever runs the doctor wants to hear of a dialog, not to wait on it


def ping(project: Project, agents: Sequence[Agent], timeout: float) -> dict[str, float | str]:
    """For each agent, the seconds that its turn took, or what went wrong."""
    outcomes: dict[str, float | str] = {}
    flights: dict[Exchange, ReplyFile] = {}
    project.make_folder()
    with contextlib.ExitStack() as stack:
        for agent in agents:
            try:
                stack.enter_context(locks.hold_session(agent.pane.socket, agent.name, "mam.doctor"))
            except locks.InUse as use:
                outcomes[agent.name] = str(use)
                continue
            turn = new_turn_id()
            scratch = StoredRun(Store(project.folder).folder / f"ping-{turn}")
            scratch.make_folder()
            stack.callback(scratch.delete)
            request, reply = scratch.folder / "request.md", scratch.folder / "reply.md"
            text = Templates().render(
                Request(turn, "ping", 1, agent.name, str(project.root), str(reply), "", 1)
            )
            files.write_private(request, text)
            message = Message(turn, text_to_type(agent.profile, turn, request, text))
            answer, timeouts = ReplyFile(reply, turn), Timeouts(timeout, WAIT_TIMEOUT)
            flights[Exchange(Observer(agent), message, answer, timeouts, lambda *_: None)] = answer
        started = time.monotonic()
        while flights:
            switchboard.step(list(flights))
            for exchange in [exchange for exchange in flights if exchange.done]:
                problem = flights.pop(exchange).problem
                failure = exchange.failure or (problem and f"Its reply {problem}.")
                outcomes[exchange.agent.name] = str(failure or "") or time.monotonic() - started
    return outcomes
