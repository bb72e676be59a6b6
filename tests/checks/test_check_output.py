"""The part of a check's output that the creator gets."""

import pytest

from mam_invoke.checks.command import excerpt, run_check
from mam_invoke.git.checkout import Checkout
from mam_invoke.system import limits


def test_colours_bad_bytes_and_endless_lines_are_tamed(tmp_path):
    command = r"printf '\033[31mred\033[0m \377\0\n'; head -c 900000 /dev/zero | tr '\0' x; false"
    result = run_check(command, Checkout(tmp_path, None), tmp_path / "log", 60)
    assert result.excerpt.startswith("red \ufffd\nxxx")
    assert len(result.excerpt) < 10_000 < 900_000 < (tmp_path / "log").stat().st_size


@pytest.mark.parametrize("then", ["sleep 600", "true"])
def test_a_check_that_prints_past_the_limit_fails(tmp_path, monkeypatch, then):
    monkeypatch.setattr(limits, "CHECK_LOG_BYTES", limits.MIB)
    result = run_check(
        f"head -c 2000000 /dev/zero; {then}", Checkout(tmp_path, None), tmp_path / "log", 60
    )
    assert (result.passed, result.status) == (False, "was stopped after printing over 1 MiB")


def test_only_the_ends_of_a_huge_log_are_read(tmp_path):
    filler = "fine\n" * 300_000
    log = tmp_path / "log"
    log.write_text(f"first\n{filler}error in the middle\n{filler}late error\n{filler[:5000]}last\n")
    lines = [line for line in excerpt(log).split("\n") if line != "fine"]
    assert lines == ["first", "[...]", "late error", "[...]", "last"]
