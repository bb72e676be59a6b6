"""What holds for every run is said once in a repository, and again when it changes."""

import contextlib
import json
from collections.abc import Mapping

from mam_invoke.engine.job import Team
from mam_invoke.git.repository import Repository
from mam_invoke.system import files
from mam_invoke.system.text import Say


def tell(repository: Repository, lines: Mapping[str, str], say: Say) -> None:
    """`lines` has the words for each subject."""
    path, told = repository.folder / "told.json", {}
    with contextlib.suppress(OSError, ValueError, TypeError):  # then all of it is news
        told = dict(json.loads(path.read_bytes()))
    new = [text for subject, text in lines.items() if told.get(subject) != text]
    if new:
        say("\n".join(new))
        repository.make_folder()
        files.replace_file(path, json.dumps({**told, **lines}).encode())


def permissions(team: Team) -> dict[str, str]:
    return {
        f"{role} {name}": f"  {name}, as {role}, {agent.permissions}"
        for (role, name), agent in team.agents.items()
        if agent.permissions
    }
