"""The workflow that reviews pull requests."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.harness.bare_machine import fake_claude, keep_only_git
from tests.harness.world import PASS, failing

WORKFLOW = (Path(__file__).parents[2] / "docs/review-workflow.yml").read_text()
TITLE = '--dry "$(touch injected)" `x`'


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint_finds_nothing():
    done = subprocess.run(["actionlint", "-"], input=WORKFLOW, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize(
    ("review", "code", "places"), [(failing("app.py:1 Wrong."), 2, ["app.py"]), (PASS, 0, [])]
)
def test_its_shell_steps(world, review, code, places):
    keep_only_git(world)
    claude = fake_claude(world, review=[review])
    for installer in ("pipx", "npm"):
        world.write(f"../bin/{installer}", '#!/bin/sh\necho "$@"\n', executable=True)
    world.configure(check="touch ../../../../ran", setup="touch ../../../../ran")
    world.commit()
    base = world.git("rev-parse", "HEAD")
    world.write("app.py", "print('goodbye')\n")
    world.configure(profiles={"claude": {"headless": "touch ran"}})
    world.commit()
    head = world.git("rev-parse", "HEAD")
    world.git("checkout", "-q", "--detach", base)
    summary = world.folder / "summary.md"
    variables = {
        "BASE": base, "HEAD": head, "TITLE": TITLE, "MAM_SOURCE": "mam.whl", "CI": "true",
        "GITHUB_STEP_SUMMARY": str(summary), "RUNNER_TEMP": str(world.folder),
    }  # fmt: skip
    steps = yaml.safe_load(WORKFLOW)["jobs"]["review"]["steps"]

    for step, status in zip([step for step in steps if "run" in step], [0, code, 0], strict=True):
        world.inv("-e", "-c", step["run"], program="bash", env=variables, code=status)

    (request,) = claude.requests("review")
    assert "+print('goodbye')" in request
    assert TITLE in request
    assert [*world.folder.rglob("ran"), *world.folder.rglob("injected")] == []
    (run,) = json.loads((world.folder / "review.sarif").read_text())["runs"]
    locations = [result["locations"][0]["physicalLocation"] for result in run["results"]]
    assert [location["artifactLocation"]["uri"] for location in locations] == places
    assert ("Wrong." in summary.read_text()) is bool(places)
