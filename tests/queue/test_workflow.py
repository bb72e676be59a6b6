"""The steps of the shipped CI workflow, each job in a clone of its own."""

import json
from pathlib import Path

import pytest
import yaml

WORKFLOW = yaml.safe_load((Path(__file__).parents[2] / "docs/queue-workflow.yml").read_text())
TODO = "# One\n- [x] old\n- [ ] item-a\n- [ ] item-b\n- [ ] item-c\n- [ ] item-d\n# Two\n- [ ] e\n"


def run_job(world, name, clone, code=0, **variables):
    job = WORKFLOW["jobs"][name]
    depth = [] if "with" in job["steps"][0] else ["--depth", "1"]
    folder = world.folder / clone
    world.git("clone", "-q", *depth, f"file://{world.folder}/origin.git", str(folder))
    (script,) = [step["run"] for step in job["steps"] if step.get("id") == name]
    env = {**WORKFLOW["env"], "CHECKLIST": "todo.md", "BRANCHES": "queue/7", **variables}
    bash = ("--noprofile", "--norc", "-eo", "pipefail", "-c", script)
    return world.inv(*bash, program="bash", cwd=folder, env=env, code=code)


def listed(world, clone):
    output = world.folder / f"{clone}.txt"
    run_job(world, "list", clone, GITHUB_OUTPUT=str(output))
    return json.loads(output.read_text().removeprefix("items="))


def test_the_workflow_lands_the_approved_items_that_pass_together(team, world):
    check = "! test -e item-a.txt -a -e item-d.txt"
    world.configure(creator="creator", reviewer="reviewer", max_loop=1, check=check)
    team.checklist(TODO)
    team.reject("item-c")
    world.git("clone", "-q", "--bare", ".", "../origin.git")

    assert listed(world, "list") == [2, 3, 4, 5]
    for item, code in {"2": 0, "3": 0, "4": 2, "5": 0}.items():
        run_job(world, "work", f"work-{item}", code, ITEM=item)
    assert "queue/7/5^: not landed" in run_job(world, "land", "land", code=2).stderr

    world.git("pull", "-q", "--ff-only", "../origin.git", "main")
    assert world.git("log", "-4", "--format=%s").splitlines() == [
        "Tick the landed items",
        "item-b",
        "item-a",
        "Commit",
    ]
    assert world.read("todo.md") == TODO.replace("[ ] item-", "[x] item-", 2)
    run_job(world, "land", "land-again", code=2)
    assert world.git("-C", "../origin.git", "rev-parse", "main") == world.git("rev-parse", "HEAD")
    assert listed(world, "list-again") == [4, 5]


@pytest.mark.parametrize("name", ["queue", "review"])
def test_a_workflow_suits_githubs_runners_and_publishes_no_logs(name):
    text = (Path(__file__).parents[2] / f"docs/{name}-workflow.yml").read_text()
    assert all("timeout-minutes" in job for job in yaml.safe_load(text)["jobs"].values())
    assert "--wait-timeout" in text and "upload-artifact" not in text
    assert "--allow-scripts=@anthropic-ai/claude-code" in text
    assert ("apparmor_restrict_unprivileged_userns=0" in text) is ("@openai/codex" in text)
    assert ("dependabot[bot]" in text) is ("on: pull_request" in text)


def test_one_variable_says_where_to_install_from(world):
    (script,) = [s["run"] for s in WORKFLOW["jobs"]["list"]["steps"] if s.get("id") == "install"]
    bash = ("-ec", f'pip() {{ echo "$1 <$2>"; }}\n{script}')
    unset = world.inv(*bash, program="bash", env={"MAM_SOURCE": ""}, code=1)
    assert "Set the repository variable MAM_SOURCE" in unset.stdout
    given = world.inv(*bash, program="bash", env={"MAM_SOURCE": "my wheels/a.whl"})
    assert given.stdout == "install <my wheels/a.whl>\n"
