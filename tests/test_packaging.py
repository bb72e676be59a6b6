"""The package as users get it: installed, and run outside the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import tarfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*argv, cwd=None):
    done = subprocess.run([*map(str, argv)], cwd=cwd, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("form", ["release", "git"])
def test_it_installs_and_runs_the_demo(world, form):
    source, site = world.folder / "source", world.folder / "site"
    shutil.copytree(
        ROOT,
        source,
        ignore=shutil.ignore_patterns(".*", "build", "dist", "*.egg-info"),
    )
    if form == "git":
        for command in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "All")):
            world.git(*command, cwd=source)
        target = f"git+file://{source}"
    else:
        # This builds the sdist, and then the wheel from it, as installing the sdist would.
        run(sys.executable, "-m", "build", "--no-isolation", cwd=source)
        (sdist,), (target,) = (source.glob(f"dist/*.{kind}") for kind in ("tar.gz", "whl"))
        with tarfile.open(sdist) as archive:
            assert {"tasks.py", "tox.ini"} <= {Path(name).name for name in archive.getnames()}
    offline = ("--no-deps", "--no-index", "--no-build-isolation")
    run(sys.executable, "-m", "pip", "install", *offline, "--target", site, target)

    def shipped(package):
        files = (path for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc")
        return {path.relative_to(package) for path in files}

    assert shipped(site / "mam_invoke") == shipped(source / "mam_invoke")
    # -S keeps an editable install of the checkout out of sight.
    path = {"PYTHONPATH": f"{site}:{sysconfig.get_path('purelib')}"}
    done = world.inv("-S", site / "bin/mam", "demo", program=sys.executable, env=path)
    assert "APPROVED" in done.stdout
