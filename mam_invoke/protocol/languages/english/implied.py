"""How reviewers object in English without saying so, and how they assure."""

from mam_invoke.protocol.languages.base import Wording, words
from mam_invoke.protocol.languages.english.parts import (
    DUTY,
    EDIT,
    FAULT,
    HARM,
    INVALID,
    PROBLEM,
    REDONE,
)

_EDITED = (
    rf"(?:{REDONE}|deleted|dropped|replaced|moved|guarded|validated|escaped|wrapped|caught"
    r"|implemented|passed|rotated|covered|tested|saniti[sz]ed|parameteri[sz]ed|reworked|redone"
    r"|undone|rethought|reconsidered|revisited|put back|taken out)"
)
_OBLIGED = r"(?:must|should|ought to|ha(?:s|ve) (?:got )?to|needs? to)(?: \w+ly| also| still)?"
_NO_IMPERATIVE = (
    r"(?:ran|read|found|saw|did|took|went|made|got|put|built|kept|left|gave|wrote|set|given|see"
    r"|note|merge|ship|approve|with\w*|for|from|after|before|when|while|and|but|now|then|also|all"
    r"|both|not|just|even|since|because|once|per|like|\w*over|under|inside|outside|beyond|about"
    r"|against|although|though|however|overall|otherwise|that|what|where|whether|are|were|half"
    r"|quite|such|still|here|there|again|today|first|second|third|next|only|unlike|until|despite)"
)

WORDING = Wording(
    harm=words(
        # A fault that comes with "a" is news; one with "the" is most often the one that was fixed.
        rf"(?:introduc(?:es|ing)|caus(?:es|ing)|creates|opens|allows|has|is|are|there's|contains"
        rf"|leaves|lead(?:s|ing) to|result(?:s|ing) in|(?:vulnerable|open|prone) to|found|see|gets?"
        rf"|got|hit"
        rf"|spotted|noticed) (?:still )?(?:(?:an?|one|another|two) (?:\w+ )?{FAULT}s?|{HARM})"
        rf"(?![- ](?:test|suite|guard|check|case|fix|report|detector))",
        rf"(?:one|a|another|the only|the main|two|three) (?:real |remaining |big )?{PROBLEM}"
        rf"(?= ?:|,? though|,? however| remains?| is that| with)|unfortunately|sadly",
        r"(?<!the )(?:crashes|hangs|deadlocks|leaks|corrupts|loses|swallows|clobbers|wipes"
        r"|destroys|dies|panics|segfaults|blows up|regresses|bypasses|defeats|violates|contradicts"
        r"|breaks(?! out| down| ties| the (?:loop|tie|cycle))|overflows|reproduces exactly)"
        r"(?! that)",
        r"(?:will|can|could|now) (?:(?!not |never )\w+ )?"
        r"(?:crash|hang|deadlock|leak|corrupt|lose|break|bypass"
        r"|wipe|overflow|be (?:lost|corrupted|bypassed|exploited|forged|overwritten))",
        r"(?:is|are|gets?|'s|looks?|seems?|remains?|stays?) (?:\w+ly |still |now |just |all )?"
        r"(?:wrong|incorrect|broken|buggy|flawed|unsafe|insecure|vulnerable|exploitable|racy|lost"
        r"|missing|incomplete|corrupted|leaked|swallowed|inverted|backwards|off by|overcharged"
        r"|unprotected|unauthenticated|unimplemented|unusable|absent|a stub|meaningless)",
        r"(?:returns|gives|produces|computes|uses|gets?|shows|reports|picks|sends|writes|deletes) "
        r"(?:the |an? )?(?:wrong|incorrect|stale|garbage|truncated|corrupt)",
        r"silently (?:\w+s|\w+ing|get|lose|fail|drop|dropped|lost|discarded|overwritten)|forever"
        r"|incorrectly|wrongly|in (?:plain|clear) ?text"
        r"|(?:does|proves|tests|asserts|checks) nothing"
        r"|(?:charged|billed|sent|closed|counted|applied|processed) twice",
        rf"(?:not|\w{{2,5}}n't|never|no longer) (?:\w+ly |being |get |yet )?{DUTY}|fails to"
        rf"|(?<!that )forg[eo]ts? to|lacks|no longer (?:works|compiles|builds|starts)",
        r"(?:is|'s|has|are|does|performs) (?:still )?no (?:\w+ )?"
        r"(?:check|validation|auth\w{0,10}|lock(?:ing)?|escaping|rollback|handling)",
        r"(?:not|\w{2,5}n't|cannot) (?:\w+ ){0,6}(?:a pass|what was asked for|correct|right|done"
        r"|complete|finished|ready|safe|acceptable|sufficient|gone(?: away)?)"
        r"(?=\W*$|[,;:]| yet| enough)",
        r"still (?:\w+ ){0,4}(?:traceback|exception|crash|bug|dropped)",
        rf"{INVALID} (?:\w+ ){{1,2}}(?:is|are|gets?) (?:still |also )?(?:accepted|allowed)",
        r"only pass(?:es)? because|(?:is|are|remains?) (?:still )?untouched"
        r"(?=\W*$)",
        r"(?:any(?:one|body)|any (?:[\w-]+ )?(?:user|caller|client)|an attacker) (?:\w+ ){0,5}can",
        r"only (?:\w+ ){1,6}(?:is|are|has been|have been) (?:implemented|done|fixed|migrated)"
        r"|only (?:implements|fixes|hides|masks)",
        r"(?:password|secret|token|key|credential)s? (?:is|are|gets?) (?:\w+ )?"
        r"(?:logged|committed|hard-?coded|exposed|printed|written to the log)",
    ),
    demand=words(
        rf"(?:^\W{{0,3}}(?:p\d\W+)?|, ?(?=please|so|just)|(?:fix|change): )"
        rf"(?:(?:so|but|just|first|also|then|please),? ){{0,2}}{EDIT} "
        rf"(?:the|an?|this|that|these|those|it|them|x|sure|against|all|both|back|tests?|one)",
        # Any verb that starts a sentence: a word with no ending, and then its object.
        rf"^(?!{_NO_IMPERATIVE} )[a-z]{{3,}}(?<!ed)(?<!ing)(?<!s)(?<!ly) (?:the|an?|these|those)",
        rf"please {EDIT}|{_OBLIGED} be {_EDITED}|(?:you|we|creator|author) {_OBLIGED} \w+",
        rf"{_OBLIGED} (?:{EDIT}|go|come out|happen first)(?! [a-z]+ing)"
        rf"|{_OBLIGED} .{{1,50}} instead",
        r"(?:still )?needs (?:an? |more |some |proper )(?:\w+ )?"
        r"(?:test|guard|check|lock|fix|migration|rewrite|work|attention|validation)s?",
        r"i(?:'d| would)? (?:need|want|expect|insist|require)(?: \w+)? (?:to see|you to|on|that)",
    ),
    required=words(
        r"(?:task|issue|spec|ticket|requirement|plan) (?:\w+ly )?"
        r"(?:asks|asked|requires|required|says|said|calls for|wants|demands|specifies)"
        r"(?![.,]|$)|supposed to",
    ),
    trouble=words(
        r"must|should(?! be (?:merged|fine|enough))|needs|need to|ha(?:s|ve) to|first(?=\W*$)"
        r"|until|as long as|provided|required changes?|why|^(?:don't|do not)",
        r"fails(?! fast| closed| safe| cleanly)|errors? out|aborts?|red|hides|ignores|skips|omits"
        r"|overwrites|exposes|breaks",
        r"wrong|bad|worse|poor|backwards|half|missing|failing test",
        r"un(?:touched|finished|resolved(?! (?:sym|path|name|ref|host))|tested|bounded|handled"
        r"|checked|usable|clear|sound|safe|reliable|protected|escaped|validated|verified"
        r"|related changes)|too \w+",
        r"concern(?:s|ed)?|worr\w{1,4}|afraid|doubts?|dangerous|gap|take it back"
        r"|sorry(?! for the noise)|disappoint\w+",
        r"reject(?:ing|ion)|blocks me|objections?|pointless|useless|fragile|hack|papered"
        r"|regression(?! test)|irresponsible|reckless|inadequate|insufficient|inconsistent"
        r"|nonsense|mess|fake|bogus",
        r"claims|premature|approving(?! ?[.,])|hold (?:this|off|it back)|uneasy|hesitant"
        r"|will (?:let|allow)"
        r"|disables",
        r"data loss|(?:critical|serious|severe)(?=\W*$)",
        r"injection|traversal|exploit\w{0,4}|attacker|arbitrary (?:code|files?|commands?)|stale",
    ),
    negation=words(
        r"not|cannot|\w{2,6}n't|never|no(?! longer)|nowhere|unable|still",
        r"only(?! then| once| (?:[\w.]+ ){1,4}changed)|(?<!→ )(?:raises|throws) x",
    ),
    review_topic=words(
        r"i|we|my|task|spec|requirements?|asked|requested|f\d{1,6}|findings?|merg\w{1,3}"
        r"|approv\w{1,3}|a pass|verdict|review"
    ),
    consequence=words(r"(?<=, )so|because|which means|ends? up|will be|what's left|remaining"),
    praise=words(
        r"lgtm|good(?! faith)|fine|ok(?:ay)?|great|nice|clean(?:ly)?|solid|sound|correct|right"
        r"|well|ready|done|complete|accurate|straightforward|clear|tidy|reasonable|thorough"
        r"|readable",
        r"approved?(?! with)|(?<!only )(?<!a )(?<!~)pass(?:es|ed|ing)?(?! the| an?\b| it| x)|green"
        r"|work(?:s|ing)?|ship it|happy(?! to)|comfortable|i like|now",
    ),
    approval=words(
        r"lgtm|ready|comfortable|ship it|good to (?:go|merge)|can go in|approved?(?! with)",
        r"merge (?:away|whenever|at will)",
    ),
    thanks=words(r"thanks?"),
    assurance=words(
        r"enough|safe(?:ly)?|properly|holds|hold(?=\W*$| up\W*$|,)|(?<!to )match(?:es)?|mirrors"
        r"|cover(?:s|ed)|meets?|met"
        r"|satisfies|agreed?|convinced|proves",
        r"(?:verified|confirmed|tested)(?! (?:this|it)\b(?! \w+s\b))",
        r"prevents|avoids|ensur(?:es?|ing)|preserve[sd]|unchanged|unaffected|intact|retried",
        rf"no (?:\w+ ){{0,2}}(?:{PROBLEM}|(?:blocker|objection|change|failure|effect|note)s?|reason"
        rf"|difference)|none|neither",
        r"nothing(?= (?:else|to (?:add|fix|change|flag|report)|that|wrong|more|new|here|\w+s\b)"
        r"|\W*$)",
        r"(?:\w+n't|(?:\w+ )?not) (?:affect|occur|mutate|fail|fault|touch any)\w*|not much to",
        r"gracefully|what it should",
        r"(?:\w+n't|(?:\w+ )?not) (?:see|find|identify|spot|have|break|happen) (?:any\w*|one|a|it)",
        r"without (?:an? |any )?(?:failure|error|problem|issue)s?"
        r"|(?:exactly|just) (?:as|that|what)|as (?:in the task|asked|before)|what we want"
        r"|(?:that|this) is (?:how|what)",
        r"(?:is|are) (?:all )?(?:refused|rejected)|i (?:\w+ )?(?:checked|made sure) that",
        r"(?:can|could) (?:be merged|go in|merge)",
        rf"can be a (?:later|future) (?:improvement|refinement)"
        rf"|{PROBLEM}: not (?:found|detected|seen)",
        r"no \[finding",
    ),
    the_rest=(
        r"\W*(?:otherwise|every\w{0,5} else|the rest|apart from|other than|aside from"
        r"|(?:i (?:have|see|found) )?(?:no other|nothing else(?! \w+s\b)))\b"
    ),
    turn=words(r"but|however|although|though|whereas|except|that said|(?:just|only) one thing"),
)
