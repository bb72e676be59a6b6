"""What a review says becomes findings and notes, and nothing of it is lost."""

from tests.harness.world import FAIL, PASS, failing


def texts(result, field):
    return [each["text"] for each in result[field]]


def test_a_pass_that_keeps_a_finding_open_is_asked_for_again_with_the_reason(world):
    world.headless_agent("creator")
    still = "[FINDING F1 app.py:9] It leaks when `read` raises."
    script = [failing("app.py:1 leaks."), f"{still}\n{PASS}", f"{still}\n{FAIL}"]
    reviewer = world.headless_agent("reviewer", review=script)
    [finding] = world.loop("--max-loop", 2, "--max-rebut", 0, code=2).result["findings"]
    assert (finding["id"], finding["path"], finding["line"]) == ("F1", "app.py", 9)
    assert 'also kept F1 open ("It leaks when' in reviewer.requests("review")[2]
    assert "Decide whether those words stand in the way" in reviewer.requests("review")[2]


def test_an_objection_that_is_taken_back_stays_as_a_note(world):
    world.headless_agent("creator")
    world.headless_agent("reviewer", review=[f"1. [P1] This blocks the merge\n\n{PASS}", PASS])
    [note] = texts(world.loop().result, "notes")
    assert "This blocks the merge" in note


def test_a_failing_review_is_sorted_into_findings_and_notes(world):
    world.headless_agent("creator")
    review = (
        "I read the diff and ran the tests. There is one blocker, see below.\n\n"
        "- [P1] The key is logged.\n\n[NOTE work.txt:1] A name.\n\n"
        f"[FINDING {world.repo}/app.py:1] Wrong.\n\n[FINDING] Not blocking: a typo.\n\n{FAIL}"
    )
    world.headless_agent("reviewer", review=[review])
    result = world.loop("--max-loop", 1, "--max-rebut", 0, code=2).result
    assert texts(result, "findings") == ["Wrong.", "[P1] The key is logged."]
    assert texts(result, "notes") == ["A name.", "Not blocking: a typo."]
    assert [result[field][0]["path"] for field in ("findings", "notes")] == ["app.py", "work.txt"]


def test_a_finding_is_fixed_only_if_files_changed(world):
    world.headless_agent("creator", build=["It is a race."], fix=["It is a race, I insist."])
    world.headless_agent("reviewer", review=[failing("It is not."), PASS])
    world.loop("--max-rebut", 0)
    assert world.events("judged")[-1]["closed"] == {"F1": "withdrawn"}


def test_a_dismissed_finding_does_not_come_back(world):
    world.headless_agent("creator")
    again = f"[FINDING F1] I still dislike it.\n{FAIL}"
    reviewer = world.headless_agent("reviewer", review=[failing("Taste.", "A bug."), again])
    world.loop("--max-loop", 1, "--max-rebut", 0, code=2)
    result = world.resume("--dismiss", "F1", "--max-loop", 2).result
    assert (result["findings"], texts(result, "dismissed")) == ([], ["Taste."])
    assert texts(result, "notes") == ["I still dislike it."]
    assert "F1: Taste." in reviewer.requests("review")[1]


def test_dismissing_one_failure_without_a_reason_does_not_cover_another(world):
    world.headless_agent("creator")
    world.headless_agent("reviewer", review=[FAIL, PASS])
    world.headless_agent("other", review=[failing("A bug."), FAIL])
    world.loop("--reviewer", "other", "--max-loop", 1, "--max-rebut", 0, code=2)
    [finding] = world.resume("--dismiss", "F1", "--max-loop", 2, code=2).result["findings"]
    assert finding["reviewer"] == "other"
