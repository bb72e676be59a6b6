"""How reviewers say in English that they object."""

from mam_invoke.protocol.languages.base import Wording, words
from mam_invoke.protocol.languages.english.parts import (
    ACCEPT,
    AGAINST,
    CHANGE,
    EDIT,
    FIX_TO_COME,
    FIXED,
    ID,
    IF,
    IT,
    MERGING,
    PROBLEM,
)

_START = (
    r"^\W{0,6}(?:(?:so|and|but|however|that said|please|actually|wait|no(?=,)|sorry|therefore"
    r"|overall),? ){0,2}"
)
_CANNOT = (
    r"(?:cannot|can ?not|(?:can|won|shouldn|mustn|wouldn|don)'t|(?:must|should|will|would|do) not)"
)
_THIS = rf"(?= ?(?:$|[^\w\s]|(?:{IT}|yet|until|while|as|before|without|in its|in this|with)\b))"
_UNREAD = r"(?:review|read|open|look(?:ed)? at|see|seen|inspect|access|examine)(?:e?d)?"
_SHIPPING = (
    r"(?:merg|approv|ship|land|deploy|releas|sign\w{0,3} off|go\w{0,3} (?:in|out|live))\w{0,4}"
)
_PASS = r"(?:pass(?:ing)?|approv(?:e|ed|ing|al)|verdict|lgtm|sign-off)"
_NUMBERED = r"(?:(?:item|point|issue|finding|comment|number|no\.) ?#?\d{1,2})"

WORDING = Wording(
    refusal=words(
        rf"(?:{_START}|[,:(] ?|please )(?:do not|don't|never|cannot|can't) {ACCEPT}{_THIS}",
        rf"(?:i|we|you)(?: really| still| therefore| just)? {_CANNOT}"
        rf"(?: yet| in good conscience,?)? {ACCEPT}{_THIS}",
        rf"i(?: am|'m) (?:not|unable to|not (?:able|willing|going|ready|prepared) to"
        rf"|not comfortable) (?:{ACCEPT}|approving|passing|merging|signing off){_THIS}",
        rf"(?:{_START}|{IT} (?:still |really )?){_CANNOT}(?: yet)? "
        rf"(?:be (?:merged|approved|accepted|shipped|released|landed|deployed|rolled out)"
        rf"|go (?:in|out|live)|ship|land"
        rf"|merge{_THIS})",
        r"(?:not|isn't|aren't|far from) (?:yet |quite )?"
        r"(?:(?:ready|safe|fit|ok|okay|good|suitable) (?:to|for) (?:be )?"
        r"(?:merg\w{1,3}|ship|land|go in|production|release|deploy\w{0,4}|approval)|mergeable"
        r"|merge-ready"
        r"|shippable)",
        rf"{IT}(?: is not| isn't|'s not) (?:yet )?(?:ready|approved|acceptable|a pass)|unmergeable"
        rf"|unsafe to merge",
        rf"i(?: am|'m| have to| must| will|'ll| need to|'d| would)? (?:reject|fail|block|veto)"
        rf"(?:ing)? (?:{IT}|on)",
        r"i(?: am|'m| have to| must)? (?:request(?:ing)? (?:\w+ )?changes"
        r"|withhold(?:ing)? (?:my )?approval|object)",
        rf"{_START}(?:request(?:ing)? changes|changes requested|nack|not lgtm|needs (?:more )?work"
        rf"|not approved)",
        rf"hold off(?: on)? {MERGING}|hold (?:the|this) (?:merge|pr|change)"
        rf"|{IF} .{{0,60}} i {_CANNOT} {ACCEPT}",
        rf"(?:recommend|advise) (?:against|not) (?:to )?{MERGING}|(?:not|n't) recommend {MERGING}",
        rf"(?:don't|do not) think (?:{IT} (?:should|can) (?:be merged|go in|ship|land)"
        rf"|{IT} is ready|we (?:should|can) merge)",
        r"(?:retract|withdraw|revoke|rescind|take back|disregard|ignore|scratch)(?:ing)? "
        r"(?:my|the|that) (?:\w+ )?(?:pass|approval|verdict)(?! line)",
        rf"verdict(?: (?:for|on) [\w ]{{1,30}})?\W{{1,5}}"
        rf"(?:(?:is|should be|has to be|must be|to|stays|remains|now|actually|really"
        rf"|a)\W{{1,3}}){{0,3}}{AGAINST}",
        r"(?:make (?:that|it)|i meant?|(?:this|it|that)(?: is|'s| should be)"
        r"(?: really| actually)?|(?:chang|switch|downgrad)\w{1,3} (?:\w+ ){0,2}to) "
        r"(?:an? )?\[?(?:fail|reject|no-go|nack)(?=\W*$|[,.;:\]]| for| from| until)",
        rf"{IT} (?:fails|does not pass|doesn't pass) (?:my |the |this )?review"
        rf"|{IT} (?:should|must) be rejected",
        rf"(?:i(?: will|'ll| would|'d| can| could| only)*|happy to|glad to) "
        rf"(?:approve|pass|sign off)(?: {IT})?,? (?:only )?{IF}",
        rf"(?:{_START}(?:pass(?:ing)?|approv\w{{1,3}}|lgtm|good to (?:go|merge))"
        rf"|(?:my|this|the) (?:pass|approval|verdict)(?: \w+){{0,2}}"
        rf"|(?:ready|ok|fine|safe|good) to merge|be merged),? \(?(?:only |is )?"
        rf"(?:{FIX_TO_COME}|conditional|contingent|subject to|on (?:the )?condition|provided"
        rf"|assumes)",
        rf"{FIX_TO_COME}.{{0,50}}?(?:i(?: will|'ll| would|'d| can)(?: be happy to)? "
        rf"(?:{ACCEPT}|give)|{IT}(?: will| would| can| should|'ll) "
        rf"(?:be (?:merged|ready|good|approved|a pass|mergeable)|pass review|go in)"
        rf"|(?:good|ready) to (?:go|merge))",
        rf"{_START}(?:only )?(?=provided|assuming|subject|conditional|contingent|pending|as long"
        rf"|on ){FIX_TO_COME}",
        r"conditional(?:ly)? (?:pass|approv\w{1,3})",
        rf"{_START}only {FIX_TO_COME}",
        rf"{IT} would (?:be a pass|pass review|be (?:approved|mergeable|ready))",
        r"i(?:'m| am)?(?: \w+){0,4} (?:say|vote|saying|voting) no|(?:it's|it is|that's) a no",
        rf"my (?:\w+ )?(?:answer|vote|call|decision|recommendation|assessment) is (?:a |to )?"
        rf"(?:no(?=\W*$)|{AGAINST})",
        r"(?:send|kick|bounc|push|hand)(?:e|ing)? (?:this|it) back"
        r"(?! to the (?:caller|client|queue))",
        r"(?:pass|approval|verdict)(?: line)?(?: above| below)? (?:is|was) "
        r"(?:a mistake|wrong|premature|an error|a typo|in error)",
        rf"(?:and|then),? (?:i(?: will|'ll| can)(?: happily| gladly)? {ACCEPT}{_THIS}"
        rf"|(?:we|you|this|it)(?:'re|'s| are| is|'ll be| will be) (?:good|ready)(?=\W*$| to))",
        r"(?:tentative|provisional|reluctant|nominal)(?:ly)? (?:pass|approv)\w{0,3}"
        r"|(?:pass|approv)\w{0,3} (?:\w+ )?(?:by default|under protest|reluctantly|provisionally)",
        r"(?:consider|treat|read|take|count) (?:this|it|that|the \w+|my \w+)(?: \w+){0,2} "
        r"(?:an?|as an?|as) (?:rejection|fail(?:ure)?|no|veto|request for changes)(?! mode| case)",
        r"(?:not|n't) (?:an? |my )(?:\w+ )?(?:approval|endorsement|sign-off)|i spoke too soon",
        r"(?:were it not|if it (?:was|were)(?: not|n't)|but) for .{1,80}i(?:'d| would)",
        rf"i(?:'m| am| was| have)? (?:\w+ )?(?:\w+n't|not|cannot|unable to|never)(?: able to)?"
        rf"(?: \w+ly| yet)? {_UNREAD} (?:any of )?(?:the|this) (?:\w+ )?"
        rf"(?:diff|change|patch|code|file|source|repo\w*|implementation)s?(?! [a-z]+ing)",
        r"nothing (?:\w+ ){0,3}(?:verified|reviewed)|(?:only|just|merely) (?:skimmed|glanced)"
        r"|without (?:having )?(?:read|review|seen?|open)\w{0,3} (?:the (?:diff|code|change)|it)",
        # Polite or hedged.
        rf"i(?:'m|'d| am)? (?:\w+ )?(?:not|\w{{2,6}}n't) (?:be |feel )?(?:\w+ly |quite )?"
        rf"(?:comfortable|happy|confident|ok(?:ay)?|right|good) (?:\w+ ){{0,4}}{_SHIPPING}",
        rf"(?:(?:rather|prefer) (?:we |you )?(?:not|didn't)(?: to)?"
        rf"|(?:hesitant|hesitate|reluctant|struggle|hard|difficult|too (?:early|soon|risky))"
        rf"(?: for me)? to) {ACCEPT}{_THIS}",
        r"i(?:'d| would|'ll| will| have to) hold (?:off|back)|more than (?:just )?a (?:note|nit)",
        rf"{IF} you .{{1,100}}i(?: can| could| will|'ll| would|'d)"
        rf"(?: \w+ly| be (?:happy|glad) to)? {ACCEPT}",
        # A pass for a part, or for the time being.
        rf"(?:{_START}|i(?:'m| am)? |my ){_PASS}(?: this| it| is)? "
        rf"(?:(?:for|on|covers|applies to) (?:\w+ ){{1,3}}(?:only|alone)"
        rf"|only (?:for|on|covers|applies))",
        rf"placeholder {_PASS}|{_PASS}(?: \w+){{0,2}} is (?:\w+ )?a (?:placeholder|formality)"
        rf"|{_START}placeholder(?=\W*$| until| for now)",
    ),
    precondition=words(
        rf"(?:mandatory|necessary|needed|essential) (?:before|prior to) {MERGING}",
        r"(?:provided|as long as|assuming|only if|once) .{1,120}, "
        r"(?:this|it)(?: is|'s| looks) (?:fine|good|ok(?:ay)?|ready)",
        r"[1-9]\d? (?:blockers?|blocking|critical|must-fix)(?=\W*$|[,;]| and| issue| finding)",
        rf"(?:must|should|needs?|ha(?:s|ve) to|please|required?|want|{_START}{EDIT}) "
        rf".{{0,90}}?(?:before|prior to) {MERGING}(?! the| them| two)",
        rf"(?:before|prior to) {MERGING},? .{{0,60}}?"
        rf"(?:must|should|needs?|please|ha(?:s|ve) to|fix)",
        rf"(?:{_START}|please )(?:fix|address|resolve|revert) .{{1,60}} first(?=\W*$|,)"
        rf"|first,? (?:and )?(?:only )?then (?:we can |you can )?{ACCEPT}{_THIS}",
        r"(?:fix|fixing|reverting|restoring) .{0,60}(?:comes|(?:has to|must) come) first",
    ),
    blocker=words(
        r"blockers?|(?:show|release)[- ]?stoppers?|deal-?breakers?|non-?starter|must-fix",
        rf"blocking (?:{PROBLEM}|objection|change)|(?:merge|release)[- ]blocking",
        rf"(?:blocks?|blocking|prevents?|holds? up) "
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
        rf"|reproduc\w{{2,5}})|stands?|persists?|remains?(?=\W*$| open| unresolved|[,;:]))",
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
    ),
    second_thoughts=(
        r"\W*(?:(?:note\W+)?(?:the|that|this) (?:above|line|pass|verdict)|no\W*$|just kidding"
        r"|p\.?s|i just|wait|hm+"
        r"|hold on|hang on|oops|sorry|actually|correction|edit:|update:|however|but"
        r"|on (?:second|reflection|closer)|scratch|one more thing|that said|unless|except)\b"
    ),
)
