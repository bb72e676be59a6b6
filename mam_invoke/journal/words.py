"""The fixed words of a run. Each value is the text that the journal stores."""

from mam_invoke.system.enums import Word


class Role(Word):
    PLANNER = "planner"
    CREATOR = "creator"
    REVIEWER = "reviewer"


class Goal(Word):
    LOOP = "loop"
    PLAN = "plan"
    BUILD = "build"
    REVIEW = "review"


class Place(Word):
    """Where a run works."""

    FOLDER = "folder"  # the user's own
    COPY = "copy"  # a checkout of the user's files as they are; the change is merged back
    BRANCH = "branch"  # a checkout of a commit; the change goes to a branch


class TurnKind(Word):
    PLAN = "plan"
    CRITIQUE = "critique"
    REVISE = "revise"
    BUILD = "build"
    FIX = "fix"
    REVIEW = "review"
    REBUT = "rebut"
    REJUDGE = "rejudge"
    REWORD = "reword"  # a hook refused the commit message

    @property
    def gives_verdict(self) -> bool:
        return self in (TurnKind.REVIEW, TurnKind.REJUDGE)


class RoundOutcome(Word):
    APPROVED = "approved"
    REJECTED = "rejected"
    CHECK_FAILED = "check_failed"
    CHANGED = "changed"  # by the creator, after the review began
    STALLED = "stalled"
    GUIDED = "guided"  # it would have approved, but the user has said more


class RoundCause(Word):
    """Why a round began that does not count against max_loop."""

    NONE = ""
    GUIDANCE = "guidance"
    FOLLOW_UP = "follow_up"
    HOOK_REFUSED = "hook_refused"
    HOOK_REWROTE = "hook_rewrote"
    MARKERS_LEFT = "markers_left"
    BRANCH_MOVED = "branch_moved"
    CONFLICT = "conflict"
    COMBINATION = "combination"


LANDING_CAUSES = (RoundCause.CONFLICT, RoundCause.COMBINATION)


class Outcome(Word):
    APPROVED = "approved"
    PLANNED = "planned"
    BUILT = "built"
    REJECTED = "rejected"
    STALLED = "stalled"
    FAILED = "failed"
    PAUSED = "paused"
    BLOCKED = "blocked"
    UNCOMMITTED = "uncommitted"
    UNLANDED = "unlanded"
    INTERRUPTED = "interrupted"
    DISCARDED = "discarded"  # by the user, after it had stopped


class Until(Word):
    """How long the advice in a warning is of use."""

    END = "end"
    APPROVAL = "approval"


class PausedFor(Word):
    PLAN = "plan"
    TOKENS = "tokens"
    COST = "cost"
