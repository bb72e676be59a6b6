"""Whether each agent CLI in use is the release that its profile was tested with."""

import re
import shutil
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

from mam_invoke.agents.catalog import TESTED
from mam_invoke.agents.profile import Profile
from mam_invoke.commands.doctor.diagnosis import OK, WARN, Diagnosis
from mam_invoke.system import programs
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation

_VERSION = re.compile(r"\d+\.\d+\.\d+(?:-[\w.]+)?")
_TIMEOUT = 30.0  # some take seconds to start


def diagnose_versions(profiles: Iterable[Profile]) -> list[Diagnosis]:
    """A command of several words is the user's own, and might do anything with `--version`."""
    clis = {cli.name: cli for cli in profiles if cli.name in TESTED and shutil.which(cli.command)}
    with ThreadPoolExecutor() as pool:
        return list(pool.map(_version, clis.values()))


def _version(cli: Profile) -> Diagnosis:
    tested, ping = TESTED[cli.name], f"`{invocation('doctor')} --ping`"
    try:
        output = programs.run([programs.locate(cli.command), "--version"], timeout=_TIMEOUT)
        version = _VERSION.search(output.text)
    except (MamError, OSError):
        version = None
    if not version:
        problem = f"`{cli.command} --version` gave no version; the one tested is {tested}."
        return Diagnosis(WARN, cli.name, f"{problem} Check that it works: {ping}")
    if version[0] == tested:
        return Diagnosis(OK, cli.name, f"version {tested}, the one tested")
    problem = f"version {version[0]} is not the one tested ({tested}), and may behave differently."
    return Diagnosis(WARN, cli.name, f"{problem} Check that it works: {ping}")
