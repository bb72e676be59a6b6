"""One loop whose agents keep to a story, so that its ending is known however it is struck."""

import re
import shlex
from collections import Counter
from pathlib import Path

from tests.soak.stage import VICTIMS
from tests.soak.story import CHECK, ROUNDS, invent

USERS_OWN = {"notes.txt": "mine, and not committed\n"}


class TidyDay:
    def __init__(self, stage):
        self.stage, self.world, self.chance = stage, stage.world, stage.chance
        self.story = invent(self.chance)
        self._in_checkout = self.chance.random() < 0.4
        for name, script in self.story.scripts.items():
            if self._in_checkout or self.chance.random() < 0.4:
                stage.add_agent(name, headless=True, by_round=True, **script)
            else:
                stage.add_agent(name, known=self.story.known[name], by_round=True, **script)

    def play(self):
        """The promises that were broken, each with its evidence."""
        stage = self.stage
        for name, text in USERS_OWN.items():
            self.world.write(name, text)
        blows = [self.chance.choice(VICTIMS) for _ in range(self.chance.randint(1, 3))]
        while True:
            stage.revive()
            command = self._start()
            struck = bool(blows) and stage.strike(command, blows.pop(), 12 * len(self.story.plots))
            code = command.finish(None).process.returncode
            # From the journal, as `mam.status` has it: the loop may have died before it printed.
            reason = (stage.events() or [{}])[-1].get("reason", "")
            if restore := re.search(r"inv (mam\.restore --run \S+ --to [\w-]+)", reason):
                stage.tally["restores"] += 1
                stage.inv(*shlex.split(restore[1])).finish()
            elif restore := re.search(r"git -C .* restore .*", reason):
                stage.tally["restores"] += 1
                self.world.sh(*shlex.split(restore[0]))
            elif code in (0, 2):
                break
            else:
                assert struck, command.output
        stage.tally[f"exit {code}"] += 1
        return {promise: proof for promise, proof in self._audit(command.result) if proof}

    def _start(self):
        if self.stage.events():
            self.stage.tally["resumes"] += 1
            return self.stage.inv("mam.resume", "--json")
        planner = ["--planner", "planner"] if "planner" in self.story.scripts else []
        return self.stage.inv(
            "loop", "--json", "--task", "Do the work", "--creator", "creator", *planner,
            "--reviewer", ",".join(self.story.reviewers), "--check", CHECK, "--max-loop", ROUNDS,
            *["--in-place"] * (not self._in_checkout),
        )  # fmt: skip

    def _audit(self, result):
        story, world = self.story, self.world
        ending = (result["outcome"], result["rounds"])
        unexpected = ending != (story.outcome, len(story.plots)) and (ending, story.plots)
        if result["outcome"] == "approved":
            yield "false approval", unexpected or self._unseen_by_reviewers(result)
        else:
            yield "wrong ending", unexpected
        wanted = {**USERS_OWN, **story.files}
        is_waiting = self._in_checkout and result["outcome"] != "approved"
        folder = Path(result["worktree"]) if is_waiting else world.repo
        if is_waiting:
            yield "unapproved change", world.git("status", "--porcelain") != "?? notes.txt"
        present = {name: (folder / name).read_text() for name in wanted if (folder / name).exists()}
        yield "lost work", present != wanted and present
        yield "repeated turn", self._repeated_turns()

    def _unseen_by_reviewers(self, result):
        self.world.git("add", "-A")
        if result["tree"] != self.world.git("write-tree"):
            return "the approved tree is not the one on disk"
        looks = [look for agent in self.stage.every_agent for look in agent.logged("look")]
        saw = {look["session"] for look in looks if look["text"] == self.story.files["work.txt"]}
        return set(self.story.reviewers) - saw

    def _repeated_turns(self):
        turns = self.stage.turns_not_cut_short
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
