"""`mam.runs`: the list, the reviewers' figures, and pruning."""

from mam_invoke.commands import prune
from mam_invoke.display import run_list
from mam_invoke.display.standing import standings
from mam_invoke.git import repository
from mam_invoke.git.store import SnapshotStore
from mam_invoke.journal import event_file
from mam_invoke.journal.following import sight_all
from mam_invoke.journal.store import Store
from tests.display.story import Story
from tests.display.terminal import Terminal


def test_each_run_has_its_status_and_a_bad_journal_hides_no_other(world):
    assert "There is no run yet" in world.inv("mam.runs").stdout
    Story(world.repo, 1, days_ago=3.5, task="고쳐 주세요 \x1b[2J[red]\nnow").round().later(90).end()
    Story(world.repo, 2).crash()
    Story(world.repo, 3).add("turn_working", turn="unknown").end()
    newer = Story(world.repo, 4).end().stored.journal
    newer.write_text(newer.read_text().replace('"format": 1', '"format": 99'))
    Story(world.repo, 5).add("noted", text="x", at=None).end()
    Story(world.repo, 6).end().stored.journal.write_text('{"event": "x", "at": 1, "format": 1}\n')
    live = Story(world.repo, 7).go_live()

    listed = world.inv("mam.runs", "--json")
    statuses = [row["status"] for row in listed.result]
    assert statuses == ["live", *["unreadable"] * 4, "crashed", "approved"]
    assert "Upgrade mam_invoke" in listed.stderr and "journal.jsonl:2: " in listed.stderr
    oldest = world.inv("mam.runs").stdout.splitlines()[-1]
    assert " ".join(oldest.split()[1:]) == "approved your files 3d 1 1m30s 고쳐 주세요 [red]"
    live.crash()


def test_a_terminal_gets_the_newest_twenty_a_row_each(world):
    for number in range(25):
        Story(world.repo, number, task="아주 긴 작업 " * 30).end()
    rows = Terminal(world).run("inv", "mam.runs").finish().split("\n")
    assert [row[:20] for row in rows[1:21]] == [run.name for run in world.runs[:4:-1]]
    assert rows[21] == "and 5 older: inv mam.runs --limit 25"


def test_a_thousand_runs_are_each_read_once(tmp_path, monkeypatch):
    for number in range(1000):
        Story(tmp_path, number).end()
    read, catch_up = [], event_file.Reader.catch_up
    monkeypatch.setattr(event_file.Reader, "catch_up", lambda r: read.append(r.path) or catch_up(r))
    rows = list(map(run_list.run_row, standings(sight_all(Store(tmp_path / ".mam")), None)))
    assert len(rows) == len(read) == len(set(read)) == 1000


def test_stats_count_each_reviewers_findings_and_only_its_working_time(world):
    for number in (1, 2):
        story = Story(world.repo, number, reviewers=["noisy", "sharp"], days_ago=9).round()
        noisy, sharp = story.ask("noisy"), story.ask("sharp")
        story.later(10).reply(sharp, "FAIL").hold(noisy).later(500).add("turn_working", turn=noisy)
        story.later(20).end("interrupted").later(86400).resume().later(30).reply(noisy, "FAIL")
        owners = ["sharp", "noisy", "noisy", "noisy"]
        found = [(f"F{n}", owner, "Wrong.", "open") for n, owner in enumerate(owners, 1)]
        story.judge([*found, ("F5", "sharp", "By the way.", "note")])
        story.add("rebutted", disputes={"F2": "No.", "F3": "No."}, changed=False)
        story.judge(standing={"F3": "Yes."}, F1="fixed", F2="withdrawn", F4="superseded")
        story.end("rejected")
    unknown = dict.fromkeys(("input_tokens", "output_tokens", "cost_usd"))
    usage = {**unknown, "turns": 2, "unmeasured_turns": 2}
    both = {"runs": 2, "reviews": 2, "shown": 0, "dismissed": 0, "usage": usage}
    assert world.inv("mam.runs", "--stats", "--json").result == [
        {"reviewer": "sharp", **both, "findings": 2, "fixed": 2, "withdrawn": 0, "open": 0,
         "upheld": 0, "notes": 2, "seconds": 20},
        {"reviewer": "noisy", **both, "findings": 4, "fixed": 0, "withdrawn": 2, "open": 2,
         "upheld": 2, "notes": 0, "seconds": 120},
    ]  # fmt: skip
    assert world.inv("mam.runs", "--stats").stdout.partition("\n\n")[0].splitlines() == [
        "Reviewer  Runs  Reviews  Findings  Fixed  Withdrawn  Open   Time",
        "sharp        2        2         2      2          0     0    20s",
        "noisy        2        2         4      0          2     2  2m00s",
    ]


def test_pruning_takes_old_finished_runs_and_their_snapshots_only(world):
    outcomes = ["approved", "failed", "paused", "uncommitted", "interrupted", "rejected"]
    stories = [Story(world.repo, n, days_ago=40).end(each) for n, each in enumerate(outcomes)]
    stories += [Story(world.repo, 7, days_ago=40).crash(), Story(world.repo, 8).end("stalled")]
    stories += [Story(world.repo, 9).end(), live := Story(world.repo, 10, days_ago=40).go_live()]
    for story in stories:
        world.git("update-ref", f"refs/mam/{story.id}/start", "HEAD^{tree}")
    ids = [story.id for story in stories]

    assert "Nothing to prune" in world.inv("mam.runs", "--prune").stdout
    assert "Would delete 4 finished" in world.inv("--dry", "mam.runs", "--prune", "--keep=0").stdout
    old = world.inv("mam.runs", "--prune", "--older-than", "30", "--json").result["pruned"]
    assert old == [ids[5], ids[0]]
    assert ids[7] in world.inv("mam.runs", "--prune", "--keep", "1").stdout
    left = [id_ for id_ in ids if id_ not in (*old, ids[7])]
    assert [run.name for run in world.runs] == left
    assert SnapshotStore(world.repo).runs() == left
    live.crash()


def test_a_run_that_is_resumed_while_pruning_stays(tmp_path):
    story, here = Story(tmp_path).end("rejected"), repository.find(tmp_path)
    doomed = prune.prunable(here, keep=0, older_than_days=0)
    story.resume().crash()
    assert len(doomed) == 1 and prune.prune(here, doomed) == []
    assert story.stored.journal.exists()
