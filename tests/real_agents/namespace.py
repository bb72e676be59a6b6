"""A Linux namespace in which loopback is the only network, so that no CLI can reach its vendor."""

import fcntl
import os
import socket
import struct
import sys
from pathlib import Path

_GET_FLAGS, _SET_FLAGS, _UP = 0x8913, 0x8914, 1
_REQUEST = struct.Struct("16sH22x")


def offline(*command):
    """The command line that runs `command` in a new namespace.

    It has its own processes too: when the command ends, the kernel ends all that it left behind.
    The shell stays as process 1 because it collects orphans.
    """
    as_root, as_user_again = [], []
    if os.geteuid() != 0:
        # Root only to bring loopback up: later it would take the real root's folders for its own.
        as_root = ["--user", "--map-root-user"]
        as_user_again = ["unshare", f"--map-user={os.geteuid()}", f"--map-group={os.getegid()}"]
    return [
        *("unshare", *as_root, "--net", "--pid", "--mount-proc", "--fork", "--kill-child"),
        *("sh", "-c", '"$0" -I "$1" && shift && "$@"; exit $?'),
        *(sys.executable, str(Path(__file__).resolve()), *as_user_again, *map(str, command)),
    ]


def require_offline():
    """Raise unless loopback is the only interface that is up."""
    if sys.platform != "linux" or _interfaces_up() != ["lo"]:
        raise RuntimeError(
            "Agent CLIs are started only where loopback is the only network."
            " Run: python -m tests.real_agents"
        )


def _interfaces_up():
    return [name for _, name in socket.if_nameindex() if _flags(_GET_FLAGS, name) & _UP]


def _flags(operation, interface, flags=0):
    with socket.socket() as handle:
        answer = fcntl.ioctl(handle, operation, _REQUEST.pack(interface.encode(), flags))
    return _REQUEST.unpack(answer)[1]


if __name__ == "__main__":
    _flags(_SET_FLAGS, "lo", _flags(_GET_FLAGS, "lo") | _UP)
