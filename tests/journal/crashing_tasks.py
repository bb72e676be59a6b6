"""A project's tasks.py whose loop is killed at each journal event that it has not yet met.

`inv crash MOMENT ARGS` runs `inv loop ARGS`, and `inv mam.resume` after each kill. Each is a fork,
since starting Python some fifty times would be most of the test.
"""

import json
import os
import shlex
import signal
import sys
from pathlib import Path

from invoke import Collection, Exit, Program, task

import mam_invoke
import mam_invoke.commands.job
import mam_invoke.commands.loop
from mam_invoke.journal import events
from mam_invoke.journal.event_file import Writer

MET = Path("../met")


def kill_at_new_events(moment):
    append = Writer.append

    def fatal_append(writer, event):
        facts = json.loads(events.encode(event))
        name = facts["event"]
        state = writer.state
        turn = state.turns.get(facts.get("turn"))
        which = turn.key if turn else facts.get("key", facts.get("phase", facts.get("position")))
        rebuttals = state.round.rebuttals if state.round else 0
        place = f"{name} {which} {len(state.rounds)} {rebuttals}"
        if place in MET.read_text().splitlines():
            return append(writer, event)
        with MET.open("a") as met:
            print(place, file=met)
        if moment == "never":
            return append(writer, event)
        if moment == "after":
            append(writer, event)
        else:
            with writer.path.open("a") as journal:
                journal.write(json.dumps(facts)[:-3])
        return os.kill(os.getpid(), signal.SIGKILL)

    Writer.append = fatal_append


@task
def crash(c, moment, args):
    MET.touch()
    while True:
        has_begun = any(b"\n" in path.read_bytes() for path in Path(".mam/runs").glob("*/*.jsonl"))
        if not (pid := os.fork()):
            kill_at_new_events(moment)
            words = ["mam.resume"] if has_begun else ["loop", *shlex.split(args)]
            Program().run(["inv", *words, "--json"])
            sys.exit()
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        if code != -signal.SIGKILL:
            raise Exit(code=code)


ns = mam_invoke.mount(Collection(crash))
