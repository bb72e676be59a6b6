"""For the benchmark: the median turn of the two quickest CLIs, in a loop and bare, as JSON.

python -m tests.real_agents.speed TURNS
"""

import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from mam_invoke.config.merge import merge
from mam_invoke.git import repository
from mam_invoke.journal.words import Role
from mam_invoke.protocol.replies import ReplyFile
from mam_invoke.team.names import Names
from mam_invoke.transports.interface import Assignment, Timeouts

from .install import INSTALLED_VARIABLE, install
from .model import ScriptedModel, serve
from .namespace import offline
from .stage import Stage

CLIS = ("claude", "codex")
EXCHANGES = 5  # in each sample: a critique and a revision each


def discuss(turn):
    yield turn.answer(f"1. Do step {turn.id} first.")


def loop_turns(stage, cli):
    """From one reply to the next, while a plan is discussed."""
    before = len(stage.journal("turn_replied"))
    team = (f"--planner={cli}", f"--creator={cli}", f"--plan-talk={EXCHANGES}")
    stage.inv("mam.plan", "--task=Plan", *team).finish()
    replies = sorted(event["at"] for event in stage.journal("turn_replied"))[before:]
    return [later - earlier for earlier, later in itertools.pairwise(replies)]


def bare_turns(stage, cli):
    """The very commands that the loop gives, for two seats that keep their conversations."""
    found = repository.find(stage.project)
    names, seconds = Names(found, merge([])), []
    conversations = {Role.PLANNER: "", Role.CREATOR: ""}
    for role in [Role.PLANNER, *[Role.CREATOR, Role.PLANNER] * EXCHANGES]:
        program = names.headless_agent(cli, role).program
        assignment = _assignment(found)
        argv, environment = program.prepare(assignment, conversations[role])
        start = time.perf_counter()
        printed = subprocess.check_output(
            argv, cwd=stage.project, env=environment, text=True,
            stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
        )  # fmt: skip
        seconds.append(time.perf_counter() - start)
        assignment.reply.refresh()
        assert assignment.reply.complete, printed
        output = program.profile.headless_mode.output()
        output.read_stdout(printed.splitlines()[0])
        conversations[role] = output.conversation
    return seconds[1:]


def _assignment(found):
    turn = os.urandom(4).hex()
    request, reply = (found.folder / turn / name for name in ("request.md", "reply.md"))
    # The loop's own latest request, so that both conversations grow alike.
    original = max(found.folder.glob("runs/*/*/request.md"))
    text = original.read_text()
    text = text.replace(
        re.search(r"^reply: (.*)/reply.md", text, re.MULTILINE)[1], str(request.parent)
    )
    text = text.replace(re.search(r"^turn: (\w+)", text, re.MULTILINE)[1], turn)
    request.parent.mkdir()
    request.write_text(text)
    return Assignment(turn, request, text, ReplyFile(reply, turn), found.checkout, Timeouts(1, 1))


def measure(installed, turns):
    model, medians = ScriptedModel(), {}
    model.script = discuss
    with tempfile.TemporaryDirectory(prefix="mam") as folder, serve(model) as url:
        stage = Stage(Path(folder).resolve(), url, installed)
        os.environ.clear()
        os.environ.update(stage.environment)
        for cli in CLIS:
            ours, bare = [], []
            while not ours or len(ours) < turns:
                ours += loop_turns(stage, cli)
                bare += bare_turns(stage, cli)
            medians[cli] = [median(ours), median(bare)]
    return medians


def main():
    if INSTALLED_VARIABLE in os.environ:
        print(json.dumps(measure(json.loads(os.environ[INSTALLED_VARIABLE]), int(sys.argv[1]))))
        return 0
    os.environ[INSTALLED_VARIABLE] = json.dumps({cli: install(cli) for cli in CLIS})
    return subprocess.call(offline(sys.executable, "-m", __spec__.name, sys.argv[1]))


if __name__ == "__main__":
    sys.exit(main())
