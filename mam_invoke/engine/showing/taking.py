"""Taking the tests that a reply names out of the reviewer's copy. Nothing else leaves it."""

import os
import re
import shlex
from pathlib import Path

from mam_invoke.checks.command import as_typed
from mam_invoke.checks.protect import matcher
from mam_invoke.engine.run import Run
from mam_invoke.engine.showing import copies
from mam_invoke.git import trees
from mam_invoke.git.trees import Entry
from mam_invoke.journal.events.showing import TestsTaken
from mam_invoke.journal.turn import Turn
from mam_invoke.protocol.finding import FindingTest
from mam_invoke.protocol.reviews import read_review
from mam_invoke.protocol.tags import NamedTest
from mam_invoke.system import keys, limits
from mam_invoke.system.patterns import IgnorePatterns, Patterns
from mam_invoke.system.text import one_line, to_os

_SHOWN_CHARACTERS = 10_000  # of a test, in requests and reports
_SELECTOR = re.compile(r"(::[^\x00-\x1f]+)?")


class Refused(Exception):
    """Why a named file is no test of ours, in words that go on from "since"."""


def take(run: Run, turn: Turn, reply: str) -> None:
    if not (turn.kind.gives_verdict and copies.runs_tests(run)):
        return
    named = dict.fromkeys(each.test for each in read_review(reply).findings if each.test)
    tests = {}
    for each in list(named)[: limits.TESTS_IN_A_REPLY]:
        try:
            tests[each.key] = _taken(run, turn, each)
        except Refused as why:
            run.warn(
                f"The test {one_line(each.path)} of '{turn.session}' was not run, since {why}. "
                "Its finding counts without it"
            )
    if tests:
        run.record(TestsTaken(turn=turn.id, tests=tests))


def _taken(run: Run, turn: Turn, named: NamedTest) -> FindingTest:
    assert run.round.tree
    git, tree = run.git, run.round.tree
    name, file = _find(run, turn, named.path)
    path = str((run.checkout.root / name).relative_to(run.checkout.tree))
    _refuse_by_path(run, path)
    content = _read(file)
    if keys.current().found_in(content + b" " + os.fsencode(path)):
        raise Refused("it holds a key of yours")
    blob = git("hash-object", "-w", "--stdin", f"--path={path}", stdin=content)
    entry = Entry("100755" if file.stat().st_mode & 0o100 else "100644", blob)
    with_test = trees.edited(git, tree, {path: entry})
    changes = trees.differences(git, tree, with_test)
    findings = run.state.findings.values()
    is_own = any(f.owner == turn.session and f.test and f.test.path == path for f in findings)
    old = changes[path].old if path in changes else entry
    if changes.keys() - {path} or (old and not is_own):
        raise Refused("it is no new file")
    run.workspace.keep(run.state.id, f"tests/{with_test}", with_test)
    check, selector = _command(run, named, name)
    return FindingTest(
        path=path, written_as=path, mode=entry.mode, blob=blob, replaces=old.blob if old else None,
        source=content.decode(errors="replace").replace("\0", "")[:_SHOWN_CHARACTERS],
        check=check, selector=selector,
    )  # fmt: skip


def _find(run: Run, turn: Turn, given: str) -> tuple[str, Path]:
    """Its path from the work folder, and where it lies. An earlier try may have written it."""
    tries = [each for each in run.state.turns_by_key[turn.key] if each.session == turn.session]
    replies = [run.turn_folder(each) for each in reversed(tries)]
    folders = [Path(turn.copy), *replies] if turn.copy else replies
    name = to_os(given)
    for folder in (*replies, *folders):  # the reply's folder may lie within the copy
        name = name.removeprefix(f"{folder}/")
    name = os.path.normpath(name)
    if os.path.isabs(name) or not name.isprintable() or name.split("/")[0] in (".", ".."):
        raise Refused("it lies outside the reviewer's folder")
    for folder in folders:
        if os.path.lexists(folder / name):
            if os.path.realpath(folder / name) != os.path.join(os.path.realpath(folder), name):
                raise Refused("it is a link, or lies behind one")
            return name, folder / name
    raise Refused("there is no such file")


def _refuse_by_path(run: Run, path: str) -> None:
    if not Patterns(run.options.tests).matches(path):
        raise Refused("its path does not match the option `tests`")
    if matcher(run.options.protect, run.repository)(path):
        raise Refused("its path is protected")
    is_gits = not {".git", ".mam"}.isdisjoint(path.lower().split("/"))
    asked = run.git.attempt("check-ignore", "-q", "--", f"./{path}")
    if is_gits or asked.status != 1 or IgnorePatterns(run.options.ignore).matches(path):
        raise Refused("snapshots leave its path out")


def _read(file: Path) -> bytes:
    if not (file.is_file() and os.access(file, os.R_OK)):
        raise Refused("it is no readable file")
    if file.stat().st_size > limits.TEST_BYTES:
        raise Refused(f"it is larger than {limits.TEST_BYTES // limits.MIB} MiB")
    return file.read_bytes()


def _command(run: Run, named: NamedTest, name: str) -> tuple[str, str]:
    """Which of the run's checks it names, and the `::name`. No other word of it is ever run."""
    for check in run.options.check:
        typed = as_typed(check).strip()
        if "\n" in typed or not named.command.startswith(f"{typed} "):
            continue
        try:
            (argument,) = shlex.split(named.command.removeprefix(typed))
        except ValueError:
            continue
        for spelling in (named.path, name, f"./{name}"):
            selector = argument.removeprefix(spelling)
            if argument.startswith(spelling) and _SELECTOR.fullmatch(selector):
                return check, selector
    return "", ""
