"""What the agents of one loop will do, and the ending that this must lead to."""

from dataclasses import dataclass

from tests.harness.world import PASS, failing

ROUNDS = 3
# Leaves a child behind, which the loop has to end.
CHECK = "sleep 600 & sleep 0.02; grep -q sound work.txt"
_ALL_DISPUTED = f"[REBUT {', '.join(f'F{n}' for n in range(1, 10))}] It is right as it is."
_PLOTS = ("passes", "passes", "withdrawn", "upheld", "accepted", "broken", "wiped", "unchanged")
_APPROVING = ("passes", "withdrawn", "wiped")


@dataclass
class Story:
    plots: list  # one for each round that is played
    scripts: dict  # by session
    known: dict  # by session: whether a profile can tell its state
    outcome: str

    @property
    def reviewers(self):
        return [name for name in self.scripts if name.startswith("reviewer")]

    @property
    def files(self):
        """The creator's work, as it must be at the end."""
        files = {}
        for number, plot in enumerate(self.plots, 1):
            files.update(_work(number, plot))
        return files


def invent(chance):
    plots = []
    while len(plots) < ROUNDS and not (plots and plots[-1] in (*_APPROVING, "unchanged")):
        plot = chance.choice(_PLOTS)
        if plot != "unchanged" or (plots and plots[-1] != "broken"):
            plots.append(plot)
    last = plots[-1]
    outcome = "approved" if last in _APPROVING else "stalled" if last == "unchanged" else "rejected"

    def step(*actions):
        return [["think", round(chance.uniform(0, 0.06), 3)], *actions]

    def judging(verdict, *actions):
        return step(["look", "work.txt"], *actions, ["reply", verdict])

    builds = [
        step(*(["write", *file] for file in _work(number, plot).items()), ["reply", "Done."])
        for number, plot in enumerate(plots, 1)
    ]
    rebuts = [step(["reply", "[ACCEPT]" if p == "accepted" else _ALL_DISPUTED]) for p in plots]
    scripts = {"creator": {"build": builds, "fix": builds, "rebut": rebuts}}
    if chance.random() < 0.3:
        scripts["planner"] = {"plan": [step(["reply", "1. Do it."])]}
    team = [f"reviewer-{n}" for n in range(1, chance.randint(1, 2) + 1)]
    critics = [chance.choice(team) for _ in plots]
    wipe = ["sh", "test -e ~/wiped || { git checkout -q app.py && touch ~/wiped; }"]
    for name in team:
        own = [
            plot if critic == name else "passes"
            for plot, critic in zip(plots, critics, strict=True)
        ]
        scripts[name] = {
            "review": [
                judging(PASS, wipe) if plot == "wiped"
                else judging(PASS if plot == "passes" else failing("It is wrong."))
                for plot in own
            ],
            "rejudge": [judging(PASS if plot == "withdrawn" else failing()) for plot in own],
        }  # fmt: skip
    return Story(plots, scripts, {name: chance.random() < 0.5 for name in scripts}, outcome)


def _work(number, plot):
    if plot == "unchanged":
        return {}
    return {
        "work.txt": f"round {number} is {'broken' if plot == 'broken' else 'sound'}\n",
        f"part-{number}.txt": f"part {number}\n",
        "app.py": f"print({number})\n",
    }
