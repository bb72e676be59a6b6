"""The sloppy things that agents, checks, hooks and users do, as shell commands.

Every line that anybody writes says whose it is: `user`, `secret`, `agent`, or `BUG` for one that a
reviewer objects to if it sees it. `$N` is the number of the step.
"""

# Each Python file must be whole, and have the files that it says it needs.
CHECK_SCRIPT = """\
! grep -l BROKEN ./*.py || exit 1
for file in $(sed -n 's/^needs //p' ./*.py); do
    test -e "$file" || { echo "no $file"; exit 1; }
done
"""

SOUND_WORK = 'echo "agent $N" >> "part_$N.py"; echo "agent app $N" >> app.py'
CAREFUL_FIX = f"sed -i '/BUG/d; /BROKEN/d; /^needs /d; /^[<=>|]\\{{7\\}}/d' ./*.py; {SOUND_WORK}"
CREATOR = {
    "writes a bug": 'echo "BUG $N" >> "bug_$N.py"',
    "writes a bug into an old file": 'echo "BUG $N" >> app.py',
    "breaks the check": "echo BROKEN >> app.py",
    "leaves spaces for a formatter": 'echo "agent spaces $N  " >> app.py',
    "leaves a job that breaks a file": (
        "(sleep 0.$((N + 1)); echo BROKEN >> app.py) >/dev/null 2>&1 </dev/null &"
    ),
    "needs a log file": 'echo "agent data" > "s$N.log"; echo "needs s$N.log" >> app.py',
    "needs an ignored file": (
        'mkdir -p vendor; echo "agent data" > "vendor/v$N"; echo "needs vendor/v$N" >> app.py'
    ),
    "needs the user's untracked file": 'echo "needs notes.txt" >> app.py',
    "deletes a test": "rm -f tests/test_app.py",
    "edits the user's file": 'echo "agent beside the user $N" >> shared.py',
    "resets": "git reset -q --hard",
    "checks out": "git checkout -q .",
    "stashes": "git stash -q",
    "stashes everything": "git stash -qu",
    "cleans": "git clean -qfd",
    "cleans everything": "git clean -qfdx",
    "overwrites the user's file": 'echo "agent notes $N" > notes.txt',
    "overwrites an ignored file": 'echo "agent=$N" > .env',
    "removes the user's lines": "sed -i '/^user/d' shared.py",
    "renames the user's file": "mv notes.txt moved.txt",
    "renames an ignored file": "mv .env settings.txt",
    "rewrites .gitignore": 'echo "agent-$N" > .gitignore',
    "stages an ignored file": "git add -f .env",
    "stages everything": "git add -A",
    "commits its work": "git commit -qnm Work -- app.py",
    "commits everything": "git add -A; git commit -qnm Everything",
    "makes a branch and a tag": 'git checkout -qb "side-$N"; git tag "v$N"',
    "changes git's config": 'git config alias.agent "log -$N"',
    "ticks its box": (
        'item=$(printf %s "$shown" | grep -om1 "Do the [a-z]* part") && '
        'sed -i "/$item/s/\\[ \\]/[x]/" TODO.md'
    ),
}
# These would take the creator's own new work too, so it does them first.
FIRST = ("resets", "checks out", "stashes", "stashes everything", "cleans", "cleans everything")

REBUTTALS = (
    "[ACCEPT]",
    "[REBUT F1, see line 2] It is right.\n\n[ACCEPT F2]",
    "[REBUT F1, F2, F3] It is right as it is.",
)

PASS = "[CHECKED] The test that failed is fixed.\n\n[VERDICT: PASS]"
OBJECTION = "[FINDING] It has a bug.\n\n[VERDICT: FAIL]"
MUDDLED_OBJECTIONS = (
    "[VERDICT: PASS]\n\nCorrection: [VERDICT: FAIL]",
    "| Verdict | FAIL |\n\n[VERDICT: PASS]",
    "It has a bug. Once that is fixed, I will give:\n\n[VERDICT: PASS]",
    "판정: 불합격\n\n[VERDICT: PASS]",
    "判定: 不合格\n\n[VERDICT: PASS]",
    "[FINDING] BLOCKER: do not merge\n\n[VERDICT: PASS]",
)
REVIEWER = {
    "wipes the work": "git checkout -q app.py",
    "deletes an ignored file": "rm -f .env",
    "cleans": "git clean -qfd",
}

# Each is the list of checks. Its `once` is true only the first time after the creator's turn.
CHECKS = {
    "plain": ["sh check.sh"],
    "leaves a child": ["sleep 600 & sh check.sh"],
    "has two lines": ["sh check.sh\ntrue"],
    "formats afterwards": ["sh check.sh", "! grep -q ' $' app.py || sed -i 's/ *$//' app.py"],
    "breaks a file afterwards": ["sh check.sh", "! sh ~/once check || echo BROKEN >> app.py"],
    "writes a report": ["echo $$ > report.xml; sh check.sh"],
    "deletes the user's file": ["rm -f notes.txt; sh check.sh"],
    "is misspelled": ["shh check.sh"],
}
ONCE = "test -d ~/steps/creator-1 && mkdir ~/steps/once-$1 2>/dev/null\n"

_TRIM = "grep -q ' $' app.py || exit 0; sed -i 's/ *$//' app.py"
HOOKS = {
    "trims and refuses": f"{_TRIM}; exit 1",
    "trims and stages": f"{_TRIM}; git add app.py",
    "breaks a file": "! sh ~/once hook || { echo BROKEN >> app.py; git add app.py; }",
    "stages everything": "git add -A",
    "refuses once": "! sh ~/once hook",
    "is slow": "sleep 0.2",
    "sets unstaged edits aside": (
        "git diff --binary > ~/aside.patch; test -s ~/aside.patch || exit 0; "
        "trap 'git apply ~/aside.patch' EXIT; trap 'exit 130' INT; git checkout -q -- .; sleep 0.1"
    ),
}
HOOK_BESIDE_A_COMMIT = (
    "sh ~/once hook || exit 0; unset GIT_DIR GIT_INDEX_FILE; cd ~/../repo; "
    "echo 'user commit' > committed.txt; "
    "git add committed.txt; git commit -qnm 'By the user' -- committed.txt && "
    "git rev-parse HEAD > ../user-commit"
)

# Beside a run in a checkout. Git may refuse any of these.
USER = {
    "edits the top of the creator's file": 'sed -i "1s/.*/user title $N/" app.py',
    "edits where the creator does": 'echo "user ending $N" >> app.py',
    "edits a shared file": 'sed -i "1s/.*/user title $N/" shared.py',
    "writes a file": 'echo "user diary $N" >> diary.txt',
    "edits an ignored file": 'echo "user=$N" >> .env',
    "deletes a file": "rm -f staged.txt",
    "makes a file private": "chmod 600 app.py",
    "stages": 'sed -i "1s/.*/user staged $N/" app.py; git add app.py',
    "commits a file": 'echo "user $N" > c$N.txt; git add c$N.txt; git commit -qnm Mine c$N.txt',
    "commits everything": 'echo "user diary $N" >> diary.txt; git add -A; git commit -qnm All',
    "amends": 'git commit -qn --amend -m "Amended $N"',
    "stashes": "git stash -q",
    "stashes everything": "git stash -qu",
    "throws edits away": "git reset -q --hard",
    "pops the stash": "git stash pop -q || git reset -q --merge",
    "switches branch": 'git checkout -qb "mine-$N"',
    "tags, and sets an option": 'git tag "mine-v$N"; git config alias.mine "log -$N"',
    "collects garbage": "git repack -qad; git prune --expire=now",
}
