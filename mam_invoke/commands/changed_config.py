"""A resumed run keeps its options, so an edit of the config since its start has to be named."""

import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from mam_invoke.config import layers
from mam_invoke.config.layers import FLAG_LAYER, Layer
from mam_invoke.config.table import FLAGS, LIST_KINDS, Option, flag_of
from mam_invoke.config.value import Options
from mam_invoke.journal.state import RunState
from mam_invoke.system.text import one_line

_SETTLED_AT_THE_START = (
    *("task", "branch", "worktree", "land", "in_place"),
    *("planner", "plan", "plan_talk", "approve_plan"),
)


def warnings(earlier: RunState, options: Options, configured: Sequence[Layer]) -> Iterator[str]:
    if earlier.configured is None:  # version 0.1 recorded none
        return
    now, lowest_first = layers.digests(configured), [layers.defaults(), *reversed(configured)]
    values = {name: value for layer in lowest_first for name, value in layer.values.items()}
    for option in FLAGS:
        name = option.name
        is_edited = now.get(name) != earlier.configured.get(name)
        if not is_edited or name in _SETTLED_AT_THE_START or options.origins[name] == FLAG_LAYER:
            continue
        value = values.get(name) or option.off
        if value != getattr(options, name) and (flags := _flags(option, value)):
            yield (
                f"The config's `{name}` has changed, and this run keeps its own. To take the new "
                f"one, resume with {one_line(shlex.join(flags), 1000)}"
            )


def _flags(option: Option, value: Any) -> list[str]:
    flag, off = flag_of(option.name), flag_of(f"no_{option.name}")
    if option.kind == "switch":
        return [flag if value else off]
    if option.kind in LIST_KINDS:
        return [word for each in value for word in (flag, each)] or [off]
    return [] if value is None else [flag, f"{value:g}" if option.kind == "time" else str(value)]
