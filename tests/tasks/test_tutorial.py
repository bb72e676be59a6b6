"""The tutorial's own commands, against the output that its page shows."""

import re
from pathlib import Path

import pytest

from tests.harness.bare_machine import keep_only_git

pytestmark = pytest.mark.fresh_python

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/tutorial.md").read_text()
# What differs from one run to the next: ids, commits, times, and the padding around times.
VARYING = {
    r"\d{8}-\d{6}-[0-9a-f]{4}": "RUN",
    r"\b[0-9a-f]{12}\b": "COMMIT",
    r"\b(\d+m)?[\d.]+s\b": "TIME",
    r"(?<=\S) +": " ",
}


def without_what_varies(text):
    for pattern, word in VARYING.items():
        text = re.sub(pattern, word, text)
    return text


def is_shown(printed, shown):
    """A line that is only `...` stands for any lines."""
    lines = without_what_varies(shown).splitlines()
    pattern = "".join(r"(?:.*\n)*?" if line == "..." else re.escape(line) + "\n" for line in lines)
    return bool(re.fullmatch(pattern, without_what_varies(printed)))


def steps():
    for block in re.findall(r"```console\n(.*?)```", PAGE, re.DOTALL):
        for step in re.split(r"(?m)^\$ ", block)[1:]:
            command, _, shown = step.partition("\n")
            yield command, shown


def test_every_command_prints_what_the_page_shows(world):
    install, setup = re.search(r"```sh\n(.*?)\n(.*?)```", PAGE, re.DOTALL).groups()
    assert install == 'pip install "$CLONE"'  # test_packaging.py runs that
    world.inv("-ec", setup, program="bash", cwd=world.folder, env={"CLONE": str(ROOT)})
    shop = world.folder / "shop"
    cat = world.sh("sh", "-c", "command -v cat")
    keep_only_git(world)
    (world.folder / "bin/cat").symlink_to(cat)
    status = 0
    for command, shown in steps():
        script = f"(exit {status}); {command} 2>&1"
        done = world.inv("-c", script, program="bash", cwd=shop, code=None)
        status = done.process.returncode
        assert is_shown(done.stdout, shown), f"$ {command}\n{done.stdout}"
    assert "List the functions" in (world.folder / "report.html").read_text()


def test_other_output_is_noticed():
    shown = "...\nAPPROVED in 0.1s\n"
    assert is_shown("Round 1\nAPPROVED in 1m02s\n", shown)
    assert not is_shown("REJECTED in 0.1s\n", shown)
    assert not is_shown("APPROVED in 0.1s\nand more\n", shown)
