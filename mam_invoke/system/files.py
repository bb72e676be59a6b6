"""Reading the files that users write, and writing ours without loss."""

import os
import stat
import tempfile
from pathlib import Path
from typing import BinaryIO

from mam_invoke.system import keys
from mam_invoke.system.errors import MamError, os_problem
from mam_invoke.system.limits import MIB
from mam_invoke.system.text import decode, from_os


def read_stream(stream: BinaryIO, limit: int, source: object) -> bytes:
    """All of a stream, refused without reading on when it is past `limit`."""
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise MamError(f"{source} is larger than the limit of {limit // MIB} MiB. Shorten it.")
    return data


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            return read_stream(file, limit, path)
    except OSError as error:
        raise MamError(f"Cannot read {os_problem(error)}. Check the path.") from None


def as_text(data: bytes, source: object) -> str:
    """Decode what a user saved; `source` names it in the error."""
    try:
        text = decode(data)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        encoding = error.encoding.upper()
        raise MamError(f"{source}:{line}: not valid {encoding} text. Save it as UTF-8.") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise MamError(f"{source}:{line}: holds a NUL byte, so it is not text. Save it as UTF-8.")
    return text


def read_text(path: Path, limit: int) -> str:
    return as_text(read_bytes(path, limit), path)


def is_missing_or_empty(path: Path) -> bool:
    """A first write to a full disk leaves an empty file."""
    return not path.exists() or not path.stat().st_size


def write_private(path: Path, text: str) -> None:
    """Write a run file that only the user can read, with its keys masked."""
    write_with_keys(path, keys.masked(text))


def write_with_keys(path: Path, text: str) -> None:
    """For what starts an agent, which needs its own key. Private, and never through a link."""
    flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NOFOLLOW | os.O_NONBLOCK
    with open(os.open(path, flags, 0o600), "wb") as file:
        file.write(from_os(text).encode("utf-8"))


def replace_file(path: Path, data: bytes, mode_if_new: int = 0o644) -> None:
    """Swap in new content at once, keeping the file's mode and any link that leads to it."""
    target = path.resolve()
    descriptor, temporary = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else mode_if_new
            os.fchmod(descriptor, mode)
            file.flush()
            os.fsync(descriptor)
        os.replace(temporary, target)
    except BaseException:
        Path(temporary).unlink(missing_ok=True)
        raise
