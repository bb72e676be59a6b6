"""Virtual environments for what is measured, kept from one run to the next."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CAO_RELEASE = "cli-agent-orchestrator==2.5.4"
NEXT_RELEASE = "create-next-app@15"


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mam-invoke-bench"


def product(cache: Path) -> Path:
    """Install this checkout from a wheel, with its bytecode, and return the `bin` folder."""
    programs = _environment(cache / "product")
    with tempfile.TemporaryDirectory() as source:
        # A build in the checkout would leave files there, and pick up those of earlier builds.
        for name in ("pyproject.toml", "setup.cfg", "README.md"):
            shutil.copy(ROOT / name, source)
        shutil.copytree(
            ROOT / "mam_invoke",
            Path(source, "mam_invoke"),
            ignore=shutil.ignore_patterns("__pycache__"),
        )
        _pip_install(programs, source)
    return programs


def cao(cache: Path) -> Path:
    programs = _environment(cache / "cao")
    _pip_install(programs, CAO_RELEASE)
    return programs


def next_app(cache: Path) -> Path:
    """The project that Next.js starts its users with, and its `node_modules`."""
    folder = cache / "next-app"
    if not (folder / "node_modules/.package-lock.json").exists():
        shutil.rmtree(folder, ignore_errors=True)
        options = ["--yes", "--ts", "--eslint", "--tailwind", "--use-npm", "--disable-git"]
        command = ["npx", "--yes", NEXT_RELEASE, folder.name, *options]
        subprocess.run(command, cwd=cache, stdout=subprocess.DEVNULL, check=True)
    return folder


def _environment(folder: Path) -> Path:
    if not (folder / "bin/pip").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    return folder / "bin"


def _pip_install(programs: Path, requirement: str) -> None:
    done = subprocess.run(
        [programs / "pip", "install", requirement], capture_output=True, text=True
    )
    if done.returncode != 0:
        raise RuntimeError(f"pip could not install {requirement}:\n{done.stdout}{done.stderr}")
