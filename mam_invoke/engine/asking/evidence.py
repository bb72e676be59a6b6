"""The parts of a request that come from the run: diffs, reports and commit messages."""

from collections.abc import Sequence

from mam_invoke.engine.run import Run
from mam_invoke.git.history import messages_since
from mam_invoke.git.linguist import generated_files
from mam_invoke.journal.round import Round
from mam_invoke.protocol.patches import lay_out, split_patch
from mam_invoke.protocol.requests import Diff, Report
from mam_invoke.protocol.tags import without_commit_message
from mam_invoke.system import limits
from mam_invoke.system.text import one_line

# What stands in a request itself. The rest is in files that it names.
SHOWN_DIFF_BYTES = 24_000
_SHOWN_BESIDE_GENERATED_BYTES = 9_000  # so that a request with a lock file stays under 20 kB
_SHOWN_SINCE_REVIEW_BYTES = 2_000  # beside a large change
_SHOWN_ACCOUNT_CHARACTERS = 3_000  # of all reports together, or all commit messages
_LEAST_OF_EACH = 300
_MOST_MESSAGES = 20
_MOST_FILES = 300


def store_diff(run: Run, old: str | None, new: str | None, name: str) -> str:
    """Write the patch into the run's folder and return `name`; nothing when there is none."""
    patch = run.workspace.diff(old, new) if old and new else None
    if not patch:
        return ""
    # Git calls a file text when its start holds no NUL; a request that quotes it must be text too.
    run.write(name, patch.replace("\0", "\ufffd"))
    return name


def files_of(run: Run, round_: Round) -> Diff | None:
    """Which files a round had changed since the run began."""
    return Diff(_listing(round_.changes)) if run.in_git else None


def whole_change(run: Run) -> Diff | None:
    round_ = run.round
    if not run.in_git:
        return None
    if round_.diff and not (run.stored.folder / round_.diff).is_file():
        store_diff(run, run.state.base, round_.tree, round_.diff)
    return _diff(run, round_.changes, round_.diff, SHOWN_DIFF_BYTES)


def since_last_review(run: Run, whole: Diff | None) -> Diff | None:
    earlier = next((r for r in reversed(run.state.rounds[:-1]) if r.verdicts), None)
    move = run.state.delivery.move
    if not earlier or not whole:
        return None
    if move and earlier.number <= move.round:
        return None  # it would show the commits of others as the creator's
    tree = run.round.tree
    since = run.changes(earlier.tree, tree)
    own = {path for _, path in (*earlier.changes, *run.round.changes)}
    changes = [(change.status, change.path) for change in since if change.path in own]
    users = [change.path for change in since if change.path not in own]
    before = run.workspace.with_paths_from(str(earlier.tree), tree, users)
    name = f"{run.round.snapshot}-since-{earlier.snapshot}.diff"
    room = SHOWN_DIFF_BYTES - len(whole.shown.encode())
    if whole.elsewhere or room < _SHOWN_SINCE_REVIEW_BYTES:
        room = _SHOWN_SINCE_REVIEW_BYTES
    return _diff(run, changes, store_diff(run, before, tree, name), room)


def reports(run: Run) -> list[Report]:
    """The creator's account of each round. The last one alone may say "I changed nothing"."""
    told = [Report(r.number, without_commit_message(r.report or "")) for r in run.state.rounds]
    told = [report for report in told if report.text]
    shown = []
    for report in told:
        is_the_work = report is told[-1] and not run.round.changes
        if not is_the_work:
            name = f"round-{report.round}-report.md"
            report = report._replace(text=_shortened(run, report.text, len(told), name))
        shown.append(report)
    return shown


def commit_messages(run: Run) -> list[str]:
    """Of the branch, when one is reviewed alone."""
    state = run.state
    if not (state.began_as_review and state.base):
        return []
    head = run.git.resolve("HEAD")  # by a later round, the user may have committed fixes
    messages = messages_since(run.git, state.base, head) if head else []
    if len(messages) > _MOST_MESSAGES:
        return [_shortened(run, "\n\n---\n\n".join(messages), 1, "commit-messages.txt")]
    return [
        _shortened(run, message, len(messages), f"commit-message-{number}.txt")
        for number, message in enumerate(messages, 1)
    ]


def _shortened(run: Run, text: str, one_of: int, name: str) -> str:
    room = max(_SHOWN_ACCOUNT_CHARACTERS // one_of, _LEAST_OF_EACH)
    if len(text) <= room + _LEAST_OF_EACH:
        return text
    run.write(name, text + "\n")
    return f"{text[:room]}\n\n(Cut here. All of it is in {run.path_for_agents(name)})"


def _diff(run: Run, changes: Sequence[tuple[str, str]], name: str, room: int) -> Diff:
    if not name:
        return Diff(_listing(changes, most=limits.DIFF_FILES))
    path = run.path_for_agents(name)
    content = path.read_bytes()
    patch = content.decode(errors="replace")
    parts = split_patch(patch)
    paths = [part.path for part in parts]
    generated = generated_files(run.git, str(run.state.base), paths) if paths else set()
    if generated:
        room = min(room, _SHOWN_BESIDE_GENERATED_BYTES)
    source_first = sorted(changes, key=lambda change: change[1] in generated)
    shown, elsewhere = lay_out(parts, generated, str(path), room)
    text = patch if len(content) <= SHOWN_DIFF_BYTES else ""
    return Diff(_listing(source_first), text, str(path), shown, elsewhere)


def _listing(changes: Sequence[tuple[str, str]], most: int = _MOST_FILES) -> list[str]:
    lines = [f"{status} {one_line(path, 1000)}" for status, path in changes[:most]]
    return lines + ([f"and {len(changes) - most} more"] if len(changes) > most else [])
