"""Which tracked files a tool wrote, so that a reviewer need not read them line by line."""

import os
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from mam_invoke.git.command import Git
from mam_invoke.git.trees import scratch_index

_GENERATED_NAME = re.compile(
    r"""
    .*\.lock | .*\.lockb | .*\.lockfile | .*[-.]lock\.(json|ya?ml|hcl) | pylock\.(.*\.)?toml
    | npm-shrinkwrap\.json | go\.(work\.)?sum | Package\.resolved | \.pnp\.c?js
    | .*\.min\.(js|css) | .*\.(js|css)\.map | .*_pb2(_grpc)?\.pyi? | .*\.pb\.(go|cc|h)
    """,
    re.VERBOSE,
)


def generated_files(git: Git, tree: str, paths: Sequence[str]) -> set[str]:
    """Those with such a name, unless `linguist-generated` says otherwise.

    The attributes are those of `tree`, so that a change cannot mark its own source as generated.
    """
    found = {path for path in paths if _GENERATED_NAME.fullmatch(PurePosixPath(path).name)}
    folders = {folder for path in paths for folder in PurePosixPath(path).parents}
    if not any(os.path.exists(git.top / folder / ".gitattributes") for folder in folders):
        return found
    with scratch_index() as index:
        git("read-tree", "--no-sparse-checkout", tree, index=index)
        command = ("check-attr", "--cached", "-z", "--stdin", "linguist-generated")
        fields = git(*command, index=index, stdin=os.fsencode("\0".join(paths))).split("\0")
    for path, value in zip(fields[::3], fields[2::3], strict=False):
        if value in ("set", "true"):
            found.add(path)
        elif value in ("unset", "false"):
            found.discard(path)
    return found
