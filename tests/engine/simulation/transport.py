"""A transport that moves one exchange one step at each poll, in any order."""

import re

from mam_invoke.system.errors import MamError
from mam_invoke.transports.interface import AgentDied, Pause
from tests.engine.simulation.model import Turn


def _poll(exchanges):
    exchanges[0].agent.stage.chance.choice(exchanges).step()
    return Pause(0)


class Exchange:
    transport = staticmethod(_poll)

    def __init__(self, agent, assignment, listener, sent):
        self.agent, self.assignment, self.listener, self.sent = agent, assignment, listener, sent
        self.done, self.failure, self.usage = False, None, None

    def finish_delivery(self):
        """A turn is sent in one step."""

    def cancel(self):
        """As in tmux, the agent works on."""

    def step(self):
        agent, reply = self.agent, self.assignment.reply
        reply.refresh()
        if reply.complete:
            self.done = True
        elif not agent.alive:
            self.done, self.failure = True, AgentDied("It died.")
        elif not self.sent:
            self._send()
        elif agent.stage.happens(0.03):
            agent.die()
        elif agent.stage.happens(0.03):
            self.done, self.failure = True, MamError("It timed out.")
        else:
            agent.work()

    def _send(self):
        stage, request = self.agent.stage, self.assignment.request_file.read_text()
        head = {key: text.strip('"') for key, text in re.findall(r"(?m)^(\w+): (.*)", request)[:6]}
        turn = Turn(
            head["turn"], head["kind"], int(head["round"]), head["session"], head["reply"],
            request, dict(stage.workspace.files),
        )  # fmt: skip
        stage.model.was_sent(turn)
        self.sent = True
        self.agent.received.add(turn.id)
        self.agent.inbox.append(turn)
        self.listener.delivered()
