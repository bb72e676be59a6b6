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
    assert f"```text\n{still}\n```" in reviewer.requests("review")[2]


def test_a_pass_beside_untagged_text_is_asked_about_and_then_keeps_it_as_one_note(world):
    world.headless_agent("creator")
    first = "Al guardar dos veces se borra el libro mayor; hay que corregirlo primero."
    second = "Me equivoqué:\n\n- no se  borra\n- está *bien*"
    script = [f"[NOTE] Replaced.\n\n{first}\n\n{PASS}", f"{second}\n\n{PASS}"]
    reviewer = world.headless_agent("reviewer", review=script)
    assert texts(world.loop().result, "notes") == [second]
    assert f"```text\n{first}\n```" in reviewer.requests("review")[1]


def test_each_flaw_has_its_own_ask_and_a_second_pass_beside_a_finding_fails(world):
    world.headless_agent("creator")
    finding = "An attacker could read other customers' invoices"
    both = f"[FINDING app.py:1] {finding}\n\n{PASS}"
    world.headless_agent("reviewer", review=[both, "Hm.", f"Hm.\n\n{PASS}", both])
    result = world.loop("--max-loop", 1, "--max-rebut", 0, "--commit", code=2).result
    assert (texts(result, "findings"), result["commit"]) == ([finding], None)
    replies = [(each.get("flaw"), each["verdict"]) for each in world.events("turn_replied")[1:]]
    assert replies == [("finding", None), ("no_verdict", None), ("untagged", None), (None, "FAIL")]


def test_untagged_text_beside_a_fail_reaches_the_creator_and_the_user(world):
    creator = world.headless_agent("creator")
    review = (
        "[CHECKED] The diff.\n\nThe key is logged.\n\n[NOTE work.txt:1] A name.\n\n"
        f"[FINDING {world.repo}/app.py:1] Wrong.\n\n[FINDING] Not blocking: a typo.\n\n{FAIL}"
    )
    world.headless_agent("reviewer", review=[review])
    result = world.loop("--max-loop", 2, code=2).result
    assert texts(result, "findings") == ["Wrong.", "Not blocking: a typo."]
    assert texts(result, "notes") == ["A name.", "The key is logged."]
    assert [result[field][0]["path"] for field in ("findings", "notes")] == ["app.py", "work.txt"]
    assert all("The key is logged." in creator.requests(kind)[0] for kind in ("rebut", "fix"))


def test_a_bare_fail_after_a_reply_with_no_verdict_keeps_its_reasons(world):
    world.headless_agent("creator")
    world.headless_agent("reviewer", review=["[FINDING] It leaks.", FAIL])
    result = world.loop("--max-loop", 1, "--max-rebut", 0, code=2).result
    assert texts(result, "findings") == ["It leaks."]


def test_a_dismissal_does_not_cover_untagged_text_beside_its_finding(world):
    world.headless_agent("creator")
    again = f"It also leaks.\n\n[FINDING F1] Taste.\n{FAIL}"
    world.headless_agent("reviewer", review=[failing("Taste.", "A bug."), again])
    world.loop("--max-loop", 1, "--max-rebut", 0, code=2)
    result = world.resume("--dismiss", "F1", "--max-loop", 2, code=2).result
    assert texts(result, "findings") == ["It also leaks."]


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
