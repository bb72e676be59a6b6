"""Where to put a test's files."""

import os
import shutil


def folder_in_memory():
    """Git's many small files are much cheaper there. None if it is small, or hooks cannot run."""
    memory = "/dev/shm"
    is_fit = os.path.isdir(memory) and not os.statvfs(memory).f_flag & os.ST_NOEXEC
    return memory if is_fit and shutil.disk_usage(memory).free > 4 * 2**30 else None
