"""How reviewers say in English that they object."""

from mam_invoke.protocol.languages.base import Wording, any_of, words
from mam_invoke.protocol.languages.english.parts import (
    CHANGE,
    FIX_TO_COME,
    FIXED,
    ID,
    IT,
    MERGING,
    PROBLEM,
    UPHELD,
)

_NUMBERED = r"(?:(?:item|point|issue|finding|comment|number|no\.) ?#?\d{1,2})"
_CHECK = (
    r"(?:(?:double-|re-?)?check|verify|confirm|look (?:at|into)|take a (?:\w+ )?look|open|read"
    r"|inspect|examine|review|(?:re-?)?run|trace|investigate|dig|grep|see (?:if|whether)"
    r"|make sure|continue|keep (?:looking|reading|reviewing))"
)
_ANOTHER_TIME = r"[^.]{0,80}(?:follow-?up|separate|next (?:pr|task|change)|after the merge)"

WORDING = Wording(
    blocker=words(
        r"blockers?|(?:show|release)[- ]?stoppers?|deal-?breakers?|non-?starter|must-fix",
        rf"blocking (?:{PROBLEM}|objection|change)|(?:merge|release)[- ]blocking",
        rf"(?<!gate that )(?<!hook that )(?<!rule that )(?:blocks?|blocking|prevents?|holds? up) "
        rf"(?:{MERGING}|(?:the )?release|this (?:pr|change|patch))",
        r"(?:this|that|which|one|i consider (?:it|this))(?: is|'s)? blocking(?=\W*$|[,;:])",
        rf"(?:critical|serious|severe|major|fatal) (?:\w+ )?(?:{PROBLEM}|vulnerability|hole)"
        rf"(?! (?:handl|messag|path|log|level))",
        r"(?:severity|priority)\W{1,3}(?:high|critical|major|p[01])",
        r"(?:must|has to|have to|needs? to|got to)(?: still| first| really)? be "
        r"(?:fixed|addressed|resolved|corrected|reverted|rewritten|reworked|redone)",
        r"(?:you|we|creator|author) (?:must|ha(?:ve|s) to|needs? to) "
        r"(?:fix|address|revert|restore)|needs (?:fixing|a fix|rework)",
        r"fix (?:\w+ ){1,4}first|please (?:fix|revert|restore|redo|rework|revise|correct|address)",
        r"(?:this|that|it|which)(?: really)? (?:needs to|has to|must) "
        r"(?:change|go|be (?:changed|removed|undone))",
        rf"{ID} .{{0,50}}?(?:(?:not|n't) (?:been )?(?:{FIXED}|touched|done)|unchanged|untouched"
        rf"|ignored|as before|as it was)",
        r"(?:requirements?|criteri\w{1,2}|goal) (?:is|are)(?: not|n't) "
        r"(?:met|satisfied|fulfilled)|fails the (?:task|requirement)",
        r"requirement .{0,40}it (?:is not|isn't) (?:met|satisfied|fulfilled)",
        r"should be (?:reverted|undone|rejected|redone)|(?:is|that's) cheating"
        r"|games the (?:check|test)",
        r"will (?:then )?be (?:ready|mergeable|good to go)(?=\W*$)|unacceptable|not acceptable"
        r"|not good enough|not there yet|not ready(?=\W*$| yet)|resubmit|no-go",
        r"(?:needs?|requires?|take|do) (?:another|one more) (?:round|pass|iteration|revision|look)"
        r"|another (?:round|iteration) is",
        r"(?:can't|cannot) (?:get past|overlook|let (?:this|that|it) (?:go|slide))"
        r"|back to the drawing board",
        r"(?:changes|fixes|more work|rework) (?:is |are )?(?:still )?(?:required|needed|necessary)",
        r"[1-9]\d{0,4} (?:tests? )?(?:failed|failing|failures?)"
        r"(?=\W*$|[,;)]| and| in| out of| with)",
        r"(?:test|assertion)s? (?:is|are|has been|have been) (?:simply |just )?"
        r"(?:weakened|gutted|disabled|skipped to)",
        r"(?:not|n't|never)(?: yet| been| really| actually| fully| properly| completely){0,2} "
        r"(?:fixed|addressed|resolved|mended|corrected)|un(?:fixed|addressed|resolved(?=\W*$))",
        rf"(?:only )?(?:partly|partially|half)[- ]{FIXED}"
        rf"|(?:not|n't) (?:actually |really )?(?:fix|address|resolve|solve) "
        rf"(?:{ID}|it|the (?:\w+ )?{PROBLEM})",
        rf"(?:{ID}|{PROBLEM}|objection|vulnerability)(?: from [\w ]{{1,20}})? "
        rf"(?:(?:is |are )?still (?:there|present|open|stands?|exists?|occurs?|happens?|applies"
        rf"|reproduc\w{{2,5}})|stands?|persists?"
        rf"|remains?(?=\W*$| open| unresolved| outstanding|[,;:]))",
        r"still (?:broken|wrong|incorrect|buggy|vulnerable|crashes|leaks|hangs|deadlocks"
        r"|reproduces?|red)|can still reproduce",
        rf"i (?:stand by|maintain|uphold|keep) (?:{ID}|my (?:finding|objection))",
        r"(?:tests?|suite|build|ci|checks?|pytest|test ?\w{1,60})(?: [\w./]{1,40})?(?: is| are)?"
        r"(?: still| now| currently)? (?:fail(?:s|ing)?|red|broken"
        r"|(?:do not|does not|don't|doesn't) pass)"
        r"(?=\W*$|[,;:]| (?:with|on|in|for|after|because|now|here|at|and|\()\b)",
        rf"{IT} (?:does not|doesn't|fails to) "
        rf"(?:work(?! around)|compile|build|do what|(?:meet|satisfy|implement|complete|solve) the)",
        rf"{CHANGE} (?:is|are) (?:still |simply |just )?"
        rf"(?:wrong|incorrect|broken|incomplete|unsafe|insecure)",
        r"(?:task|requirements?|feature) (?:is|are|was) (?:still )?"
        r"(?:not (?:done|met|complete|implemented|satisfied)|incomplete|unmet|missing|only half)",
        r"i(?:'m| am| remain)? (?:still |\w+ly )?(?:disagree|unconvinced|opposed"
        r"|(?:not|don't|do not|can't|cannot) (?:\w+ly )?"
        r"(?:agree|convinced|persuaded|satisfied|confident|comfortable|happy|buy|vouch|trust))",
        r"(?:serious|strong|grave|major|real|significant) "
        r"(?:concern|reservation|doubt|objection)s?"
        r"|my (?:concern|objection|finding|point) (?:is valid|stands|remains|holds)",
        r"i (?:did not|didn't|could not|couldn't|was unable to|have not|haven't) (?:actually )?"
        r"(?:review|read|open|look at|see)(?:ed)? (?:the (?:diff|change|patch|code)|it|anything)"
        r"(?=\W*$|,| at all)",
        rf"(?:{_NUMBERED}(?: is)?|(?<=[-–—:] ))\W?(?:still "
        rf"(?:there|open|present|stands|applies|outstanding)|remains open)"
        rf"|{_NUMBERED} (?:remains|stands|persists|is (?:open|outstanding))",
        r"(?:still|remains) blocking|blocking .{0,30}(?:remains so|still is)",
        UPHELD,
    ),
    decision=words(
        rf"(?:merg(?:e|ing)|ship(?:ping)?|land(?:ing)?|approv(?:e|ing)|accept(?:ing)?"
        rf"|releas(?:e|ing)|deploy(?:ing)?|sign(?:ing)? off on) (?:this|{CHANGE})"
        rf"(?! (?:list|dict|value|input|file|into|with))",
        r"(?:this|it) (?:[\w']+ ){0,3}(?:go(?:es|ing)? (?:in|out|live)(?! the\b| an?\b)"
        r"|(?:in|into|to|near) (?:production|prod|main|master)"
        r"|reach (?:users|customers|production|main))",
        rf"(?:this|{CHANGE}) (?:\w+ ){{0,3}}(?:merged|shipped|approved|released|mergeable)",
        r"(?:i|we)(?:'d|'ll|'m)? (?:\w+ ){0,4}"
        r"(?:approve|approving|sign off|take this|be happy with"
        r"|let (?:this|it) (?:through|pass|in))",
        r"my (?:approval|sign-?off|blessing)|^\W{0,3}"
        r"(?:approv(?:ing|ed)|lgtm|ship it|(?:good|ok|fine|ready) to (?:go|merge))",
    ),
    hindrance=words(
        r"not|cannot|\w{2,6}n't|never|unable|refuse|against|hesitant|reluctant|uncomfortable"
        r"|mistake|limited to|withh[eo]ld|pending",
        r"until|unless|only|once(?! more| again)|provided|understanding|as (?:long|soon) as|if you"
        r"|if the"
        r"|before|after .{0,60}(?:is|are)",
        rf"{FIX_TO_COME}|breaks?|lose|corrupt|expose|leak|crash|wipe|unsafe|dangerous|irresponsible"
        rf"|premature",
    ),
    lead_in=words(
        r"(?:\w+'ll|will) .{0,40}(?:when|after)|(?:requires?|forces?|makes?) me",
        r"once (?!more|again)\w+|if|unless|provided|assuming|as soon as|pending"
        r"|would(?! like| say)",
        r"(?:when|after|with|then)\b.{0,90}(?:will|'ll|can be|becomes)|will then|then i"
        r"|next (?:round|time)",
        rf"{FIX_TO_COME}|for (?:example|instance)|e\.g|such as|(?:asked|told|wants?) me to|cannot"
        rf"|can't",
        r"against my|only because|formality|after the fix|for the record|the moment"
        r"|(?:creator|author|report)(?:'s)? "
        r"(?:\w+ )?(?:says|said|wrote|ends|suggests|expects|claims|wants)",
        r"(?:portion|part|side|half)(?: only)?(?=:$)",
    ),
    second_thoughts=(
        r"\W*(?:(?:note\W+)?(?:the|that|this) (?:above|line|pass|verdict)|no\W*$|just kidding"
        r"|p\.?s|i just|wait|hm+"
        r"|hold on|hang on|oops|sorry|actually|correction|edit:|update:|however|but"
        r"|on (?:second|reflection|closer)|scratch|one more thing|that said|unless|except)\b"
    ),
    unfinished=any_of(
        words(
            r"(?:let me|let's|i(?:'ll| will| should| must|'m going to| am going to)"
            r"|(?:i (?:\w+ )?|still )(?:need|have|want) to|i have yet to)"
            rf"(?: now| also| first| still| just| quickly| next| go)? {_CHECK}(?!{_ANOTHER_TIME})",
            r"^\W{0,3}(?:now|next|still),? (?:checking|looking at|reading|opening|reviewing)",
            r"(?:continuing|moving on) (?:with|to) the (?:review|rest|next|remaining)",
        ),
        r"\w (?:and|or|but|because|whether|the|if)(?:\.{3})?$",
    ),
    earlier_findings=words(
        rf"(?:previous|earlier|prior|last round's) (?:{PROBLEM}|(?:item|point|objection)s?)",
        rf"(?:{PROBLEM}|(?:item|point|objection)s?) (?:from|of|i raised(?: in)?) (?:the |my )?"
        r"(?:(?:last|previous|first|earlier) (?:round|time|review)|round \d)",
    ),
    untouched=(
        r"(?:[:–—→-]|\bis|\bare) (?:unchanged|untouched|not (?:changed|touched|done)|no change"
        r"|(?:the )?same(?: as before)?|as before)(?=$|[.,;])"
    ),
)
