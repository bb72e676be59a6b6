from pathlib import Path

import pytest

from mam_invoke.landing.commit_text import compose

FOLDERS = [Path("/src/app"), Path("/src/app/.mam/worktrees/w")]
URL = "https://example.invalid/" + "x" * 80


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("word " * 20, "word " * 13 + "word\n" + "word " * 5 + "word"),
        ("- " + "word " * 15 + "\n- next", "- " + "word " * 13 + "word\n  word\n- next"),
        (f"See {URL}", f"See\n{URL}"),
        ("Run:\n```sh\nmake  all\n```", "Run:\n\n    make  all"),
        ("Here is what changed: it retries.", "Here is what changed: it retries."),
        ("Done! Let me know.", "Done! Let me know."),
        ("In /src/app/a.py and /src/app/.mam/worktrees/w/b.py", "In a.py and b.py"),
        ("Not /src/apple/a.py, in /src/app.", "Not /src/apple/a.py, in the repository."),
        ("It fails. See /src/app/check.log.", "It fails. See check.log."),
        ("Why.\n\nReviewed-by: nobody\nMam-Run: 1", "Why."),
        ("Red \x1b[31mtext\n\n---\n\nMore", "Red text\n\nMore"),
    ],
)
def test_the_body(body, expected):
    message = compose(f"Subject\n\n{body}", ["Ours: 1"], FOLDERS)
    assert message == f"Subject\n\n{expected}\n\nOurs: 1\n"


def test_the_creators_trailers_join_ours():
    message = compose("#12 fix it\n\nFixes: #12\nSigned-off-by: A <a@b>", ["Ours: 1"], FOLDERS)
    assert message == "#12 fix it\n\nFixes: #12\nSigned-off-by: A <a@b>\nOurs: 1\n"
