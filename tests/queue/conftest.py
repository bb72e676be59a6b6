import re

import pytest

from tests.harness.waiting import until

TEAM = ("--creator", "creator", "--reviewer", "reviewer", "--max-loop", "1")
# The first word such as `item-a` in the request names the item.
TURN = """\
item=$(grep -o 'item-[a-z0-9]*' "$(dirname "$REPLY_FILE")/request.md" | head -1)
gate() { while [ ! -e "GATES/$1" ]; do sleep 0.02; done; }
script="FOLDER/$item.$1"
[ -e "$script" ] || script="FOLDER/usual.$1"
reply=$(. "$script") || { echo "$reply"; exit 1; }
printf '%s\\n[END %s]\\n' "${reply:-Done.}" "$TURN" > "$REPLY_FILE"
"""
USUAL = {
    "build": 'echo "$item" > "$item.txt"',
    "fix": 'echo fixed >> "$item.txt"',
    "review": "echo '[VERDICT: PASS]'",
}


class Team:
    """Two headless agents that do for each item what a line of shell says."""

    def __init__(self, world):
        self.world, self._folder = world, world.folder / "turns"
        self._folder.mkdir()
        turn = self._folder / "turn.sh"
        turn.write_text(
            TURN.replace("GATES", str(world.gates)).replace("FOLDER", str(self._folder))
        )
        self.on("usual", **USUAL)
        steps = {kind: [[["sh", f"sh {turn} {kind}"]]] for kind in USUAL}
        self.creator = world.headless_agent("creator", **steps)
        self.reviewer = world.headless_agent("reviewer", **steps)

    def on(self, item, **scripts):
        for kind, script in scripts.items():
            (self._folder / f"{item}.{kind}").write_text(script)

    def reject(self, item):
        self.on(item, review=r"printf '[FINDING] It is wrong.\n\n[VERDICT: FAIL]'")

    def accept(self, item):
        self.on(item, review=USUAL["review"])

    def turns(self, *kinds):
        """The item of each turn of these kinds, in order."""
        logged = [*self.creator.logged("turn"), *self.reviewer.logged("turn")]
        requests = [turn["request"] for turn in logged if turn["kind"] in kinds]
        return [re.search(r"item-[a-z0-9]*", request)[0] for request in requests]

    def wait_for(self, kind, *items):
        until(lambda: set(items) <= set(self.turns(kind)), lambda: self.turns(kind))

    def checklist(self, text, commit=True):
        self.world.write("todo.md", text)
        if commit:
            self.world.commit()

    def start(self, *args, **settings):
        return self.world.start("mam.queue", "todo.md", *TEAM, *args, **settings)

    def queue(self, *args, code=0, **settings):
        return self.start(*args, **settings).finish(code)


@pytest.fixture
def team(world):
    return Team(world)
