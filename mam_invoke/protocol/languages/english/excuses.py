"""What makes talk of failures harmless in English, and what makes it a note."""

from mam_invoke.protocol.languages.base import Wording, any_of, words
from mam_invoke.protocol.languages.english.parts import (
    CHANGE,
    FAULT,
    FIX_TO_COME,
    FIXED,
    IF,
    INVALID,
    UPHELD,
)

_NOT_BLOCKING = words(
    r"non[- ]?block(?:ing|ers?)|nit(?:pick)?s?|minor|optional(?:ly)?|cosmetic|suggestions?|fyi"
    r"|p[34]",
    r"(?:not|\w{2,6}n't|won't) (?:a |be (?:a )?)?(?:merge[- ])?block(?:ing|ers?)?",
    r"nice[- ]to[- ]have|low[- ](?:priority|severity)(?! \w+s\b)|informational"
    r"|(?:style|polish|low)(?= ?[:)\]])",
)

WORDING = Wording(
    denied_before=any_of(
        words(
            r"no|none|nobody|nothing|neither|nor|zero|0(?= [a-z])|without|free of|never|hardly|non"
        )
        + r"(?:(?:(?! so | because | and (?:it|the) )[^,:]){0,70}"
        + r"|(?: (?!so )[\w-]{1,20},?){1,8} ?)$",
        r"(?:\bnot|n't|cannot|rather than|instead of|short of|whether|prevents?|avoids?"
        r"|guards? against|protects? \w+)(?:(?! so | because | and )[^,:]){0,45}$",
    ),
    denied_after=(
        r"\W{0,4}(?:found|remaining|left|count)?\W{0,4}(?:none|0|n/a|no(?=\W*$)|nothing)\b"
    ),
    condition=(
        r"\b(?:even )?(?:if|when|whenever|unless|whether|in case|where)\b"
        r"(?! (?:i|we|you) (?:run|ran))"
        r"(?:(?![,:])[ -~]){0,120}"  # ASCII, or an SQL "WHERE" would swallow a Korean sentence
    ),
    no_reason=r"(?:(?:no|do i see a|n't see a) (?:reason|need|grounds)|nothing)[^,:]{0,30}$",
    no_obstacle=words(
        r"nothing|none|neither|no \w+|enough to|any reason|why not|happy|safe(?:ly)?"
        r"|with(?:out)? (?:confidence|hesitation|reservation)",
        r"(?:not|\w{2,6}n't) (?:\w+ )?(?:block|prevent|stop|hold|affect|break|lose|change|hesitate"
        r"|see|find|need|delay|matter|touch|alter|require|mention|ask|hurt|harm|worth|necessary"
        r"|weaken|regress|introduce|an? (?:problem|issue|concern|bug))\w{0,4}",
        r"still (?:\w+ )?(?:pass|work|hold|correct|cover|green|fine|succeed|match)\w{0,2}",
    ),
    reported=words(
        r"task (?:describes|was to|is to)|(?:docs?|readme|text|message|guide) (?:now )?"
        r"(?:says|tells)|(?:answer|report|explanation|diagnosis) is (?:accurate|right|correct)",
        r"(?:worried|feared|suspected|claimed|thought|wondered) (?:that|whether|if)|with the new",
        r"(?:flag|option|setting|mode) (?:now )?(?:makes|turns|causes)",
    ),
    past=words(
        r"previous(?:ly)?|earlier|prior(?! to)|former(?:ly)?|originally|initial(?:ly)?|used to"
        r"|old (?:code|version|impl\w{0,10}|behaviou?r|logic|one|test)s?",
        # Only in the main clause: "It crashes because the guard was removed" is no history.
        r"^(?:(?! because | since |, which | that was| as it |, and the ).)*?\b"
        r"(?:was|were|had(?! no))"
        rf"(?! asked| requested| required| given|.{{0,200}}, so | not (?:\w+ )?{FIXED})",
        r"(?:last|first) (?:round|time|review)|round \d"
        r"|before(?=\W*$|:| (?:the|this) (?:\w+ )?(?:change|fix|patch|commit))",
        r"would have|i (?:said|gave|raised|flagged|reported|wrote|thought)",
        r"at first",
    ),
    past_review=words(r"(?:last|previous|first) (?:round|time|review)|round \d"),
    refers_back=words(r"it|they|this|that|these|those|both|the same|all (?:three|four|five|of)"),
    fixed=words(
        rf"{FIXED}|gone|withdraw[ns]?|withdrew|retracted|dropping (?:it|f\d+)|i was mistaken"
        rf"|(?<!only )fixes|resolves|addresses|(?:is|are) history",
        rf"(?:closed|cleared)(?=\W*$|[,:;]| by| in)|(?:closes|removes) the (?:\w+ )?{FAULT}",
        rf"(?:closes|plugs) an? (?:\w+ ){{0,2}}(?:{FAULT}|hole|gap)",
        # Not any verb: "it no longer submits the form" tells of a new fault.
        r"no longer(?= (?:\w+ly )?(?:crash|fail|hang|leak|throw|raise|panic|block|break|los[et]"
        r"|drop|race|deadlock|swallow|ignore|overflow|occur|happen|appl[yi]|reproduc|flak|exist"
        r"|present|possible|there|stand|an? (?:issue|problem|concern)))",
        r"(?:attacker|anyone) .{0,60}can no longer",
        r"eliminate[sd]|now (?:\w+ )?(?:pass(?:es)?|works?|green|correct)",
        r"(?:pass(?:es)?|green|works?) (?:now|with|after)|i was wrong|my mistake"
        r"|false (?:alarm|positive)",
        r"^\W{0,3}(?:done|ok|looks good)(?=\W*$|[,:])|(?:is|are) (?:now )?in place",
        r"(?:you are|you're|creator is) right|does not (?:hold|stand|apply)|rebuttal holds"
        r"|i accept the",
    ),
    expected=words(
        r"as (?:expected|intended|designed|required|requested|described|specified|it should"
        r"|they should)|correctly|rightly",
        r"on purpose|by design|deliberately|intentional(?:ly)?|expected to|mutat\w{1,4}|xfail",
        r"without (?:the|this|your) (?:\w+ )?(?:fix|change|patch|guard)|without it(?=\W*$)"
        r"|(?:before|prior to) (?:the|this) "
        r"(?:change|fix|patch|commit)",
        r"(?:if|when|after) (?:i|you|we|someone|one|anyone) "
        r"(?:revert|undo|remov|break|brok|chang|comment|swap|flip|disabl|stash|drop|put"
        r"|t[ao]{1,2}k)\w{0,3}|(?<!be )revert(?:ed|ing)|stash(?:ed|ing)|removing",
        r"(?<!green )(?<!passes )(?<!land )(?<!lands )(?<!landing )(?:on|against|with) (?:the )?"
        r"(?:main|master|base|parent|previous commit|old|original|unpatched|head~)",
        r"pre-?existing|predates?|unrelated|out(?:side)? (?:of )?(?:the )?scope"
        r"|not (?:caused|introduced)",
        r"(?:in|on) (?:my|this) (?:sandbox|machine|environment)|overruled|dismissed",
        r"(?:looked|checked|searched|looking) (?:\w+ly )?for|so i read",
        r"(?:normally|ordinarily) (?:\w+ ){0,2}(?:be|an?)|(?:neither|so|nor) did the"
        r"|(?:same|just) as (?:before|on main)|already (?:did|was|had)",
        r"as the (?:design|spec|task|issue) (?:requires|demands|asks|says)",
        r"(?:is|'s) (?:exactly )?the (?:intended|desired|requested) (?:behaviou?r|effect)",
    ),
    optional=words(
        r"follow-?up(?! on| review| to)|later(?=\W*$|[,;]| on| if)|next time|may want|ideally"
        r"|some ?day|eventually"
        r"|in (?:the )?future|separate(?:ly)?|consider"
        r"|could(?! not|n't| (?:\w+ )?(?:crash|hang|deadlock|leak|corrupt|lose|wipe|bypass))|might",
        r"if you (?:like|want|wish)|up to you|your call|harmless|can wait|acceptable"
        r"|theoretical(?:ly)?|at some point|feel free|would (?:be (?:nice|good|better|\w+er)|help)",
    ),
    not_blocking=_NOT_BLOCKING,
    waived=words(
        r"(?:is|are|'s|seems?|looks?) (?:\w+ly )?(?:fine|acceptable|reasonable|harmless|intended"
        r"|ok(?:ay)?|negligible|unreachable|unlikely|the right call|a (?:\w+ )?trade-?off)",
        r"(?:neither|none|nothing)(?: \w+){0,3} (?:affects?|matters?|blocks?|holds?|changes?)"
        r"|(?:not|\w{2,5}n't) (?:think \w+ )?(?:matters?|worth|a (?:problem|concern|regression)"
        r"|in scope)",
        r"(?<!n't )(?<!not )(?:what|as|all) the (?:task|issue|spec) \w+|taste|point of the task"
        r"|tiny|makes \w+ harmless|in practice|small things?|no big deal",
    ),
    waived_list=words(
        r"(?:none|neither|nothing) (?:\w+ ){0,4}(?:block|hold|stop|prevent|affect|need)\w{0,3}",
        rf"{_NOT_BLOCKING}|no (?:blockers|blocking \w+)|^notes|steps|what i (?:did|checked)"
        rf"|to reproduce",
        r"small (?:things|points|remarks)|take or leave",
    ),
    bad_input=words(
        rf"{INVALID}|bad (?:input|value|request)s?|unknown"
        r"|negative|out-of-range|[45]xx|[45]\d\d(?<!50[01])|on (?:error|failure)"
    ),
    remedied=words(
        r"(?:the|this) (?:fix|change|patch) (?:now )?"
        r"(?:adds|fixes|guards|makes|moves|replaces|corrects|handles|prevents|addresses|resolves"
        r"|stops|wraps|does (?:exactly )?that)",
        r"(?<=: )done|(?:is|are) (?:now )?(?:fixed|gone|resolved)|but (?:it )?now"
        r"|now (?:passes|works|handles)",
    ),
    cosmetic=words(
        r"doc-?strings?|comments?|typos?|naming|rename|renaming|wording|whitespace|formatting"
        r"|stylistic|style|readab\w{2,5}|changelog|type (?:hint|annotation)s?|unused|clearer"
        r"|shorter|spelling|(?:better|vague|misleading|descriptive) name|a note|^note(?!:| that)",
    ),
    own_limit=words(
        r"(?:not|n't|unable to|not able to) (?:\w+ )?"
        r"(?:run|re-?run|tr(?:y|ied)|test|exercise|verify|check|reproduce|make it)"
        r"|only (?:ran|tried)|sandbox|installed|this machine"
    ),
    correction=words(r"correction|actually|my verdict|make that|i meant?"),
    insists=words(
        r"still|yet|until|again|remains?|persists?|as i (?:said|wrote)|i (?:stand by|maintain)"
        r"|if .{1,60} were|new|another"
        rf"|were it not|{UPHELD}"
    ),
    partly=words(r"only|but|however|except|though|although|mostly|almost|the other"),
    unfixed=words(
        rf"(?:not|\w{{2,6}}n't|never|be|being|partly|partially|half)[- ](?:\w+ ){{0,2}}?"
        rf"(?:{FIXED}|gone|closed|optional|minor|acceptable|correctly"
        rf"|as (?:expected|intended|required|specified)|what the \w+ \w+|harmless|cosmetic)",
        rf"{IF} .{{0,70}}?(?:is|are|gets?) (?:gone|closed)",
        rf"{FIX_TO_COME}|(?:claims?|says?|said|reported|marked|want|like|need"
        rf"|get) .{{0,40}}?{FIXED}|needs? fixes",
        r"(?:none|nothing|no|neither)(?: \w+){0,4} could",
        r"(?:would|i'd) be (?:happy|fine|ok(?:ay)?|ready|correct|right|acceptable)",
    ),
    summing_up=words(
        r"identical|^\W*round \d\W*$|verification|checked|reviewed|read|ran|traced|tried|looked"
        r"|verified|confirmed|went through|compared|implemented|fair",
        rf"(?:{CHANGE}|pull request) (?:\w+ly |now |also )?\w+s|summary|overview|highlights"
        rf"|strengths|expected",
        r"does what|what the|as (?:requested|specified|intended|described)|no \w+|same|keeps",
    ),
    reservation=words(
        r"only (?:by|in|with)|(?:would|could) be \w+er|caveat|reservations?|worr\w{1,4}"
        r"|concern(?:s|ed)?",
        r"(?<!it )(?<!they )should|ought|could(?! find| not (?:find|make)| have gone)|might|may"
        r"|would(?! have)|consider|suggest\w{0,4}|recommend|prefer|ideally|worth",
        r"keep in mind|be aware|notes?(?= that|:)|assum(?:es?|ing)|please|todo|beware|careful"
        r"|unsure|unclear|doubt\w{0,3}|risky?|fragile|wonder",
        r"untested|unused|unhandled|unbounded|undocumented|slow(?:er)?|quadratic|duplicate[sd]"
        r"|typo|hard-?coded|p[0-4]|misleading|confusing|awkward|redundant|outdated|out of date"
        r"|too \w+|a (?:bit|little)|somewhat|slightly|limitation|downside|trade-?off|flaky"
        r"|pre-?existing",
        r"(?:not|\w{2,6}n't|unable to) (?:\w+ )?"
        r"(?:run|verif\w{1,3}|test\w{0,2}|check\w{0,2}|sure|cover\w{0,2}|handle\w?)",
        r"(?:not|\w{2,6}n't|cannot|never) (?:\w+ ){0,2}(?:good|fine|ok|right|correct|ready|done)",
        r"(?:not|\w{2,6}n't|cannot|never) (?:\w+ ){0,2}(?:pass|work|approve|agree|complete|met)",
        r"(?:not|\w{2,6}n't|never) (?:\w+ )?(?:implemented|fixed|addressed|read|review\w{0,2})",
        r"no tests?(?! (?:was|were|is|are|has|have) )|one (?:\w+ )?(?:thing|note|remark|question)"
        r"|follow-?up",
        r"once you|on the other hand|as (?:long|soon) as|provided|on (?:the )?condition|pending"
        r"|for now"
        r"|so far|placeholder|still (?:open|there)|needs (?:work|changes)|[1-9]\d{0,4} failed",
    ),
    summary=words(
        r"below|above|following|as follows|findings?|see",
        r"(?:one|two|three|four|a few|several|\d{1,2}) (?:\w+ )?"
        r"(?:blocker|problem|issue|defect|bug)s?",
    ),
)
