"""`mam.init`: the files that let people, scripts and agents start a loop in a repo."""

import hashlib
import re
import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mam_invoke.commands import project_tasks
from mam_invoke.config.value import Options
from mam_invoke.system import files, limits
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import Say, appended, decode
from mam_invoke.system.yamltext import scalar
from mam_invoke.team.default_roles import example_arguments

SKILL = Path(".agents/skills/multi-agent-mux-loop")
_TEMPLATES = Path(__file__).parent / "templates"
_SUMMARY = "Have tmux agents plan, build and review a task"
_NEW_TASKS = "from invoke import Collection\n\nns = Collection()  # your own tasks go here\n\n"
_MOUNTING = """\
try:
    import mam_invoke
except ModuleNotFoundError:  # the other tasks work without it
    pass
else:
    {}
"""
_MOUNT_BESIDE_PLAIN_TASKS = (
    "import sys\n\n    from invoke import Collection\n\n"
    "    ns = mam_invoke.mount(Collection.from_module(sys.modules[__name__]))"
)
_USUAL_CHECKS = {
    "tox.ini": "tox",
    "package.json": "npm test",
    "Cargo.toml": "cargo test",
    "go.mod": "go test ./...",
    "Makefile": "make test",
}
# SHA-256 of files as earlier releases wrote them. Nobody has edited these, so they can be replaced.
_OUTDATED = {
    "b212a85f17d6ea98aa991ab62fd64966cd7659079ad3c14b687e220caf5fe490",
    "d4000c6275c45331526a06dc7c768af8ef0c4aaf26b4f2563b1d41838714b699",
}
_INSTALL_LINE = re.compile(r"^installed_in=.*$", re.MULTILINE)


class _Setup(NamedTuple):
    root: Path
    dry: bool
    say: Say

    def report(self, action: str, path: Path, note: str = "") -> None:
        shown = path.relative_to(self.root) if path.is_relative_to(self.root) else path
        self.say(f"{action:<12}{shown}{note}")

    def write(self, path: Path, data: bytes, verb: str = "write") -> None:
        if not self.dry:
            path.parent.mkdir(parents=True, exist_ok=True)
            files.replace_file(path, data)
            if path.suffix == ".sh":
                path.chmod(0o755)
        done = {"write": "wrote", "add to": "added to"}[verb]
        self.report(f"would {verb} " if self.dry else done, path)


def set_up(
    root: Path, tasks_folder: Path, options: Options, force: bool, dry: bool, say: Say
) -> None:
    """`force` never applies to tasks.py or the config, which are only ever added to."""
    setup = _Setup(root, dry, say)
    for name, text in _agent_files():
        path = root / name
        present = _read(path) if path.exists() else None
        if present == text:
            setup.report("unchanged", path)
        elif present is None or force or _is_ours(present, text):
            setup.write(path, text.encode("utf-8", "surrogateescape"))
        else:
            setup.report("kept", path, " (it differs from ours; --force replaces it)")
    tasks = project_tasks.tasks_file(tasks_folder)
    test = project_tasks.test_task(tasks)
    usual = (check for name, check in _USUAL_CHECKS.items() if (tasks_folder / name).exists())
    _set_up_config(setup, tasks_folder, f"task:{test}" if test else next(usual, "pytest"))
    if not tasks:
        setup.write(tasks_folder / "tasks.py", (_NEW_TASKS + _mounting("ns")).encode())
    elif "mam_invoke" in _read(tasks):
        setup.report("unchanged", tasks)
    else:
        setup.report("kept", tasks, ". For `inv loop`, add these lines at its end:")
        say("\n" + textwrap.indent(_mounting(project_tasks.collection_name(tasks)), "    "))
    say(f"Next: {invocation('loop')} {example_arguments(options)}")
    say(f"Or, for agents in tmux: {invocation('up')}")


def _agent_files() -> Iterator[tuple[Path, str]]:
    shim = _template("run_loop.sh").replace("@BIN@", shlex.quote(str(_scripts_folder())))
    yield SKILL / "scripts/run_loop.sh", shim
    yield SKILL / "SKILL.md", _template("SKILL.md")
    yield Path(".agents/MULTI_AGENT_RULES.md"), _template("MULTI_AGENT_RULES.md")
    gemini, claude = (
        _template("command.md").replace("@ARGUMENTS@", mark) for mark in ("{{args}}", "$ARGUMENTS")
    )
    toml = f"description = \"{_SUMMARY}\"\nprompt = '''\n{gemini}'''\n"
    # Gemini makes the skill a command too, and renames both when two have the same name.
    yield Path(f".gemini/commands/{SKILL.name}/run.toml"), toml
    hint = 'argument-hint: "--creator NAME --reviewer A,B --task TEXT"'
    markdown = f"---\ndescription: {_SUMMARY}\n{hint}\n---\n\n{claude}"
    yield Path(f".claude/commands/{SKILL.name}.md"), markdown


def _scripts_folder() -> Path:
    beside_python = Path(sys.executable).with_name("mam")
    script = beside_python if beside_python.exists() else shutil.which("mam")
    return Path(script or beside_python).parent


def _template(name: str) -> str:
    return (_TEMPLATES / name).read_text("utf-8")


def _read(path: Path) -> str:
    return decode(files.read_bytes(path, limits.YAML_BYTES), errors="replace")


def _is_ours(present: str, text: str) -> bool:
    """A shim from another machine is still ours, and so is a file of an earlier release."""
    if _INSTALL_LINE.sub("", present) == _INSTALL_LINE.sub("", text):
        return True
    return hashlib.sha256(present.encode()).hexdigest() in _OUTDATED


def _set_up_config(setup: _Setup, folder: Path, check: str) -> None:
    section = _template("invoke.yaml").replace("@CHECK@", scalar(check))
    # Invoke reads only the first that exists, so a new invoke.yaml would hide the others.
    candidates = [folder / f"invoke.{suffix}" for suffix in ("yaml", "yml", "json", "py")]
    path = next(filter(Path.exists, candidates), candidates[0])
    if not path.exists():
        setup.write(path, section.encode())
    elif re.search(r"""^[#\s{]*["']?mam["']?\s*[:=]""", _read(path), re.MULTILINE | re.IGNORECASE):
        return setup.report("unchanged", path)
    elif path.suffix in (".json", ".py"):
        setup.report("kept", path, ". Give it a 'mam' section like this one:")
    else:
        setup.write(path, appended(path.read_bytes(), "\n" + section), "add to")
    return setup.say("".join(f"\n    {line}" for line in section.splitlines()) + "\n")


def _mounting(collection: str | None) -> str:
    return _MOUNTING.format(
        f"mam_invoke.mount({collection})" if collection else _MOUNT_BESIDE_PLAIN_TASKS
    )
