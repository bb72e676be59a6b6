"""How reviewers refuse the merge in English, or set a condition for it."""

from mam_invoke.protocol.languages.base import Wording, words
from mam_invoke.protocol.languages.english.parts import (
    ACCEPT,
    AGAINST,
    EDIT,
    FIX_TO_COME,
    IF,
    IT,
    MERGING,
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
_LOOK_AGAIN = r"(?:(?:take|have) another look|(?:look|review)(?: at)?(?: it)? again|re-?review)"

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
        rf"{_START}(?:request(?:ing)? changes|changes requested|nac?k|not lgtm|needs (?:more )?work"
        rf"|not approved)",
        rf"(?<!n't )(?<!not )hold (?:off(?: on)? {MERGING}|(?:the|this) (?:merge|pr|change)"
        rf"|(?:this|it)(?: one)? back)"
        rf"|{IF} .{{0,60}} i {_CANNOT} {ACCEPT}",
        rf"(?:recommend|advise) (?:against|not) (?:to )?{MERGING}|(?:not|n't) recommend {MERGING}",
        rf"(?:don't|do not) think (?:{IT} (?:should|can) (?:be merged|go in|ship|land)"
        rf"|{IT} is ready|we (?:should|can) (?:\w+ or )?merge)",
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
        r"(?:provided|as long as|on (?:the )?(?:condition|understanding))(?: that)? "
        rf"you(?:'ll| will)? (?:\w+ )?{EDIT}",
        r"(?:line|pass|verdict|approval)(?: above| below)? (?:only )?(?:applies|holds|counts) "
        r"(?:only )?(?:after|once|if|when)",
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
        r"i(?:'d| would|'ll| will| have to) hold (?:off|back)",
        r"(?<!no )(?<!not )more than (?:just )?a (?:note|nit)"
        r"|(?:not|n't) (?:just|merely|only) a (?:note|nit)(?=\W*$|[,;:])",
        rf"(?:{IF} you|{_START}(?:once|when|after|as soon as))\b.{{1,100}}"
        r"i(?: can| could| will|'ll| would|'d)"
        rf"(?: \w+ly| be (?:happy|glad) to)? {ACCEPT}",
        # A pass for a part, or for the time being.
        rf"(?:{_START}|i(?:'m| am)? |my ){_PASS}(?: this| it| is)? "
        rf"(?:(?:for|on|covers|applies to) (?:\w+ ){{1,3}}(?:only|alone)"
        rf"|only (?:for|on|covers|applies))",
        rf"placeholder {_PASS}|{_PASS}(?: \w+){{0,2}} is (?:\w+ )?a (?:placeholder|formality)"
        rf"|{_START}placeholder(?=\W*$| until| for now)",
        # Taken back, or put off.
        rf"(?<=~~\[)verdict: pass|{_START}back to (?:the (?:author|creator)|you)"
        rf"|(?:send|post|submit) (?:an? )?(?:v\d|(?:new|revised|updated) (?:version|patch))"
        rf"(?=\W*$)",
        rf"{_START}(?:we can |we'll |let's )?(?:merge|lgtm|approval)(?: comes)? "
        rf"(?:after that|afterwards)",
        rf"{_PASS} in anticipation of|(?:should|must|has to) (?:stay|remain) unmerged",
        r"(?:happy|glad) to (?:re-?review|look again|take another look) (?:once|when\w{0,4}|after) "
        r"you(?:'ve| have)? (?:an? )?(?:update|fix|push)\w{0,2}",
        # In everyday words.
        rf"(?:let's not|(?:do not|don't)(?: go and)?) {ACCEPT}(?: this| it)?(?: one)? "
        r"(?:just |quite )?(?:yet|for now)",
        rf"(?:{_START}|let's |please )(?:hold off|sit on (?:this|it)|wait (?:with|on) {MERGING})"
        r"(?=\W*$|,| for now| until)",
        rf"(?:{FIX_TO_COME}|(?:fix|sort|address) .{{1,50}} (?:and|then)).{{0,30}} "
        rf"i(?:'ll| will) {_LOOK_AGAIN}|i(?:'ll| will) {_LOOK_AGAIN} {FIX_TO_COME}",
        r"(?:not|n't) (?:yet )?(?:finished|done|completed?) "
        r"(?:reviewing|(?:with )?(?:the|my) review)"
        r"|(?:my|this) review is (?:not (?:yet )?(?:finished|done|complete)|incomplete|unfinished)",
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
        # A note that says it is more than one.
        r"(?:(?:is|are|'s|as|consider (?:it|this))(?: \w+ly| still| in fact| in effect)?|^but) "
        r"(?:an? )?(?:real |hard |release[- ]|merge[- ])?(?:blocker|show-?stopper|deal-?breaker)s?"
        r"(?=\W*$|[,;:]| for (?:me|this|the (?:merge|release))| because| since| in my)",
        r"(?:(?:should|must|has to|ought to|enough to|reason to) "
        r"(?:block|stop|halt|hold(?: up)?|delay)"
        rf"|(?:this|it)(?: \w+ly| still)? blocks) (?:{MERGING}|(?:the|this) (?:release|rollout|pr))"
        r"(?! button| when| if| on| of)",
        r"i (?:do )?(?:consider|regard|see|count)(?: (?:it|this|that))?(?: as)? blocking(?! [a-z])",
        r"(?:this|it)(?: is|'s)(?: \w+ly)? (?:merge-|release-)?blocking(?=\W*$|,? because)",
    ),
)
