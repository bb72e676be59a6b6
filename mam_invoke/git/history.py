"""The commits of a branch that is under review."""

from mam_invoke.git.command import Git
from mam_invoke.system import limits

_DEEPEST = 2000


def messages_since(git: Git, tree: str, head: str) -> list[str]:
    """Oldest first, from the latest commit that has `tree` up to `head`. Merges are left out."""
    ancestors = git("rev-list", f"--max-count={_DEEPEST}", "--format=%T", head).split()
    pairs = zip(ancestors[1::3], ancestors[2::3], strict=True)  # "commit", its id, its tree
    start = next((commit for commit, its_tree in pairs if its_tree == tree), head)
    if start == head:
        return []
    options = ("--reverse", "--no-merges", "--no-show-signature", "--encoding=UTF-8", "-z")
    command = ("log", *options, "--format=%B", f"{start}..{head}", "--")
    log = git.text(*command, most_output=limits.DIFF_BYTES)
    return [message.strip() for message in log.split("\0") if message.strip()]
