"""Keeping the folders of this machine out of what others will read."""

import re
from pathlib import Path

from mam_invoke.checkouts import places
from mam_invoke.git.folders import nearest_top
from mam_invoke.landing.commit_text import without_local_paths


class LocalPaths:
    def __init__(self, root: Path) -> None:
        """`root` is the folder where the command was typed."""
        self._top = nearest_top(root) or root
        homes = "|".join(re.escape(str(folder.resolve())) for folder in places.candidates())
        self._checkout = re.compile(rf"(?:{homes})/[\w-]+/{re.escape(self._top.name)}")

    def removed(self, text: str) -> str:
        """A path in the project, or in a checkout of it, becomes relative."""
        return without_local_paths(self._checkout.sub(lambda _: str(self._top), text), [self._top])
