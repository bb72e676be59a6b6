"""The two renames that cannot lose a file. Python's own overwrites whatever is in its way."""

import ctypes
import errno
import os
import sys

_LIBC = ctypes.CDLL(None, use_errno=True)
if sys.platform == "darwin":
    _FUNCTION, _HERE, _NO_REPLACE, _EXCHANGE = "renameatx_np", -2, 4, 2
else:
    _FUNCTION, _HERE, _NO_REPLACE, _EXCHANGE = "renameat2", -100, 1, 2
_UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP)  # as on NFS


def to_free_name(source: str, target: str) -> None:
    if _at_once(source, target, _NO_REPLACE):
        return
    if os.path.lexists(target):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), target)
    os.rename(source, target)


def exchange(spare: str, target: str) -> None:
    """Each gets the other's name. There is a file at `target` all the time."""
    if _at_once(spare, target, _EXCHANGE):
        return
    aside = f"{spare}.{os.getpid()}.aside"
    os.link(target, aside, follow_symlinks=False)
    os.rename(spare, target)
    os.rename(aside, spare)


def _at_once(source: str, target: str, flag: int) -> bool:
    """False where the system cannot do it."""
    rename = getattr(_LIBC, _FUNCTION, None)
    if not rename:
        return False
    if rename(_HERE, os.fsencode(source), _HERE, os.fsencode(target), flag) == 0:
        return True
    number = ctypes.get_errno()
    if number in _UNSUPPORTED:
        return False
    raise OSError(number, os.strerror(number), target)
