"""One loop, the blows that it takes, and what must hold afterwards."""

import contextlib
import os
import random
import re
import shlex
import signal
import time
from collections import Counter
from pathlib import Path

from tests.harness.survivors import survivors
from tests.harness.waiting import until
from tests.soak.forked import ForkedInv
from tests.soak.story import CHECK, ROUNDS, invent

VICTIMS = ("loop", "loop", "agent", "server")
SIGNALS = (signal.SIGKILL, signal.SIGKILL, signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
USERS_OWN = {"notes.txt": "mine, and not committed\n"}


class Trial:
    def __init__(self, world, seed):
        self.world, self.chance = world, random.Random(seed)
        self.story = invent(self.chance)
        self.tally = Counter(loops=1)
        self.agents, self.every_agent, self.commands = {}, [], []

    def play(self):
        """The promises that were broken, each with its evidence."""
        for name, text in USERS_OWN.items():
            self.world.write(name, text)
        self._revive()
        blows = [self.chance.choice(VICTIMS) for _ in range(self.chance.randint(1, 3))]
        while True:
            command = self._start()
            struck = bool(blows) and self._strike(command, blows.pop())
            code = command.finish(None).process.returncode
            # From the journal, as `mam.status` has it: the loop may have died before it printed.
            reason = (self.world.events() or [{}])[-1].get("reason", "")
            if restore := re.search(r"inv (mam\.restore --run \S+ --to [\w-]+)", reason):
                self._restore(restore[1])
            elif code in (0, 2):
                break
            else:
                assert struck, command.output
            self._revive()
        self.tally[command.result["outcome"]] += 1
        self.tally["turns"] += sum(len(agent.logged("turn")) for agent in self.every_agent)
        return {promise: proof for promise, proof in self._audit(command.result) if proof}

    def _start(self):
        if self.world.events():
            self.tally["resumes"] += 1
            return self._inv("mam.resume", "--json")
        planner = ["--planner", "planner"] if "planner" in self.agents else []
        return self._inv(
            "loop", "--json", "--task", "Do the work", "--creator", "creator", *planner,
            "--reviewer", ",".join(self.story.reviewers), "--check", CHECK, "--max-loop", ROUNDS,
        )  # fmt: skip

    def _inv(self, *args):
        self.commands.append(ForkedInv(self.world, args, f"inv-{len(self.commands)}"))
        return self.commands[-1]

    def _strike(self, command, victim):
        """At a random moment after a random event, unless the loop ends first."""
        event = len(self.world.events()) + self.chance.randint(1, 12 * len(self.story.plots))
        name, number = self.chance.choice(list(self.agents)), self.chance.choice(SIGNALS)
        delay = self.chance.uniform(0, 0.03)
        until(lambda: len(self.world.events()) >= event or command.process.poll() is not None)
        time.sleep(delay)
        if command.process.poll() is not None:
            return False
        self.tally[f"kills of the {victim}"] += 1
        if victim == "loop":
            command.process.send_signal(number)
            return True
        if victim == "agent":
            self.agents[name].kill()
            dying = [self.agents[name]]
        else:
            os.kill(int(self.world.tmux("display", "-p", "#{pid}")), signal.SIGKILL)
            dying = list(self.agents.values())
        until(lambda: not any(map(self._is_alive, dying)), "the agents to end")
        return True

    def _restore(self, command):
        self.tally["restores"] += 1
        self._inv(*shlex.split(command)).finish()

    def _is_alive(self, agent):
        return agent.logged("ready")[0]["pid"] in survivors(self.world)

    def _revive(self):
        for name, script in self.story.scripts.items():
            if name not in self.agents or not self._is_alive(self.agents[name]):
                self.world.tmux("kill-session", "-t", f"={name}", check=False)
                known = self.story.known[name]
                self.agents[name] = self.world.agent(name, known=known, by_round=True, **script)
                self.every_agent.append(self.agents[name])

    def _audit(self, result):
        story, world = self.story, self.world
        ending = (result["outcome"], result["rounds"])
        unexpected = ending != (story.outcome, len(story.plots)) and (ending, story.plots)
        if result["outcome"] == "approved":
            yield "false approval", unexpected or self._unseen_by_reviewers(result)
        else:
            yield "wrong ending", unexpected
        wanted = {**USERS_OWN, **story.files}
        present = {name: world.read(name) for name in wanted if (world.repo / name).exists()}
        yield "lost work", present != wanted and present
        yield "repeated turn", self._repeated_turns()
        ours = {agent.logged("ready")[0]["pid"] for agent in self.agents.values()}
        with contextlib.suppress(AssertionError):
            until(lambda: not self._strays(ours))
        yield "left running", self._strays(ours)

    def _strays(self, ours):
        running = survivors(self.world).items()
        return [line for pid, line in running if pid not in ours and not line.startswith("tmux")]

    def _unseen_by_reviewers(self, result):
        self.world.git("add", "-A")
        if result["tree"] != self.world.git("write-tree"):
            return "the approved tree is not the one on disk"
        looks = [look for agent in self.every_agent for look in agent.logged("look")]
        saw = {look["session"] for look in looks if look["text"] == self.story.files["work.txt"]}
        return set(self.story.reviewers) - saw

    def _repeated_turns(self):
        turns = [turn for agent in self.every_agent for turn in agent.logged("turn")]
        repeated = [id_ for id_, count in Counter(t["turn"] for t in turns).items() if count > 1]
        finished = Counter(
            (turn["session"], turn["kind"], int(turn["round"]))
            for turn in turns
            if Path(turn["reply"]).exists() and "[END" in Path(turn["reply"]).read_text()
        )
        for (session, kind, number), count in finished.items():
            # Each attempt at a round needs its own reviews, and only a wiped round has several.
            wiped = kind == "review" and self.story.plots[number - 1] == "wiped"
            if count > 1 + wiped * len(self.world.events("review_voided")):
                repeated.append((session, kind, number))
        return repeated
