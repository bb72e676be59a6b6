"""The `mam` script: the same tasks and the same `invoke.yaml`, with no `tasks.py`."""

import sys
from pathlib import Path

from invoke.exceptions import Exit, UnknownFileType
from invoke.executor import Executor
from invoke.program import Program

from mam_invoke.tasks import bare_task, phases, run_loop_flags
from mam_invoke.tasks.help import script_help
from mam_invoke.tasks.invoke_internals import ScriptConfig
from mam_invoke.tasks.namespace import GROUPS, TASKS, MamCollection

_TASKS = ("tasks.py", "tasks/__init__.py")
_CONFIGS = ("invoke.yaml", "invoke.yml", "invoke.json", "invoke.py")


class _Program(Program):
    def parse_collection(self) -> None:
        super().parse_collection()
        self.config.set_project_location(_config_folder())
        self.config.load_project()

    def parse_tasks(self) -> None:
        command, *words = self.core.unparsed or [""]
        if command in bare_task.COMMANDS:
            own = [each for each in self.collection.to_contexts() if each.name == command]
            words = bare_task.with_task_flag(words, [*own, self.initial_context])
            self.core.unparsed = [command, *words]
        super().parse_tasks()

    def update_config(self, merge: bool = True) -> None:
        try:
            super().update_config(merge)
        except UnknownFileType:
            raise Exit("ERROR: -f takes a .yaml, .yml, .json or .py file.") from None

    def print_help(self) -> None:
        print(script_help(GROUPS))

    def print_task_help(self, name: str) -> None:
        self.collection[name].print_help(f"{self.binary} {name}")
        raise Exit

    def print_version(self) -> None:
        from importlib.metadata import version

        print(f"mam {version('mam-invoke')}")


class _RunLoop(_Program):
    """`mam run-loop`, which `run_loop.sh` calls: `loop`, behind another parser."""

    def parse_core(self, argv: list[str] | None) -> None:
        self._flags = run_loop_flags.parse((argv or [])[2:])
        super().parse_core(["mam", *(["--dry"] if self._flags.pop("dry", False) else []), "loop"])

    def execute(self) -> None:
        Executor(self.collection, self.config, self.core).execute(("loop", self._flags))


def _config_folder() -> Path:
    """Where `inv` would find its config; with no tasks, the nearest one in this checkout."""
    folders = [Path.cwd(), *Path.cwd().parents]
    top = next((at for at, folder in enumerate(folders) if (folder / ".git").exists()), None)
    within = folders if top is None else folders[: top + 1]
    for names in (_TASKS, _CONFIGS):
        for folder in within:
            if any((folder / name).is_file() for name in names):
                return folder
    return folders[top or 0]


def main(argv: list[str] | None = None) -> None:
    namespace = MamCollection(phases.loop, *TASKS)
    words = sys.argv[1:] if argv is None else argv
    kind = _RunLoop if words[:1] == ["run-loop"] else _Program
    kind(namespace=namespace, name="mam", binary="mam", config_class=ScriptConfig).run(
        ["mam", *words]
    )
