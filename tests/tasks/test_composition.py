"""The tasks among a user's own: mounted, chained, called from Python, and as the `mam` script."""

import json
import textwrap

import pytest

import mam_invoke
from tests.harness.world import PASS, failing

pytestmark = pytest.mark.headless

TEAM = ("--creator", "creator", "--task", "x")
HEAD = "import json\nfrom invoke import Collection, Exit, call, task\nimport mam_invoke\n"


def tasks(world, source):
    world.write("tasks.py", HEAD + textwrap.dedent(source))


def test_the_public_names():
    assert mam_invoke.__all__ == ["Result", "loop", "mount", "ns"]
    defaults = mam_invoke.ns.configuration()["mam"]
    assert (defaults["max_loop"], defaults["target_agent"]) == (3, None)
    assert set(mam_invoke.ns.tasks) == {"loop"}


def test_loop_calls_the_very_tasks_that_run_alone(world):
    world.agent("planner", "planner")
    world.agent("creator")
    world.agent("reviewer", review=[failing("one"), PASS])
    tasks(world, """
        from mam_invoke import ns

        @task
        def count(c):
            phases = [ns[f"mam.{name}"] for name in ("plan", "build", "review")]
            print([each.times_called for each in phases])

        ns.add_task(count)
    """)  # fmt: skip
    done = world.inv("loop", *TEAM, "--plan", "--reviewer", "reviewer", "count")
    assert done.stdout.endswith("[1, 2, 2]\n")


def test_the_phases_run_alone_and_carry_one_run_on(world):
    planner, creator = world.agent("planner", "planner"), world.agent("creator")
    reviewer = world.agent("reviewer", review=[failing("one"), PASS])
    planned = world.inv("mam.plan", *TEAM, "--json").result
    assert (planned["outcome"], creator.kinds) == ("planned", ["critique"])
    run = ("--run", planned["run"], "--json")
    assert "has built nothing yet" in world.inv("mam.review", *run, code=1).stderr
    (world.runs[0] / "plan.md").write_text("My own plan.")
    assert world.inv("mam.build", *run).result["outcome"] == "built"
    assert "My own plan." in creator.requests("build")[0]
    judged = world.inv("mam.review", *run, "--reviewer", "reviewer", code=2)
    assert judged.result["outcome"] == "rejected"
    assert world.inv("mam.build", *run).result["outcome"] == "built"
    assert world.inv("mam.review", *run).result["outcome"] == "approved"
    assert (planner.kinds, reviewer.kinds) == (["plan"], ["review", "review"])
    assert (creator.kinds, len(world.runs)) == (["critique", "build", "rebut", "fix"], 1)


def test_a_build_alone_fails_on_a_failed_check(world):
    world.agent("creator")
    done = world.inv("mam.build", *TEAM, "--check", "false", "--json", code=2)
    assert (done.result["outcome"], done.result["rounds"]) == ("rejected", 1)


@pytest.mark.parametrize(
    ("mounting", "loop", "resume"),
    [
        ("from mam_invoke import loop", "loop", "Next: mam resume"),
        ("ns = mam_invoke.mount(Collection(build))", "loop", "Next: inv mam.resume"),
        ("ns = Collection(build, ai=mam_invoke.mount(Collection()))", "ai.loop", "inv ai.mam.res"),
    ],
)
def test_beside_the_users_own_build_task(world, mounting, loop, resume):
    world.agent("creator", review=[PASS, failing("one")])
    world.configure(creator="creator", max_loop=1)
    tasks(world, f"@task\ndef build(c):\n    print('my own build')\n{mounting}\n")
    assert world.inv(loop, "--task", "x", "build").stdout.endswith("my own build\n")
    rejected = world.inv(loop, "--task", "x", "build", code=2)
    assert resume in rejected.stdout
    assert "my own build" not in rejected.stdout


def test_twice_in_one_command_line(world):
    a, b = world.agent("a", "creator"), world.agent("b", "creator")
    world.inv(
        "loop", "--creator", "a", "--reviewer", "b", "--task", "first",
        "loop", "--creator", "b", "--task", "second",
    )  # fmt: skip
    assert (a.kinds, b.kinds) == (["build"], ["review", "build", "review"])
    assert "second" in b.requests("build")[0]


def test_as_a_pre_task_and_a_post_task(world):
    creator = world.agent("creator")
    world.configure(creator="creator", task="configured")
    tasks(world, """
        from mam_invoke import loop

        @task(pre=[call(loop, "by call", max_loop=1)], post=[loop])
        def middle(c):
            print("middle")
    """)  # fmt: skip
    assert world.inv("middle").stdout.split("middle")[0].count("APPROVED") == 1
    assert ["by call" in r for r in creator.requests("build")] == [True, False]
    assert "configured" in creator.requests("build")[1]


def test_from_python_the_result_is_returned_or_carried_by_the_exit(world):
    world.agent("creator")
    world.agent("reviewer", review=[PASS, failing("one")])
    tasks(world, """
        import signal

        @task
        def twice(c):
            good = mam_invoke.loop(c, task="x", creator="creator", reviewer=["reviewer"])
            try:
                mam_invoke.loop(c, "y", creator="creator", reviewer="reviewer", max_loop=1)
            except Exit as bad:
                restored = signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
                typed = isinstance(good, mam_invoke.Result)
                finding = bad.result.findings[0].text
                print(json.dumps([good.outcome, bad.code, finding, restored, typed]))
            mam_invoke.loop(c, "z", creator="creator", max_lop=1)
    """)  # fmt: skip
    done = world.inv("twice", code=1)
    assert json.loads(done.stdout.splitlines()[-1]) == ["approved", 2, "one", True, True]
    assert "Did you mean 'max_loop'?" in done.stderr


def test_the_script_needs_no_tasks_file_and_reads_the_same_config(world):
    (world.repo / "tasks.py").unlink()
    (world.repo / "src").mkdir()
    world.agent("creator")
    world.write("invoke.yaml", "mam:\r\n  creator: creator\r\n".encode("utf-16"))
    done = world.inv("loop", "--task", "x", program="mam", cwd=world.repo / "src")
    assert "APPROVED" in done.stdout
    assert "inv " not in done.stdout
    assert "doctor" in world.inv("--help", program="mam").stdout


def test_the_script_and_inv_take_the_config_beside_the_tasks_file(world):
    world.agent("creator")
    world.configure(check=["false"])
    below = world.write("sub/invoke.yaml", "run: {echo: true}").parent
    for program in ("inv", "mam"):
        done = world.inv("--dry", "loop", *TEAM, "--json", program=program, cwd=below)
        assert done.result["options"]["check"] == ["false"]


@pytest.mark.parametrize(
    ("mounting", "command"),
    [("", "mam resume"), ("ns = mam_invoke.mount(Collection(show))", "inv mam.resume")],
)
def test_a_thread_names_commands_as_the_main_thread_does(world, mounting, command):
    tasks(world, f"""
        from concurrent.futures import ThreadPoolExecutor
        from mam_invoke.system.naming import invocation

        @task
        def show(c):
            print(ThreadPoolExecutor().submit(invocation, "resume").result())

        {mounting}
    """)  # fmt: skip
    assert world.inv("show").stdout == f"{command}\n"
