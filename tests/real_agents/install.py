"""Install private copies of the agent CLIs, so that the tests never touch the user's own."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from mam_invoke.agents.catalog import TESTED

from .home import fresh_environment
from .namespace import offline

# How the tests inside the namespace learn which copies to start.
INSTALLED_VARIABLE = "MAM_AGENTS_INSTALLED"


@dataclass(frozen=True)
class Release:
    registry: str
    package: str
    version: str


PINNED = {
    "claude": Release("npm", "@anthropic-ai/claude-code", TESTED["claude"]),
    "codex": Release("npm", "@openai/codex", TESTED["codex"]),
    "gemini": Release("npm", "@google/gemini-cli", TESTED["gemini"]),
    "opencode": Release("npm", "opencode-ai", TESTED["opencode"]),
    "hermes": Release("pypi", "hermes-agent", TESTED["hermes"]),
}


def cache_folder():
    if chosen := os.environ.get("MAM_AGENTS_CACHE"):
        return Path(chosen).resolve()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mam-invoke-agents"


def install(name, latest=False):
    """Return the version and the executable of one CLI, installing it if it is not there yet."""
    release = PINNED[name]
    version = _newest(release) if latest else release.version
    folder = cache_folder() / f"{name}-{version}"
    from_npm = release.registry == "npm"
    program = folder / ("node_modules/.bin" if from_npm else "bin") / name
    finished = folder / ".installed"
    if not (finished.exists() and program.exists()):
        print(f"Installing {release.package} {version} in {folder}", flush=True)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        (_npm_install if from_npm else _pip_install)(release.package, version, folder)
        finished.touch()
    return {"version": version, "program": str(program)}


def _newest(release):
    if release.registry == "npm":
        return _output("npm", "view", release.package, "version").strip()
    report = _output(
        *(sys.executable, "-m", "pip", "install", "--quiet", "--dry-run", "--no-deps"),
        *("--ignore-installed", "--report", "-", release.package),
    )
    return json.loads(report)["install"][0]["metadata"]["version"]


def _npm_install(package, version, folder):
    (folder / "package.json").write_text("{}")
    _output("npm", "install", "--prefix", str(folder), "--ignore-scripts", f"{package}@{version}")
    # An install script may start the CLI to see that it works, so it too runs offline.
    with tempfile.TemporaryDirectory() as scratch:
        environment = fresh_environment(Path(scratch), folder, "http://127.0.0.1:9", {})
        unshare, *rest = offline("npm", "rebuild", package)
        subprocess.run([shutil.which(unshare), *rest], cwd=folder, env=environment, check=True)


def _pip_install(package, version, folder):
    _output(sys.executable, "-m", "venv", str(folder))
    python = (str(folder / "bin/python"), "-I")  # or pip leaves out what PYTHONPATH offers
    _output(*python, "-m", "pip", "install", "--quiet", f"{package}=={version}")


def _output(*command):
    done = subprocess.run(command, check=False, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return done.stdout
