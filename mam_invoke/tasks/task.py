"""What our tasks have in common: declared flags, a pre-task that sees them, and no tracebacks."""

import contextlib
import copy
import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from invoke.context import Context
from invoke.exceptions import Exit
from invoke.parser.argument import Argument
from invoke.tasks import Task

from mam_invoke.system.errors import Interrupted, MamError, os_problem
from mam_invoke.system.naming import invocation

if TYPE_CHECKING:
    from mam_invoke.display.console import Console
    from mam_invoke.journal.result import Result

Body = Callable[..., Any]


class RunExit(Exit):
    """`result` is None when no run was started."""

    def __init__(self, message: str | None, code: int, result: "Result | None" = None) -> None:
        super().__init__(message, code)
        self.result = result


@contextlib.contextmanager
def _keeping_bytecode() -> Iterator[None]:
    """Invoke turns it off for `tasks.py`. After uv's install, each command would recompile us."""
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, bool(sys.flags.dont_write_bytecode)
    try:
        yield
    finally:
        sys.dont_write_bytecode = before


class MamTask(Task[Body]):
    """`unlisted` names the options that it takes, but that its help does not offer."""

    def __init__(self, body: Body, flags: Sequence[Argument], unlisted: Sequence[str] = ()) -> None:
        super().__init__(body, positional=[], auto_shortflags=False)
        self.flags = list(flags)
        self._unlisted = unlisted

    def __deepcopy__(self, memo: object) -> "MamTask":
        """Every `inv` command copies its tasks. Our flags never change, so twins share them."""
        return copy.copy(self)

    def get_arguments(self, ignore_unknown_help: bool | None = None) -> list[Argument]:
        return list(self.flags)  # Invoke parses into copies

    @_keeping_bytecode()
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if not args or not isinstance(args[0], Context):
            raise TypeError(f"{self.name}() takes an Invoke Context as its first argument")
        # Invoke hands a `--help` to the positional argument that is still missing.
        if any(
            flag.positional and kwargs.get(str(flag.name)) in ("-h", "--help")
            for flag in self.flags
        ):
            return self.print_help(invocation(self.name))
        try:
            return self.perform(*args, **kwargs)
        except (MamError, OSError) as error:
            from mam_invoke.system.text import printable

            cause = os_problem(error) if isinstance(error, OSError) else str(error)
            raise RunExit(f"ERROR: {printable(cause)}", 1) from None
        except (KeyboardInterrupt, Interrupted) as signalled:
            raise RunExit("Interrupted.", 128 + getattr(signalled, "signal_number", 2)) from None

    def print_help(self, command: str) -> None:
        from mam_invoke.tasks.help import task_help

        listed = [flag for flag in self.flags if flag.name not in self._unlisted]
        console().say(task_help(command, inspect.getdoc(self) or "", listed))

    def perform(self, c: Context, /, *args: Any, **flags: Any) -> Any:
        return super().__call__(c, *args, **flags)


class RunTask(MamTask):
    """Keeps its pre-task for itself, since Invoke would give that task none of our flags.

    The body gets what the pre-task returns, or a live run when the loop calls it as a phase.
    """

    def __init__(
        self, body: Body, flags: Sequence[Argument], pre: list[MamTask], unlisted: Sequence[str]
    ) -> None:
        (self.normalize,) = pre
        super().__init__(body, [*self.normalize.flags, *flags], unlisted)

    @_keeping_bytecode()
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        from mam_invoke.engine.run import Run

        if len(args) == 2 and isinstance(args[1], Run):
            return Task.__call__(self, *args)  # its errors are for the run to turn into an outcome
        return super().__call__(*args, **kwargs)

    def perform(self, c: Context, /, task: str | None = None, **flags: Any) -> Any:
        return super().perform(c, self.normalize(c, task, goal=self.name, **flags))


def mam_task(*flags: Argument) -> Callable[[Body], MamTask]:
    return lambda body: MamTask(body, flags)


def run_task(
    *flags: Argument, pre: list[MamTask], unlisted: Sequence[str] = ()
) -> Callable[[Body], RunTask]:
    return lambda body: RunTask(body, flags, pre, unlisted)


def console(json_only: bool | None = False) -> "Console":
    from mam_invoke.display.console import Console

    return Console(bool(json_only))
