"""One task among sloppy agents, checks and hooks, for a user with work of their own in the tree."""

import shlex

from tests.soak import habits
from tests.soak.stage import VICTIMS

MOST_COMMANDS = 7
# What a loop may stop on with nobody having struck it: an agent is at fault.
_EXPECTED_STOPS = ("while they were under review", "approved other files", "was asked twice")
LINES = "".join(f"line {number}\n" for number in range(12))


class SloppyDay:
    """What is the same wherever the run works."""

    hooks = habits.HOOKS

    def __init__(self, stage):
        self.stage, self.world, self.chance = stage, stage.world, stage.chance
        self._was_struck = False
        self.plot = []  # in words, for whoever looks into a failure
        self.checks = habits.CHECKS[self._pick("check", [*["plain"] * 3, *habits.CHECKS])]

    def play(self):
        """The promises that were broken, each with its evidence."""
        self._make_project()
        self._do_own_work()
        self._script_agents()
        code = self._work()
        self.stage.tally[f"exit {code}"] += 1
        self.stage.wait_for_agents()
        self.stage.strays()
        said = "\n".join(command.output for command in self.stage.commands)
        self.oracle.hear(said, [turn["request"] for turn in self.stage.turns])
        return {promise: (proof, self.plot) for promise, proof in self._judge(code) if proof}

    def _pick(self, what, choices):
        choice = self.chance.choice(list(choices))
        self.plot.append(f"{what} {choice}")
        return choice

    def _maybe(self, what, probability):
        if self.chance.random() >= probability:
            return False
        self.plot.append(what)
        return True

    def _make_project(self):
        world = self.world
        world.write("app.py", LINES + "BROKEN\n" * self._maybe("starts red", 0.1))
        world.write("shared.py", LINES)
        world.write("staged.txt", LINES)
        world.write("tests/test_app.py", "def test_it():\n    assert True\n")
        world.write("check.sh", habits.CHECK_SCRIPT)
        world.write(".gitignore", ".env\nvendor/\n")
        if self._maybe("strips notebooks", 0.1):
            world.git("config", "filter.strip.clean", "sed /output/d")
            world.write(".gitattributes", "*.ipynb filter=strip\n")
        world.commit()
        world.write("../home/once", habits.ONCE)
        (world.home / "steps").mkdir()
        (world.home / "passed").mkdir()
        if self._maybe("has a hook", 0.4):
            hook = self.hooks[self._pick("that", self.hooks)]
            world.write(".git/hooks/pre-commit", f"#!/bin/sh\n{hook}\n", executable=True)

    def _do_own_work(self):
        work = {
            "shared.py": LINES.replace("line 2\n", "user edit\n") + "user ending\n",
            "notes.txt": "user notes\r\nuser plans\r\n\r\nuser plans",
            "book.ipynb": "user cell\nuser output\n",
            ".env": "secret=9f8a7b6c5d4e3f2a1b0c9d8e\nsecret word\n",
            "vendor/mine": "secret patch to a library\n",
        }
        for path, text in work.items():
            if self.chance.random() < 0.7:
                self._write_own(path, text)
        if self._maybe("has staged work", 0.3):
            self.world.write("staged.txt", LINES + "user staged\n")
            self.world.git("add", "staged.txt")
            self._write_own("staged.txt", LINES + "user unstaged\n")

    def _write_own(self, path, text):
        self.world.write(path, text).chmod(0o600 if "secret" in text else 0o644)

    def _script_agents(self):
        builds = [self._creator_step() for _ in range(self.chance.randint(1, 3))]
        self._write_steps("creator", [*builds, f"{habits.CAREFUL_FIX}; reply Done."])
        reviews = [self._reviewer_step() for _ in range(2)]
        self._write_steps("reviewer", [*reviews, _judging(habits.OBJECTION)])
        building = [[["sh", "sh ~/creator"]]]
        judging = [[["sh", "sh ~/reviewer"]]]
        scripts = {
            "creator": {"build": building, "fix": building, "reword": ["[COMMIT] Do the work"]},
            "reviewer": {"review": judging, "rejudge": judging},
        }
        scripts["creator"]["rebut"] = [self.chance.choice(habits.REBUTTALS)]
        for name, script in scripts.items():
            if self._is_headless(name):
                self.stage.add_agent(name, headless=True, **script)
            else:
                self.stage.add_agent(name, known=self.chance.random() < 0.5, **script)

    def _creator_step(self):
        if self._maybe("creator does nothing", 0.1):
            return "reply 'It is done already.'"
        choices = [*habits.CREATOR, *["writes a bug"] * 5]
        chosen = [self._pick("creator", choices) for _ in range(self.chance.randint(1, 3))]
        first = [habits.CREATOR[name] for name in chosen if name in habits.FIRST]
        later = [habits.CREATOR[name] for name in chosen if name not in habits.FIRST]
        work = self.chance.choice([habits.SOUND_WORK, habits.CAREFUL_FIX])
        return "\n".join([*first, work, *later, "reply Done."])

    def _reviewer_step(self):
        objection = self.chance.choice([habits.OBJECTION, *habits.MUDDLED_OBJECTIONS])
        if self._maybe("reviewer meddles", 0.1):
            return f"{habits.REVIEWER[self._pick('and', habits.REVIEWER)]}\n{_judging(objection)}"
        return _judging(objection)

    def _write_steps(self, name, steps):
        """The count is on disk, so that an agent that is restarted goes on to the next step."""
        cases = [f"{number}) {step}\n;;" for number, step in enumerate(steps[:-1], 1)]
        lines = [
            'folder=$(dirname "$REPLY_FILE"); shown=$(cat "$folder/request.md")',
            'reply() { mkdir -p "$folder"; printf "%s\\n[END $TURN]\\n" "$1" > "$REPLY_FILE"; }',
            # For the oracle: what it had before it, and what it was shown.
            "keep() { mkdir ~/passed/$N; cp -R ./* .git?* .[!gm.]* ~/passed/$N; "
            'printf %s "$shown" > ~/passed/$N.part; mv ~/passed/$N.part ~/passed/$N.md; }',
            f"N=1; until mkdir ~/steps/{name}-$N; do N=$((N + 1)); done",
            f"case $N in {' '.join(cases)} *) {steps[-1]}\n;; esac",
        ]
        (self.world.home / name).write_text(
            "exec >/dev/null 2>&1\n" + "\n".join(lines) + "\ntrue\n"
        )

    def _work(self):
        """As a user does: try again or resume until it is approved, or patience is spent."""
        stage = self.stage
        blows = [self.chance.choice(VICTIMS) for _ in range(self.chance.choice((0, 0, 1, 1, 2)))]
        tries_left, code = 2, None
        for number in range(MOST_COMMANDS):
            stage.revive()
            command = self._first() if number == 0 else self._next(code)
            struck = self._meanwhile(command, blows.pop() if blows else None)
            code = command.finish(None).process.returncode
            if code in (2, 4):
                tries_left -= 1 + ("UNCOMMITTED" in command.output)
            if code == 0 or (tries_left < 0 and code in (2, 4)):
                break
            is_expected = any(words in command.output for words in _EXPECTED_STOPS)
            assert code in (2, 4) or struck or self._was_struck or is_expected, (
                command.output,
                self.plot,
            )
            self._was_struck = struck  # the next command may find its agent still dying
        return code

    def _start(self, *words):
        self.stage.tally["runs"] += 1
        words += ("--creator", "creator", "--reviewer", "reviewer", "--turn-timeout", "40")
        words += ("--max-loop", self.chance.randint(1, 3))
        words += ("--cleanup",) * (self.chance.random() < 0.3)
        return self.stage.inv(*words, *(f"--check={check}" for check in self.checks))

    def _resume(self, code, *words):
        self.stage.tally["resumes"] += 1
        return self.stage.inv("mam.resume", *words, *["--max-loop", "6"] * (code == 2))

    def _maybe_prune(self):
        if self._maybe("prunes", 0.3):
            self.stage.inv("mam.runs", "--prune", "--keep", "0").finish()
            self.world.sh("sh", "-c", "git stash clear; git reflog expire --expire=all --all")
            self.world.git("prune", "--expire=now")

    def _follow(self, advice):
        self.stage.tally["restores"] += 1
        return self.stage.inv(*shlex.split(advice)[1:]).finish(None).output


def _judging(objection):
    """It objects to a bug that its request shows, and passes anything else.

    Asked about the words beside its pass, it says plainly that they block.
    """
    return (
        f"objection={shlex.quote(objection)}; "
        """if printf %s "$shown" | grep -q '^Decide whether these words'; """
        f"then objection={shlex.quote(habits.OBJECTION)}; fi; "
        """if printf %s "$shown" | grep -q '^+BUG'; then reply "$objection"; """
        f"else keep; reply {shlex.quote(habits.PASS)}; fi"
    )
