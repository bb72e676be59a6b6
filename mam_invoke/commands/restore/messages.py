"""What a restore says of its files, before and after."""

from mam_invoke.git.restoring import Restoration
from mam_invoke.system.text import listed


def cautions(steps: Restoration, replaced: list[str], dry: bool) -> list[str]:
    lines = []
    if replaced:
        lines.append(f"Your version replaces lines written later in {listed(replaced)}.")
    if steps.filtered:
        lines.append(
            "These come back as git stores them, without what its filter takes out: "
            f"{listed(list(steps.filtered))}."
        )
    if steps.losing_crlf:
        lines.append(
            f"These come back with LF line ends, not CRLF: {listed(list(steps.losing_crlf))}."
        )
    kept = "would keep" if dry else "keeps"
    return [f"{line} The undo {kept} the files exactly as they are now." for line in lines]


def file_lists(steps: Restoration, dry: bool) -> list[str]:
    lists = (
        ("To write" if dry else "Written", steps.written),
        ("To delete" if dry else "Deleted", steps.removed),
        ("Left alone, as submodules or ignored in that snapshot", steps.spared),
    )
    return [f"  {heading}: {listed(paths, 30)}" for heading, paths in lists if paths]
