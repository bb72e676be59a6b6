"""The part of a check's output that the creator gets."""

from mam_invoke.checks.command import run_check
from mam_invoke.git.checkout import Checkout
from mam_invoke.system import limits


def test_colours_bad_bytes_and_endless_lines_are_tamed(tmp_path):
    command = r"printf '\033[31mred\033[0m \377\0\n'; head -c 900000 /dev/zero | tr '\0' x; false"
    result = run_check(command, Checkout(tmp_path, None), tmp_path / "log", 60)
    assert result.excerpt.startswith("red \ufffd\nxxx")
    assert len(result.excerpt) < 10_000 < 900_000 < (tmp_path / "log").stat().st_size


def test_a_check_that_prints_without_end_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "CHECK_LOG_BYTES", limits.MIB)
    result = run_check(
        "head -c 2000000 /dev/zero; sleep 600", Checkout(tmp_path, None), tmp_path / "log", 60
    )
    assert (result.passed, result.status) == (False, "was stopped after printing over 1 MiB")
