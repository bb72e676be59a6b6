"""An edit can be found in a file, put back into it and taken out of it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mam_invoke.in_place import line_edits


def lines(words):
    return [f"{word}\n".encode() for word in words.split()]


@pytest.mark.parametrize(
    ("before", "after", "now", "merged", "gave_way"),
    [
        ("a b", "a b mine", "a b run", "a b mine run", False),
        ("a", "a mine", "run", "run mine", False),
        ("a b c", "a MINE c", "a b c run", "a MINE c run", False),
        ("a b c", "a MINE c", "a RUN c", "a MINE c", True),
        ("a b c", "a c", "a b c run", "a c run", False),
        ("a b", "m1 a b m2", "m1 run a b", "m1 run a b m2", False),
        ("", "m1 m2", "run", "m1 m2", True),
        ("", "m1 m2", "m1 run m2", "m1 run m2", False),
    ],
)
def test_putting_back(before, after, now, merged, gave_way):
    assert line_edits.put_back(*map(lines, (before, after, now))) == (lines(merged), gave_way)


def test_a_last_line_without_a_newline_is_not_glued_to_the_next():
    merged, _ = line_edits.put_back([b"a\n"], [b"a\n", b"mine"], [b"a\n", b"run"])
    assert b"".join(merged) == b"a\nmine\nrun"


@pytest.mark.parametrize(
    ("now", "rest", "took_more"),
    [
        ("a x y z", "a", False),
        ("a x z", "a", False),
        ("mine a x y z more", "mine a more", False),
        ("a x MINE z", "a", True),
    ],
)
def test_taking_out(now, rest, took_more):
    taken = line_edits.take_out(lines("a"), lines("a x y z"), lines(now))
    assert taken == (lines(rest), took_more)


@pytest.mark.parametrize(
    ("after", "now", "damaged"),
    [
        ("a b } mine", "mine a b } run", False),
        ("a b } mine", "a b } run", True),
        ("a }", "a b }", True),
        ("a b", "a b run }", False),
    ],
)
def test_damage(after, now, damaged):
    assert bool(line_edits.damage(lines("a b }"), lines(after), lines(now))) is damaged


files = st.lists(st.sampled_from(lines("a b c d e")), max_size=8)


@given(files, files, files)
def test_an_edit_alone_goes_in_and_out_exactly_and_no_new_line_is_lost(before, after, now):
    assert line_edits.put_back(before, after, before) == (after, False)
    assert line_edits.put_back(before, after, after) == (after, False)
    assert line_edits.take_out(before, after, after) == (before, False)
    assert b"mine\n" in line_edits.put_back(before, [*after, b"mine\n"], now)[0]
