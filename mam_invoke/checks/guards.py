"""Gates that every run has, unasked. Each gives a failure, or None."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from mam_invoke.checks.gate import GateResult, failed
from mam_invoke.git.command import Git
from mam_invoke.git.snapshots import Change
from mam_invoke.git.trees import SUBMODULE, differences
from mam_invoke.system import keys
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import listed, one_line

_MOST_PATHS_NAMED = 500  # on a command line
_MATCH = re.compile(rb"\w+:([^\0]*)\0(\w+)\n")
_OLD_LINE = re.compile(rb"(?m)^(-|@@).*")  # of a patch; messages are indented


def no_key(
    git: Git, base: str, tree: str, changes: Sequence[Change], sources: Mapping[str, str]
) -> GateResult | None:
    """`sources` says, by fingerprint, where each of the run's keys came from."""
    paths = [change.path for change in changes if change.status != "D"]
    found = _keys_in(git, tree, paths, sources) if sources else {}
    # The user may have a key in an uncommitted file that the run edits.
    old_paths = [each.path for each in changes if each.path in found and each.status != "A"]
    before = _keys_in(git, base, old_paths, sources)
    new = {path: fresh for path in found if (fresh := found[path] - before.get(path, set()))}
    if not new:
        return None
    lines = [
        f"{one_line(path)}: from {listed(sorted({sources[each] for each in fingerprints}))}"
        for path, fingerprints in new.items()
    ]
    advice = (
        "These files hold a key of the user's. Replace it with a placeholder, or read it at run "
        "time. Do not repeat it in your reply."
    )
    return failed(f"found one in {listed(list(new), 3)}", advice, lines)


def no_key_in_submodules(
    git: Git, base: str, tree: str, sources: Mapping[str, str]
) -> GateResult | None:
    found = dict(_keys_in_submodules(git, base, tree, sources))
    if not found:
        return None
    lines = [f"{one_line(path)}: from {listed(sorted(each))}" for path, each in found.items()]
    advice = (
        "New commits of these submodules hold a key of the user's, in a file or a message. Make "
        "them again without it: a later commit is not enough. Do not repeat it in your reply."
    )
    return failed(f"found one in commits of {listed(list(found), 3)}", advice, lines)


def keys_in_history(git: Git, old: str | None, head: str, sources: Mapping[str, str]) -> set[str]:
    """The sources of the keys in the messages and added lines of the commits that `old` lacks."""
    history = git.data(
        *("log", "--format=%w(0,1,1)%B", "--encoding=UTF-8", "--no-show-signature", "--no-color"),
        *("--root", "-m", "-U0", "--text", "--no-textconv", "--no-ext-diff"),
        *(head, "--not", *([old] if old else []), "--"),
    )
    return sources_of(_OLD_LINE.sub(b"", history), sources)


def sources_of(data: bytes, sources: Mapping[str, str]) -> set[str]:
    """Where the keys in `data` came from."""
    found = map(keys.fingerprint, keys.current().found_in(data))
    return {sources[each] for each in found if each in sources}


def no_nested_work(unseen: Sequence[str], at_start: Collection[str]) -> GateResult | None:
    """Work in a repository within the project would be neither reviewed nor committed."""
    known = set(at_start)
    new = [path for path in dict.fromkeys(unseen) if path not in known]
    if not new:
        return None
    advice = (
        "Reviewers cannot see these, and a commit would lack them. If you made a repository within "
        "the project, delete its `.git`, so that its files join the change. Commit your edits of a "
        "submodule there, or undo them. If they are not yours, leave them, and ask the user."
    )
    lines = [one_line(path, 1000) for path in new]
    return failed(f"found work in a nested repository ({listed(new, 3)})", advice, lines)


def _keys_in_submodules(
    git: Git, base: str | None, tree: str, sources: Mapping[str, str]
) -> Iterator[tuple[str, set[str]]]:
    for path, (_, old, new) in differences(git, base, tree).items():
        if not (new and new.mode == SUBMODULE and (git.top / path / ".git").exists()):
            continue
        inner = Git(git.top / path)
        if not inner.resolve(f"{new.blob}^{{commit}}"):
            continue
        since = inner.resolve(f"{old.blob}^{{commit}}") if old else None
        # Of a new submodule, the history that was cloned is no part of the change.
        if found := keys_in_history(inner, since or "--remotes", new.blob, sources):
            yield path, found
        for deeper, found in _keys_in_submodules(inner, since, new.blob, sources):
            yield f"{path}/{deeper}", found


def _keys_in(
    git: Git, tree: str, paths: Sequence[str], fingerprints: Collection[str]
) -> dict[str, set[str]]:
    """By path, the fingerprints of the keys in each file or its name."""
    if not paths:
        return {}
    runs = {path: [os.fsencode(path)] for path in paths}
    named = paths if len(paths) <= _MOST_PATHS_NAMED else ()
    output = git.attempt(
        *("--literal-pathspecs", "-c", "grep.lineNumber=false", "-c", "grep.column=false"),
        *("grep", "--no-recurse-submodules", "--no-color", "-a", "-o", "-z", "-E"),
        *(f"[A-Za-z0-9]{{{keys.SHORTEST},}}", tree, "--", *named),
        variables={"LC_ALL": "C"},
    )
    if output.status not in (0, 1):
        raise MamError(f"git grep failed in {git.top}: {output.complaint}")
    for name, run in _MATCH.findall(output.stdout):
        runs.get(os.fsdecode(name), []).append(run)
    found = {
        path: set(map(keys.fingerprint, keys.current().found_in(b" ".join(each))))
        for path, each in runs.items()
    }
    return {path: own for path, each in found.items() if (own := each.intersection(fingerprints))}
