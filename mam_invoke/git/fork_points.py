"""The commits that `--base` and `--head` mean."""

from mam_invoke.git.command import Git
from mam_invoke.system.errors import MamError, did_you_mean
from mam_invoke.system.text import one_line

_FEW_BRANCHES = 8


def commit_named(git: Git, flag: str, ref: str) -> str:
    commit = git.resolve(f"{ref}^{{commit}}")
    if commit:
        return commit
    branches = git("for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes")
    names = branches.split("\n")
    remote = [name for name in names if name.endswith(f"/{ref}")]
    hint = "`git branch -a` lists the branches."
    if ref and (remote or len(names) <= _FEW_BRANCHES):
        hint = did_you_mean(remote[0] if remote else ref, names)
    if not remote and shallow_hint(git):
        hint = "This clone is shallow, and may lack it. Fetch it, with its history."
    raise MamError(f"{flag} '{one_line(ref)}' names no commit. {hint}")


def fork_point(git: Git, base: str, head: str = "HEAD") -> str:
    """Where `head` left `base`. A local branch that is behind its upstream counts as up to date."""
    bases = [commit_named(git, "--base", base)]
    asked = git.attempt("rev-parse", "--verify", "--symbolic-full-name", f"{base}@{{upstream}}")
    upstream = asked.text.strip()
    # An upstream that holds `head` itself would leave nothing to look at.
    if upstream.startswith("refs/remotes/") and not git.is_ancestor(head, upstream):
        bases.append(upstream)
    output = git.attempt("merge-base", head, *bases)
    if output.status != 0:
        hint = shallow_hint(git) or "Give another."
        raise MamError(f"--base '{one_line(base)}' shares no history with {head}. {hint}")
    return output.text.strip()


def shallow_hint(git: Git) -> str:
    if git("rev-parse", "--is-shallow-repository") != "true":
        return ""
    return "This clone is shallow. Get its history with `git fetch --unshallow`."
