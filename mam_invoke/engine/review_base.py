"""What a resumed review is compared with, once the user may have rebased the branch."""

from mam_invoke.engine.run import Run
from mam_invoke.git.fork_points import fork_point
from mam_invoke.system.errors import MamError


def base_at(run: Run, head: str | None) -> str:
    """Newer commits of --base are no part of the change, unless it has got reviewed ones too."""
    state, git = run.state, run.store.git()
    base, ref = str(state.base), state.compared_with
    if not (ref and head and run.start.head) or head == run.start.head:
        return base
    try:
        old, new = (git.tree_of(fork_point(git, ref, each)) for each in (run.start.head, head))
    except MamError:  # the ref is gone
        return base
    if old != base:
        return base
    run.workspace.keep(state.id, f"base/{new}", new)
    return new
