"""English labels, such as "Decision", and the values that object."""

from mam_invoke.protocol.languages.base import Wording, any_of, words
from mam_invoke.protocol.languages.english.parts import (
    ACCEPT,
    AGAINST,
    FAIL,
    FIXED,
    ID,
    IT,
    MERGING,
    PROBLEM,
)

WORDING = Wording(
    verdict_label=words(
        r"verdict|decision|recommendation|conclusion|assessment|judge?ment|approval|vote|overall",
        r"correction|update|edit|actually|final(?: answer| call)?|bottom line|tl;dr|summary",
        r"review(?: result| status| outcome)?|(?:overall|final) (?:result|status|correctness)"
        r"|disposition",
        r"(?:merge )?readiness|sign-?off",
    ),
    against=any_of(words(AGAINST), "[❌✗✘🚫⛔👎🔴🛑]"),
    result_label=words(
        rf"result|status|state|outcome|grade|rating|after|now|{ID}|correctness|completeness",
        r"security|safety|requirements?|tests?|test suite|build|functionality|compatibility|task",
    ),
    failed=any_of(
        words(FAIL, rf"not (?:met|done|implemented|{FIXED})|unmet|unresolved|unfixed|still open"),
        words(r"missing|partial(?:ly)?(?: \w+ed)?|incomplete|open|red"),
        "[❌✗✘🚫⛔🔴]",
    ),
    merge_question=words(
        rf"(?:is {IT} )?(?:ready|safe|ok|okay|good|fit) (?:to|for) (?:{ACCEPT}|production)"
        rf"|mergeable|approved?",
        rf"(?:can|should) (?:{IT} be merged|we merge(?: it| this)?)|merge(?:[- ]ready)?|lgtm",
        rf"(?:would|do|can) i {ACCEPT}(?: {IT})?|is {IT} (?:ready|done|correct|mergeable)",
        r"pass(?:ed)?|(?:(?:task|requirements?) )?(?:met|done|complete|satisfied)",
    ),
    no=words(
        r"no|nope|false",
        r"not (?:yet|quite|really|as (?:it )?(?:is|stands)|in \w+ (?:\w+ )?(?:state|form))",
    ),
    yes=words("yes"),
    blocker_label=words(
        r"(?:merge |release )?blockers?|show-?stoppers?|\w+ (?:that must|to) be \w+ed"
        r"|(?:must|needs? to)[- ](?:be )?fix(?:ed)?"
        r"|p[01]",
        rf"(?:blocking|critical|major|serious|severe|high(?:[- ]severity| priority)?)"
        rf"(?: {PROBLEM})?",
        rf"(?:required|requested|mandatory) (?:change|fixe?|action)s?|must|important {PROBLEM}"
        rf"|(?:change|fixe?|action)s? (?:required|requested|needed)|(?<!the )bugs|conditions?"
        rf"|(?:required |fix )?before {MERGING}",
        r"blocks (?:the )?(?:merg(?:e|ing)|release)|(?:merge|release)[- ]blocking",
    ),
    none=(
        r"\W*(?:$|(?:none|nothing|n/a|0|zero|nil|no"
        r"(?=\W*$| (?:\w+ )?(?:block|issue|problem|major|critical))|i (?:found|see|have) no\w*"
        r"|there (?:are|is) no\w*)\b)"
    ),
    findings_label=words(r"findings?|issues?|problems?|concerns?|defects?"),
    rating_label=words(r"severity|priority|risk(?: level)?|impact"),
    high=words(r"high|critical|major|severe|blocker|blocking|p[01]"),
    label_filler=(
        r"^(?:my|our|the|final|overall|updated|revised|real|actual|one|remaining|new|open|honest"
        r"|reviewer) "
        r"| (?:found|identified|remaining|items?|count|(?:before|for) (?:merg|approv)\w{1,3})$"
    ),
)
