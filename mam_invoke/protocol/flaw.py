"""Why an agent is asked again."""

from mam_invoke.system.enums import Word


class Flaw(Word):
    UNUSABLE = "unusable"  # empty, no proper file, or a CLI's error
    NO_VERDICT = "no_verdict"  # also a pass beside another verdict
    UNTAGGED = "untagged"  # a pass beside untagged text
    FINDING = "finding"  # a pass beside a [FINDING]

    @property
    def is_of_a_pass(self) -> bool:
        """Such a review is taken the second time. With any other flaw, the run fails then."""
        return self in (Flaw.UNTAGGED, Flaw.FINDING)
