"""Starting `inv` and the agents of one loop, and striking them at random."""

import contextlib
import os
import re
import signal
import time
from collections import Counter

from tests.harness.survivors import survivors
from tests.harness.waiting import until
from tests.soak.forked import ForkedInv

VICTIMS = ("loop", "loop", "agent", "server")
DELIVERY = None
SIGNALS = (signal.SIGKILL, signal.SIGKILL, signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Stage:
    def __init__(self, world, chance):
        self.world, self.chance = world, chance
        self.tally = Counter(loops=1)
        self.sessions, self.every_agent, self.commands = {}, [], []
        self._specs, self._headless = {}, []

    def add_agent(self, name, headless=False, **spec):
        self.tally["headless agents" if headless else "agents in tmux"] += 1
        if headless:
            self._headless.append(self.world.headless_agent(name, **spec))
            self.every_agent.append(self._headless[-1])
        else:
            self._specs[name] = spec

    def revive(self):
        """Start the sessions that are not running, and put back a registry that is gone."""
        for name, spec in self._specs.items():
            if name not in self.sessions or not self._is_alive(self.sessions[name]):
                self.world.tmux("kill-session", "-t", f"={name}", check=False)
                self.sessions[name] = self.world.agent(name, **spec)
                self.every_agent.append(self.sessions[name])
        if self.sessions and not (self.world.repo / ".mam/agent-sessions.yaml").exists():
            self.world.register(**self.world.sessions[0])

    def inv(self, *args):
        self.commands.append(ForkedInv(self.world, args, f"inv-{len(self.commands)}"))
        return self.commands[-1]

    def events(self):
        """Of the latest run. An agent may be deleting them."""
        with contextlib.suppress(OSError):
            return self.world.events()
        return []

    def wait_for_moment(self, command, within):
        """Until soon after one of the next `within` events. False if the loop ends first.

        `DELIVERY` is the time after the next verdict, which has few events and much at stake.
        """
        mark, left, longest = b"\n", self.chance.randint(1, within or 1), 0.05
        if within is DELIVERY:
            mark, longest = b'"judged"', 0.3
        delay, seen = self.chance.uniform(0, longest), self._count_in_journals(mark)

        def is_time():
            nonlocal left, seen
            now = self._count_in_journals(mark)
            left, seen = left - max(now - seen, 0), now
            return left <= 0 or command.process.poll() is not None

        until(is_time, lambda: command.output)
        if command.process.poll() is None:
            time.sleep(delay)
        return command.process.poll() is None

    def wait_a_little(self):
        time.sleep(self.chance.uniform(0, 0.1))

    def wait_for_merge(self):
        """One that a kill has cut short is finished without any command of the user's."""
        until(lambda: not (self.world.repo / ".git/index.lock").exists(), "git's index")

    def last_event(self):
        events = self.events()
        return f"{len(self.commands) - 1}/{events[-1]['event'] if events else 'the start'}"

    def _count_in_journals(self, mark):
        with contextlib.suppress(OSError):
            journals = self.world.repo.glob(".mam/runs/*/journal.jsonl")
            return sum(journal.read_bytes().count(mark) for journal in journals)
        return 0

    def strike(self, command, victim, within):
        number = self.chance.choice(SIGNALS)
        agent = self.chance.choice([*self.sessions.values(), *self._headless])
        if not self.wait_for_moment(command, within):
            return False
        if victim == "agent" and self._is_alive(agent):
            with contextlib.suppress(ProcessLookupError):  # a headless one ends by itself
                agent.kill()
            dying = [agent] if agent.name in self.sessions else []
        elif victim == "server" and self.sessions:
            os.kill(int(self.world.tmux("display", "-p", "#{pid}")), signal.SIGKILL)
            dying = list(self.sessions.values())
        else:
            command.process.send_signal(number)
            victim, dying = "loop", []
        self.tally[f"kills of the {victim}"] += 1
        until(lambda: not any(map(self._is_alive, dying)), "the agents to end")
        return True

    def clear_unsent_lines(self):
        """A loop that dies between its paste and its Enter leaves a line. A new run takes that
        for a draft, and asks the user to clear it."""
        for agent in self.sessions.values():
            taken = {turn["turn"] for turn in agent.logged("turn")}
            if set(re.findall(r"mam-turn (\w+) -", agent.screen)) - taken:
                self.tally["unsent lines cleared"] += 1
                agent.press("C-u")

    def wait_for_agents(self):
        def is_at_work(agent):
            return len(agent.logged("turn")) > len(agent.logged("done")) and self._is_alive(agent)

        until(lambda: not any(map(is_at_work, self.every_agent)), "the agents to finish")

    @property
    def turns(self):
        return [turn for agent in self.every_agent for turn in agent.logged("turn")]

    @property
    def turns_not_cut_short(self):
        """A headless agent that was ended in the middle of a turn is rightly started again."""
        turns = []
        for agent in self.every_agent:
            if agent in self._headless:
                by_id = {turn["turn"]: turn for turn in agent.logged("turn")}
                turns += [by_id[done["turn"]] for done in agent.logged("done")]
            else:
                turns += agent.logged("turn")
        return turns

    def strays(self):
        """What is still running, besides tmux and the agents in it."""
        ours = {agent.logged("ready")[0]["pid"] for agent in self.sessions.values()}

        def running():
            found = survivors(self.world).items()
            return [line for pid, line in found if pid not in ours and not line.startswith("tmux")]

        with contextlib.suppress(AssertionError):
            until(lambda: not running())
        return running()

    def _is_alive(self, agent):
        started = agent.logged("ready")
        return bool(started) and started[-1]["pid"] in survivors(self.world)
