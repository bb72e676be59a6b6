"""Multi-Agent Mux for Invoke: plan, build and review with coding agents, headless or in tmux.

Only the names in `__all__` are public.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from invoke.collection import Collection

    from mam_invoke.journal.result import Result
    from mam_invoke.tasks.namespace import mount
    from mam_invoke.tasks.phases import loop

    ns: Collection

__all__ = ["Result", "loop", "mount", "ns"]

_HOMES = {
    "Result": "mam_invoke.journal.result",
    "loop": "mam_invoke.tasks.phases",
    "mount": "mam_invoke.tasks.namespace",
}


def __getattr__(name: str) -> Any:
    # Every `inv` command in a user's repo imports this, so each name loads only when asked for.
    from importlib import import_module

    if name not in __all__:
        raise AttributeError(f"module 'mam_invoke' has no attribute '{name}'")
    home = import_module(_HOMES.get(name, _HOMES["mount"]))
    globals()[name] = home.everything() if name == "ns" else getattr(home, name)
    return globals()[name]
