"""Whether a checkout of ours holds what a fresh one lacks: packages, a build, an empty folder."""

import os
from pathlib import Path

from mam_invoke.checkouts import venvs
from mam_invoke.git.checkout import Checkout
from mam_invoke.git.command import Git
from mam_invoke.in_place import generated


def are_in(checkout: Checkout) -> bool:
    top = checkout.tree
    ignored = Git(top)(
        "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
    )
    if any(_is_built(top, path) for path in ignored.split("\0") if path.endswith("/")):
        return True
    untracked = Git(top)("ls-files", "-z", "--others", "--exclude-standard", "--directory")
    if any(_is_empty(top / path) for path in untracked.split("\0") if path.endswith("/")):
        return True
    # The thin virtualenv for the one on PATH may lie outside the checkout.
    active = checkout.variables.get("VIRTUAL_ENV")
    return bool(active and venvs.has_packages(Path(active)))


def _is_empty(folder: Path) -> bool:
    return not any(names for _, _, names in os.walk(folder))


def _is_built(top: Path, folder: str) -> bool:
    if venvs.is_venv(top / folder):
        return venvs.has_packages(top / folder)
    return generated.holds_packages(top, folder) or generated.is_build_folder(folder)
