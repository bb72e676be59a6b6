"""What we must know of a language to tell an objection from talk about failures."""

from typing import NamedTuple


class Wording(NamedTuple):
    """Each field is a regular expression for text in lower case, without emphasis or code.

    Every repeat has an upper bound or cannot backtrack, so reading takes linear time.
    """

    # Labels, and what may stand after them.
    verdict_label: str = ""  # of the whole review: "decision"
    against: str = ""  # "rejected"
    result_label: str = ""  # of one part: "security"
    failed: str = ""  # "not met"
    merge_question: str = ""  # "ready to merge"
    no: str = ""
    yes: str = ""
    blocker_label: str = ""  # "must fix"
    none: str = ""  # matched at the start of what follows such a label
    findings_label: str = ""  # "problems"; an item below it is read as a [FINDING]
    rating_label: str = ""  # "severity"
    high: str = ""
    label_filler: str = ""  # "final", "found"; at either end of a label

    # Signs that count even in a note. Only the past excuses them.
    refusal: str = ""  # "do not merge", "I did not read it"
    precondition: str = ""  # "must be fixed before merging", "it is a blocker"; it can be denied

    # Signs that state a blocker. The rest of their sentence can excuse them.
    blocker: str = ""  # "a serious bug", "not fixed", "I disagree"
    decision: str = ""  # "merge this"; a sign when its clause also has a hindrance
    hindrance: str = ""  # "not", "after", "would break"

    # Signs that imply a blocker. The sentences around them can excuse them too.
    harm: str = ""  # in the present tense: "it crashes", "there is a race"
    demand: str = ""  # an imperative or an obligation to edit: "add a lock"
    required: str = ""  # "the task asks for", before a "but"

    # For the reviewer's last word.
    trouble: str = ""  # "must", "fails", "worried"
    negation: str = ""  # "not", "still"; after an assurance, it needs a "but" or the topic
    review_topic: str = ""  # "the task", "my point", "merge"
    consequence: str = ""  # "so", "because"; trouble in a review that assures of nothing
    praise: str = ""  # "correct"
    approval: str = ""  # praise of the whole change: "ready to merge"
    thanks: str = ""  # friendly, but it answers no trouble
    assurance: str = ""  # "no problem", "it now does"
    the_rest: str = ""  # "everything else", whose praise answers nothing
    turn: str = ""  # "but", which also starts a new clause

    # Signs around the pass line.
    lead_in: str = ""  # above it, makes it a promise or an example
    second_thoughts: str = ""  # below it: "wait"
    unfinished: str = ""  # below it: "let me check", or a sentence that breaks off

    # A list that goes through the findings of an earlier round.
    earlier_findings: str = ""  # above it: "the items from the last round"
    untouched: str = ""  # in an item: "unchanged", which elsewhere is an assurance

    # Excuses.
    denied_before: str = ""  # searched in the text up to the sign
    denied_after: str = ""  # matched at the end of the sign
    condition: str = ""  # "if the file is missing", which claims nothing
    no_reason: str = ""  # before a refusal: "no reason for"
    no_obstacle: str = ""  # "no reason not to", "does not hold up"
    reported: str = ""  # what the task or an answer says, or what the product does
    past: str = ""
    past_review: str = ""  # "last round"
    refers_back: str = ""  # starts a sentence that may excuse the one before it
    fixed: str = ""
    expected: str = ""  # intended, provoked by the reviewer, or older than the change
    optional: str = ""  # "could", "in a follow-up"
    not_blocking: str = ""  # "nit"; at the start of a finding, it makes a note
    # These excuse only an implied blocker.
    waived: str = ""  # "which is fine"
    waived_list: str = ""  # above a list: "none of these blocks", "steps I took"
    bad_input: str = ""  # "invalid": an error is then the right answer
    remedied: str = ""  # "the fix adds a guard", after the bug was told
    cosmetic: str = ""  # "docstring"
    own_limit: str = ""  # what the reviewer could not try: "I could not run mypy"

    # What undoes an excuse.
    correction: str = ""  # makes quoted words the reviewer's own
    insists: str = ""  # "still"
    partly: str = ""  # "only", "but": a finding that is called fixed is not
    unfixed: str = ""  # "until it is fixed"

    # For text outside the tags.
    summing_up: str = ""  # "I read", "this change adds"
    reservation: str = ""
    summary: str = ""  # points at the tagged findings: "see below"


def any_of(*patterns: str) -> str:
    return "(?:" + "|".join(patterns) + ")"


def words(*patterns: str) -> str:
    """Whole words, also where Korean or Japanese follows with no space. "n't" is a word."""
    return rf"(?:(?<![a-z0-9])|(?=n't)){any_of(*patterns)}(?![a-z0-9])"
