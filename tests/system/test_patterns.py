"""Which paths a pattern matches."""

import unicodedata

import pytest

from mam_invoke.config.value import DEFAULT_TESTS
from mam_invoke.system.patterns import IgnorePatterns, Patterns


def test_patterns_read_as_a_gitignore_does():
    patterns = Patterns(["# why", "tests/", "/docs/*.md", "!docs/open.md", "café"])
    paths = ["a/tests/b/c.py", "docs/a.md", unicodedata.normalize("NFD", "café/x")]
    others = ["tests", "docs/deep/a.md", "a/docs/a.md", "docs/open.md", "# why"]
    assert [path for path in paths + others if patterns.matches(path)] == paths


@pytest.mark.parametrize(
    ("pattern", "path"),
    [("build/*.o", "build/a/b.o"), ("#*#", "a/#b#"), ("out/", "a/out"), ("*.log", "a.log/b")],
)
def test_an_ignore_pattern_is_a_shell_glob(pattern, path):
    assert IgnorePatterns([pattern]).matches(path)
    assert not IgnorePatterns([pattern]).matches("src/build/a.o")


def test_the_usual_test_names():
    tests = ["test_a.py", "p/a_test.go", "a.test.tsx", "src/test/A.java", "ATests.cs", "a_spec.rb"]
    others = ["latest.py", "src/contest.go", "attestation/a.py", "inspect.rb", "Request.java"]
    assert [path for path in tests + others if Patterns(DEFAULT_TESTS).matches(path)] == tests
