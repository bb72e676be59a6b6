"""Install the agent CLIs, then run this folder's tests where loopback is the only network.

python -m tests.real_agents [--latest] [pytest arguments]
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from .install import INSTALLED_VARIABLE, PINNED, install
from .namespace import offline

WORKERS = 3  # much of a test is waiting for a CLI, so this suits two cores too


def main():
    parser = argparse.ArgumentParser(
        prog="python -m tests.real_agents",
        epilog="Other arguments go to pytest.",
        allow_abbrev=False,
    )
    parser.add_argument("--latest", action="store_true", help="test the newest releases")
    options, for_pytest = parser.parse_known_args()
    if missing := [name for name in ("unshare", "npm", "tmux", "git") if not shutil.which(name)]:
        return f"These tests need Linux and, on PATH: {', '.join(missing)}"
    if subprocess.run(offline("true"), check=False).returncode:
        return "These tests need a network namespace: allow user namespaces, or run them as root."

    with ThreadPoolExecutor() as pool:
        copies = pool.map(partial(install, latest=options.latest), PINNED)
        installed = dict(zip(PINNED, copies, strict=True))
    print(", ".join(f"{name} {copy['version']}" for name, copy in installed.items()), flush=True)

    if not any(Path(argument.split("::")[0]).suffix == ".py" for argument in for_pytest):
        for_pytest.append(str(Path(__file__).parent))
    os.environ[INSTALLED_VARIABLE] = json.dumps(installed)
    command = offline(sys.executable, "-m", "pytest", "--numprocesses", WORKERS, *for_pytest)
    return subprocess.run(command, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
