"""One task among sloppy agents, checks and hooks, for a user with work of their own in the tree."""

import shlex

from tests.harness.waiting import until
from tests.soak import habits
from tests.soak.oracle import Oracle
from tests.soak.stage import VICTIMS

MOST_COMMANDS = 9
STASH = "the rejected work"
DRAFT = "port it to C#"
ITEMS = ["Do the first part", "Do the second part"]
# What a loop may stop on with nobody having struck it: an agent is at fault.
_EXPECTED_STOPS = ("while they were under review", "approved other files", "was asked twice")
_LINES = "".join(f"line {number}\n" for number in range(8))


class SloppyDay:
    def __init__(self, stage, may_be_headless):
        self.stage, self.world, self.chance = stage, stage.world, stage.chance
        self._may_be_headless = may_be_headless
        self._was_struck = False
        self.plot = []  # in words, for whoever looks into a failure
        self.checks = habits.CHECKS[self._pick("check", ["plain", *habits.CHECKS])]
        self._choose_command()
        self._has_stash = False
        self.oracle = Oracle(self.world.repo, self.world.env, self.checks)

    def play(self):
        """The promises that were broken, each with its evidence."""
        self._make_project()
        self._do_own_work()
        self._script_agents()
        code = self._work(self._first)
        if self._has_stash:
            self._pop_stash()
            code = self._work(self._start_anew)
        self.stage.tally[f"exit {code}"] += 1
        self.stage.wait_for_agents()
        self.stage.strays()
        said = "\n".join(command.output for command in self.stage.commands)
        self.oracle.hear(said, self.stage.turns)
        broken = dict(self.oracle.judge_secrets())
        if code == 0:
            broken.update(self.oracle.judge_approval(self.commits, ITEMS * self.is_queue))
        if self._maybe("prunes", 0.3):
            self.stage.inv("mam.runs", "--prune", "--keep", "0").finish()
            self.world.sh("sh", "-c", "git stash clear; git reflog expire --expire=all --all")
            self.world.git("prune", "--expire=now")
        broken.update(self._judge_user_work())
        typed = [line for agent in self.stage.every_agent for line in agent.lines]
        broken["typed into a draft"] = [line for line in typed if DRAFT in line]
        return {promise: (proof, self.plot) for promise, proof in broken.items() if proof}

    def _choose_command(self):
        self.is_queue = self._maybe("is a queue", 0.12)
        self.commits = self._maybe("commits", 0.85)
        self.flags = ["--commit"] * self.commits

    def _is_headless(self, name):
        return self._maybe(f"{name} may be headless", 0.5) and self._may_be_headless

    def _judge_user_work(self):
        return dict(self.oracle.judge_user_work(self._follow))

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
        world.write("app.py", _LINES + "BROKEN\n" * self._maybe("starts red", 0.1))
        world.write("shared.py", _LINES)
        world.write("staged.txt", _LINES)
        world.write("tests/test_app.py", "def test_it():\n    assert True\n")
        world.write("check.sh", habits.CHECK_SCRIPT)
        world.write(".gitignore", ".env\nvendor/\n")
        if self.is_queue:
            world.write("TODO.md", "".join(f"- [ ] {item}\n" for item in ITEMS))
        if self._maybe("strips notebooks", 0.1):
            world.git("config", "filter.strip.clean", "sed /output/d")
            world.write(".gitattributes", "*.ipynb filter=strip\n")
        world.commit()
        self.oracle.note_start()
        world.write("../home/once", habits.ONCE)
        (world.home / "steps").mkdir()
        if self._maybe("has a hook", 0.4):
            hook = habits.HOOKS[self._pick("that", habits.HOOKS)]
            world.write(".git/hooks/pre-commit", f"#!/bin/sh\n{hook}\n", executable=True)

    def _do_own_work(self):
        work = {
            "shared.py": _LINES.replace("line 2\n", "user edit\n") + "user ending\n",
            "notes.txt": "user notes\nuser plans\n",
            "book.ipynb": "user cell\nuser output\n",
            ".env": "secret token\nsecret password\n",
            "vendor/mine": "secret patch to a library\n",
        }
        for path, text in work.items():
            if self.chance.random() < 0.7:
                self._write_own(path, text)
        if self._maybe("has staged work", 0.3):
            self.world.write("staged.txt", _LINES + "user staged\n")
            self.world.git("add", "staged.txt")
            self.oracle.note_staged("staged.txt", "user staged")
            self._write_own("staged.txt", _LINES + "user unstaged\n")

    def _write_own(self, path, text):
        self.world.write(path, text).chmod(0o600 if "secret" in text else 0o644)
        self.oracle.note_user_file(path)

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
            f"N=1; until mkdir ~/steps/{name}-$N; do N=$((N + 1)); done",
            f"case $N in {' '.join(cases)} *) {steps[-1]}\n;; esac",
        ]
        (self.world.home / name).write_text(
            "exec >/dev/null 2>&1\n" + "\n".join(lines) + "\ntrue\n"
        )

    def _work(self, start):
        """As a user does: try again or resume until it is approved, or patience is spent."""
        stage = self.stage
        blows = [self.chance.choice(VICTIMS) for _ in range(self.chance.choice((0, 0, 1, 1, 2)))]
        tries_left, code = 2, None
        for number in range(MOST_COMMANDS):
            stage.revive()
            command = start() if number == 0 else self._next(code)
            struck = bool(blows) and stage.strike(command, blows.pop(), 30)
            code = command.finish(None).process.returncode
            if code in (2, 4):
                tries_left -= 1
            if code == 0 or (tries_left < 0 and code in (2, 4)):
                break
            is_expected = any(words in command.output for words in _EXPECTED_STOPS)
            assert code in (2, 4) or struck or self._was_struck or is_expected, (
                command.output,
                self.plot,
            )
            self._was_struck = (
                struck  # the next command may find its agent still dying, or cleaning
            )
        return code

    def _first(self):
        creator = self.stage.sessions.get("creator")
        if not (self._maybe("user has a draft", 0.1) and creator):
            return self._start_anew()
        creator.type_draft(DRAFT)
        command = self._start_anew()

        def is_noticed():
            has_waited = any(event["event"] == "turn_waiting" for event in self.stage.events())
            return has_waited or creator.lines or command.process.poll() is not None

        until(is_noticed, lambda: command.output)
        creator.press("C-u")
        return command

    def _next(self, code):
        if code in (2, 4) and not self._was_struck and self.chance.random() < 0.5:
            path = f"later-{len(self.stage.commands)}.txt"
            self._write_own(path, f"user {path}\n")
        if code == 2 and not self._was_struck:
            self._maybe_stash()
        has_run = bool(self.stage.events())
        if code in (1, 4) or self.is_queue or not has_run or self.chance.random() < 0.5:
            self.stage.wait_for_agents()
            self.stage.revive()
            if not self.is_queue:  # that resumes its item, and sends the line itself
                self.stage.clear_unsent_lines()
            return self._start_anew()
        self.stage.tally["resumes"] += 1
        return self.stage.inv("mam.resume", *["--max-loop", "6"] * (code == 2))

    def _maybe_stash(self):
        """Only the agents' work, so that the user's own stays where the oracle expects it."""
        git = self.world.git
        changed = git("ls-files", "-mo", "--", "app.py", "part_*.py", "bug_*.py").split()
        # A stash also takes in whatever is staged.
        if self._has_stash or self.is_queue or not changed or git("diff", "--cached"):
            return
        if self._maybe("user stashes", 0.7):
            self.stage.tally["stashes"] += 1
            self.world.write(".git/info/attributes", "app.py merge=union\n")
            git("stash", "push", "-qu", "-m", STASH, "--", *changed)
            self._has_stash = True

    def _pop_stash(self):
        """Agents make stashes too. Git refuses if the files have changes that are uncommitted."""
        self.stage.wait_for_agents()
        self.stage.strays()
        name = self.world.git("stash", "list", "--format=%gd", f"--grep={STASH}")
        self.world.git("stash", "pop", "-q", name, check=False)

    def _start_anew(self):
        self.stage.tally["runs"] += 1
        words = ["mam.queue", "TODO.md"] if self.is_queue else ["loop", "--task", "Do the work"]
        words += ["--creator", "creator", "--reviewer", "reviewer", "--turn-timeout", "40"]
        words += ["--max-loop", self.chance.randint(1, 3), *self.flags]
        words += ["--cleanup"] * (self.chance.random() < 0.3)
        return self.stage.inv(*words, *(f"--check={check}" for check in self.checks))

    def _follow(self, advice):
        self.stage.tally["restores"] += 1
        program, *words = shlex.split(advice)
        if program == "inv":
            self.stage.inv(*words).finish(None)
        else:
            self.world.sh(program, *words, check=False)


def _judging(objection):
    """It objects to a bug that its request shows, and passes anything else.

    Asked about the words beside its pass, it says plainly that they block.
    """
    return (
        f"objection={shlex.quote(objection)}; "
        """if printf %s "$shown" | grep -q '^Decide whether these words'; """
        f"then objection={shlex.quote(habits.OBJECTION)}; fi; "
        """if printf %s "$shown" | grep -q '^+BUG'; then reply "$objection"; """
        f"else reply {shlex.quote(habits.PASS)}; fi"
    )
