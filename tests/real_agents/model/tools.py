"""Each CLI's own name and arguments for reading, writing and running."""

from dataclasses import dataclass
from shlex import quote

from .steps import Delete, Move, Read, Shell, Use, Write


@dataclass
class Call:
    name: str
    arguments: dict | str


# Reading tool, writing tool, shell tool, and what they call the path.
_NAMES = {
    "claude": ("Read", "Write", "Bash", "file_path"),
    "gemini": ("read_file", "write_file", "run_shell_command", "file_path"),
    "opencode": ("read", "write", "bash", "filePath"),
    "hermes": ("read_file", "write_file", "terminal", "path"),
}


def tool_call(cli, step):
    if isinstance(step, Use):
        return Call(step.tool, step.arguments)
    if isinstance(step, Delete | Move):
        return _file_call(cli, step)
    if cli == "codex":
        return _codex_call(step)
    read, write, shell, path = _NAMES[cli]
    if isinstance(step, Read):
        return Call(read, {path: str(step.path)})
    if isinstance(step, Write):
        return Call(write, {path: str(step.path), "content": step.text})
    return Call(shell, {"command": step.command, "description": "Run a command"})


def _file_call(cli, step):
    path = quote(str(step.path))
    command, header = f"rm {path}", f"Delete File: {step.path}"
    if isinstance(step, Move):
        command, header = f"mv {path} {quote(str(step.to))}", f"Move File: {step.path} -> {step.to}"
    if cli == "hermes":
        patch = f"*** Begin Patch\n*** {header}\n*** End Patch"
        return Call("patch", {"mode": "patch", "patch": patch})
    return tool_call(cli, Shell(command))


def _codex_call(step):
    if isinstance(step, Read):
        return Call("exec_command", {"cmd": f"cat {quote(str(step.path))}", "login": False})
    if isinstance(step, Write):
        lines = "".join(f"+{line}\n" for line in step.text.splitlines())
        patch = f"*** Begin Patch\n*** Add File: {step.path}\n{lines}*** End Patch\n"
        return Call("apply_patch", patch)
    arguments = {"cmd": step.command, "login": False}
    if step.outside_sandbox:
        arguments |= {"sandbox_permissions": "require_escalated", "justification": "May I?"}
    return Call("exec_command", arguments)
