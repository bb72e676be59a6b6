"""Which gates a run has."""

from collections.abc import Mapping

from mam_invoke.checks.command import CommandGate
from mam_invoke.checks.gate import Gate, Gates
from mam_invoke.checks.protect import ProtectGate
from mam_invoke.checks.prove import ProveGate
from mam_invoke.config.value import Options


def gates_for(options: Options, task_commands: Mapping[str, str]) -> Gates:
    commands = [
        CommandGate(
            check, task_commands.get(check, check), options.check_timeout, options.check_retries
        )
        for check in options.check
    ]
    on_tree: list[Gate] = []
    if options.protect:
        on_tree.append(ProtectGate(options.protect))
    if options.prove:
        on_tree.append(ProveGate(commands, options.tests))
    return Gates(commands, on_tree)
