"""The report as one HTML file, with no script, and nothing to fetch."""

import time
from pathlib import Path

import jinja2
from markupsafe import Markup

from mam_invoke.display import cost, facts
from mam_invoke.display.next_steps import awaits_landing, next_steps
from mam_invoke.display.report.code import Highlighter
from mam_invoke.display.report.diffs import Patch, read_patch
from mam_invoke.display.report.places import Places
from mam_invoke.display.report.prose import Prose
from mam_invoke.display.report.timeline import Timeline
from mam_invoke.display.styles import tone
from mam_invoke.journal.following import Sighting
from mam_invoke.journal.round import Round
from mam_invoke.journal.turn import Turn
from mam_invoke.protocol.finding import Finding
from mam_invoke.system.text import counted, duration, printable

_TEMPLATES = Path(__file__).parent.with_name("templates")
_WHOLE = "Changes since the run began"
_MOODS = {"green": "good", "red": "bad", "yellow": "wait", "cyan": "busy"}


def as_html(run: Sighting) -> str:
    state, clock = run.state, facts.Clock(run.state, run.now)
    turns: dict[int, list[Turn]] = {number: [] for number in range(len(state.rounds) + 1)}
    for turn in state.turns.values():
        # The key of a round's step starts with its number; planning before any is "round" 0.
        turns[turn.round if turn.key[:1].isdigit() else 0].append(turn)
    highlighter = Highlighter()
    # The last round first, since the colouring may run out.
    patches = {r.number: _patches(run, r, highlighter) for r in reversed(state.rounds)}
    unread = facts.unread_guidance(run)
    is_settled = run.live or (run.status == "approved" and not awaits_landing(state))
    in_diffs = _findings_in_diffs(run, patches)
    return (
        _environment()
        .get_template("report.html")
        .render(
            run=run,
            state=state,
            clock=clock,
            title=facts.title(state),
            reason=facts.reason(state, run.live),
            obstacles=facts.further_obstacles(state, unread),
            answer=facts.answer(state),
            checked=facts.checked(state),
            usage=cost.of_run(state),
            usage_rows=cost.table_rows(cost.by_seat(state)),
            whole=_WHOLE,
            in_diffs=in_diffs,
            files_with_findings={key[:2] for key in in_diffs},
            ids_in_diffs={finding.id for findings in in_diffs.values() for finding in findings},
            started=time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(state.clock.started_at)),
            steps=[] if is_settled else next_steps(state, bool(unread)),
            fates=facts.fate_counts(state),
            timeline=Timeline(state, clock),
            turns=turns,
            patches=patches,
            plan_is_users=all(state.plan.text != turn.reply for turn in state.turns.values()),
            unread=unread,
        )
    )


def _environment() -> jinja2.Environment:
    """One for each page, since `Prose` colours only so much in all."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        finalize=_without_controls,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = [duration, counted, mood, cost.tokens, cost.money]
    filters += [facts.fate, facts.fate_words, facts.test_words, facts.round_result]
    environment.filters.update({each.__name__: each for each in filters}, prose=Prose())
    return environment


def _patches(run: Sighting, round_: Round, highlighter: Highlighter) -> list[tuple[str, Patch]]:
    """The diffs that the reviewers were given, each with its title."""
    folder, earlier = run.stored.folder, run.state.rounds[: round_.number - 1]
    names = [(_WHOLE, round_.diff)]
    reviewed = next((r for r in reversed(earlier) if r.verdicts), None)
    if reviewed:
        name = f"{round_.snapshot}-since-{reviewed.snapshot}.diff"
        names.insert(0, (f"Changes since round {reviewed.number}", name))
    found = ((title, read_patch(folder / Path(name).name, highlighter)) for title, name in names)
    return [(title, patch) for title, patch in found if patch]


def _findings_in_diffs(
    run: Sighting, patches: dict[int, list[tuple[str, Patch]]]
) -> dict[tuple[int, str, int], list[Finding]]:
    """By round, file and line. Line 0 is the file's top, for a line that the diff does not show.

    A finding stands in the whole diff of the round that raised it: later, its line may have moved.
    """
    shown = {
        (number, file.name): {row.number for row in file.rows if row.kind != "del"}
        for number, titled in patches.items()
        for title, patch in titled
        for file in patch.files
        if title == _WHOLE
    }
    places = Places(run)
    found: dict[tuple[int, str, int], list[Finding]] = {}
    for finding in run.state.findings.values():
        path = places.path_of(finding) or ""
        if (finding.round, path) in shown:
            line = finding.line if finding.line in shown[finding.round, path] else 0
            found.setdefault((finding.round, path, line or 0), []).append(finding)
    return found


def mood(word: str) -> str:
    return _MOODS.get(tone(word), "quiet")


def _without_controls(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
