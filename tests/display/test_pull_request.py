"""The Markdown report as a pull request's description."""

from mam_invoke.display import facts
from mam_invoke.display.report.pull_request import as_markdown
from tests.display.story import Story
from tests.harness.world import PASS, failing

ISSUE = "### Checklist\n\n- [x] I searched the issues\n\nUploads hang."


def creator_says(story, text, kind="build"):
    return story.reply(story.ask("creator", kind), None, text)


def test_the_latest_subject_of_the_first_commit_is_the_title(tmp_path):
    story = Story(tmp_path, task=ISSUE).round()
    assert facts.title(story.sight().state) == "Checklist"
    creator_says(story, "Done.\n\n[COMMIT] Retry uploads\n\nFirst try.").round()
    creator_says(story, "Done.\n\n[COMMIT] Stop retrying\n\nIt hung.", "fix")
    story.add("round_ended", outcome="approved").add("round_started", round=3, cause="follow_up")
    story._round = 3
    creator_says(story, "[COMMIT] Log it", "fix").end("interrupted")
    assert as_markdown(story.sight()).startswith(
        "## Interrupted: Stop retrying\n\nIt hung.\n\nLog it\n\n### Checks and reviews\n"
    )


def test_why_a_run_failed_on_this_machine_stays_here(tmp_path):
    story = Story(tmp_path).round().add("noted", text="Your own notes.txt is uncommitted")
    story.add("run_ended", outcome="failed", reason="Log in as ann@corp.example").crash()
    text = as_markdown(story.sight())
    assert text.startswith("## Failed: ") and "ann" not in text and "notes.txt" not in text


def writing(name):
    reply = f"Done.\n\n[COMMIT] Add {name}\n\nUsers asked for {name}."
    return [["write", name, "x"], ["reply", reply]]


def test_a_branch_is_described_by_all_its_runs_and_nothing_of_this_machine(world):
    seen = f'printf "[CHECKED] I read $PWD/one and $HOME/x\\n\\n{PASS}\\n[END $TURN]" > $REPLY_FILE'
    world.headless_agent("creator", build=[writing("one"), writing("two")])
    world.headless_agent("reviewer", review=[[["sh", seen]]])
    world.git("switch", "-qc", "topic")
    assert "No stored run" in world.inv("mam.report", "--base", "main", code=1).stderr
    world.loop("--commit", "--check", f"test -d {world.repo}", task=ISSUE)
    world.loop("--commit")
    world.git("commit", "-q", "--amend", "--no-edit", "--date=2020-01-01T00:00")
    world.git("commit", "-q", "--allow-empty", "-m", "By hand")
    text = world.inv("mam.report", "--format", "md", "--base", "main").stdout
    one, two, others = text.split("\n## ")
    assert one.startswith("## Add one\n\nUsers asked for one.\n\n### Checks and reviews\n")
    assert "reviewer: PASS" in one and "I read one and" in one and "amended" not in one
    assert two.startswith("Add two\n") and "amended after this review" in two
    assert others.endswith("- `By hand`\n")
    assert world.folder.name not in text and "token" not in text
    world.git("switch", "-qc", "squashed", "main")
    world.git("merge", "-q", "--squash", "topic")
    world.git("commit", "-q", "--no-edit")
    text = world.inv("mam.report", "--format", "md", "--base", "main").stdout
    assert "## Add one" in text and "## Add two" in text


def test_an_approved_tree_that_the_user_commits_is_described(world):
    world.headless_agent("creator", fix=[writing("two")])
    world.headless_agent("reviewer", review=[failing("Two is missing."), PASS])
    report = ("mam.report", "--format", "md", "--base", "main")
    world.git("switch", "-qc", "topic")
    world.write("one", "x")
    world.commit()
    world.inv("mam.review", "--base", "main", "--reviewer", "reviewer", code=2)
    assert "No stored run" in world.inv(*report, code=1).stderr
    world.resume("--creator", "creator")
    world.write("three", "unreviewed")
    world.commit()
    assert "No stored run" in world.inv(*report, code=1).stderr
    world.git("rm", "-q", "three")
    world.git("commit", "-q", "--amend", "-m", "My fix")
    text = world.inv(*report).stdout
    assert "**Approved:**" in text and "Two is missing." in text
    assert "My fix" not in text and "amended" not in text
