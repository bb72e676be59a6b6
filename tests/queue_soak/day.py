"""One seeded queue: its items, what the user does meanwhile, and the blows."""

import contextlib
import json
import os
import shlex
import shutil
import signal
import time
from collections import Counter
from pathlib import Path

from tests.harness.waiting import until
from tests.queue_soak import oracle
from tests.queue_soak.user import User
from tests.soak.forked import ForkedInv

HERE = Path(__file__).parent
ROLES = ("plain", "conflicting", "buggy", "disputed", "ticking", "asking", "committing")
PAIRS = (("conflicting", "conflicting"), ("left", "right"))
CALM_TRIES = 5  # under each heading, an item may fail on a red commit or ask a question


class Day:
    def __init__(self, world, random):
        self.world, self.random = world, random
        self.user = User(world, random)
        self.tally = Counter(queues=1)
        self.commands = []
        self._log = world.folder / "agents.log"
        roles = [*random.choice(PAIRS), *random.choices(ROLES, k=random.randint(2, 4))]
        random.shuffle(roles)
        self.items = [f"item-{number}-{role}" for number, role in enumerate(roles)]

    def play(self):
        self._set_up()
        for _ in range(self.random.randint(1, 2)):
            self._stormy_try()
        for _ in range(CALM_TRIES):
            self.user.clear_the_way()
            last = self._wait_for(self._start())
            if last.process.returncode == 0:
                break
        else:
            return {"stuck": last.output}
        until(lambda: not self._processes(), self._processes)
        items = self.items + self.user.items
        self.tally.update(items=len(items), turns=len(self._logged()) // 2)
        return oracle.judge(self.world, items, self.user, self._logged())

    def end(self):
        for command in self.commands:
            command.process.send_signal(signal.SIGKILL)
        self._kill(self._processes())

    def _set_up(self):
        world, random = self.world, self.random
        lines = [f"- [ ] {item}\n" for item in self.items]
        if random.random() < 0.4:
            lines.insert(-1, "\n# Later\n\n")
        agent = shlex.join(["sh", str(HERE / "agent.sh"), str(self._log)])
        world.add_profile("agent", headless=agent)
        world.configure(creator="agent", reviewer="agent", check="sh check.sh")
        shutil.copy(HERE / "check.sh", world.repo)
        world.write("shared.txt", "first\n")
        world.write("notes.txt", "")
        world.write("changelog.txt", "")  # every item adds a line
        if random.random() < 0.3:
            world.write(".gitattributes", "changelog.txt merge=union\n")
        world.write("todo.md", "".join(lines))
        world.git("add", "-A")
        if random.random() < 0.3:
            world.git("rm", "-q", "--cached", "todo.md")
        world.git("commit", "-q", "--amend", "-m", "user: start")
        world.git("reflog", "expire", "--expire=all", "--all")
        self._log.touch()
        self._flags = ["--jobs", random.choice([2, 3, 3]), "--keep-going"]
        self._flags += random.choice([[], ["--cleanup"]])

    def _stormy_try(self):
        """Deeds and blows follow the runs' progress, so a slow machine has the same day."""
        queue = self._start()
        deeds = [self.user.act] * self.random.randint(0, 3)
        blow = self.random.choice([self._kill_queue, self._kill_item, self._kill_all, self._ctrl_c])
        for deed in [*deeds, lambda: blow(queue)]:
            goal = self._progress() + self.random.randint(
                1, 35 * len(self.items) // (len(deeds) + 1)
            )
            pause = self.random.random() * 0.03
            self._until(lambda goal=goal: self._progress() >= goal or _has_ended(queue))
            time.sleep(pause)
            deed()
        self.tally["deeds of the user"] += len(deeds)
        self._wait_for(queue)

    def _start(self):
        args = ["mam.queue", "todo.md", *self._flags]
        self.commands.append(ForkedInv(self.world, args, f"queue-{len(self.commands)}"))
        return self.commands[-1]

    def _wait_for(self, queue):
        self._until(lambda: _has_ended(queue))
        for log in (self.world.repo / ".mam/queues").glob("*/*.log"):
            with contextlib.suppress(FileNotFoundError):
                assert "Traceback" not in log.read_text(), log.read_text()
        return queue.finish(None)

    def _until(self, condition):
        """With patience for as long as the runs get on."""
        while not condition():
            before = self._progress()
            until(
                lambda before=before: condition() or self._progress() != before,
                lambda: self.commands[-1].output,
            )
            time.sleep(0.01)

    def _kill_queue(self, queue):
        self.tally["queues killed"] += not _has_ended(queue)
        queue.process.send_signal(signal.SIGKILL)

    def _kill_item(self, queue):
        self._kill(self._processes()[:1])

    def _kill_all(self, queue):
        self._kill_queue(queue)
        self._kill(self._processes())

    def _ctrl_c(self, queue):
        self.tally["Ctrl-C"] += not _has_ended(queue)
        queue.process.send_signal(signal.SIGINT)

    def _kill(self, pids):
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
                self.tally["items killed"] += 1

    def _processes(self):
        """Those of the items: named in a journal, and still at work in this repository."""
        alive = []
        for line in self._journal_lines():
            if '"pid": ' in line:
                with contextlib.suppress(OSError, ValueError):
                    pid = json.loads(line)["pid"]
                    if Path(f"/proc/{pid}/cwd").readlink() == self.world.repo:
                        alive.append(pid)
        return alive

    def _progress(self):
        return len(self._journal_lines()) + len(self._logged())

    def _journal_lines(self):
        lines = []
        with contextlib.suppress(FileNotFoundError):
            for journal in sorted((self.world.repo / ".mam/runs").glob("2*/journal.jsonl")):
                lines += journal.read_text().splitlines()
        return lines

    def _logged(self):
        return self._log.read_text().splitlines()


def _has_ended(queue):
    return queue.process.poll() is not None
