"""Pieces that several English patterns share."""

ID = r"f\d{1,6}"
CHANGE = r"(?:the|this|your) (?:change|patch|pr|diff|commit|branch|work|code|fix|implementation)s?"
IT = rf"(?:this|it|that|{CHANGE})"
ACCEPT = (
    r"(?:approve|pass|accept|merge|ship|land|sign off(?: on)?|green-?light|ok|endorse|deploy"
    r"|release|roll out)"
)
MERGING = (
    r"(?:(?:the |a )?merg(?:e|ing)|approval|approving|landing|shipping|deploying"
    rf"|(?:{IT}|we|you|i) (?:can |is |gets? )?(?:be )?"
    r"(?:merge[sd]?|lands?|ships?|shipped|approved?|go(?:es)? (?:in|out|live|anywhere|to)))"
)
FIXED = r"(?:fixed|addressed|resolved|corrected|repaired|mended|handled|sorted|dealt with)"
REDONE = rf"(?:{FIXED}|added|removed|changed|updated|reverted|restored|rewritten|done|in place)"
IF = (
    r"(?:if|once|when|after|until|as soon as|as long as|provided|providing|assuming|pending"
    r"|subject to|conditional (?:up)?on|contingent (?:up)?on|on (?:the )?condition)"
)
FIX_TO_COME = (
    rf"{IF} .{{0,70}}?(?:(?:is|are|be|being|gets?|been|'s) {REDONE}|you(?:'ve)? \w+|a fix|fixing)"
)
PROBLEM = r"(?:bug|issue|problem|defect|finding|flaw|regression|error|concern|race|leak|crash)e?s?"
_RAISED = r"(?:objection|finding|concern|point|rejection|complaint)s?"
UPHELD = (
    rf"(?:(?<!'s )(?<!your ){_RAISED} stands?(?! corrected| out)"
    rf"|my (?:\w+ )?{_RAISED}(?: (?:about|on|from) [\w ]{{1,40}})?"
    r" (?:stands?(?! corrected)|holds|(?:is|are) (?:unchanged|the same))"
    rf"|my (?:\w+ )?(?:{_RAISED}|comments?)(?: (?:about|on|from) [\w ]{{1,40}})?"
    rf" still appl\w{{1,3}}"
    r"|i(?:'m| am)? (?:keep|leav)(?:e|ing)? (?:it|this|that|f\d+)(?: one)? open"
    rf"|(?:neither|none|not one) of (?:my|the) (?:\w+ ){{0,2}}{_RAISED}"
    rf" (?:has|have|is|are|was|were)(?: been)? {FIXED})"
)
FAIL = r"(?:fail(?:ed|s|ing|ure)?|not[ -]?pass(?:ed|ing)?|no[ -]pass|ng|broken)"
AGAINST = (
    rf"(?:{FAIL}|reject(?:ed|ion)?|(?:patch is )?incorrect|do not merge|re-?plan"
    rf"|changes?[ -]?(?:requested|required|needed)|nac?k"
    r"|request(?:ing)? ?changes|(?:needs?|requires?) (?:more )?"
    r"(?:work|changes|fix(?:es|ing)|rework|revision)"
    r"|not (?:yet )?(?:approved?|accept(?:ed|able)|ready|ok|lgtm|mergeable)|no[ -]go|block(?:ed)?"
    r"|hold|denied|declined?|disapproved?|unacceptable|revise|-1"
    r"|(?:approved?|pass|accept) (?:after|once|pending|if|with (?:required )?(?:changes|fixes))"
    r"(?: [\w ]{1,20})?|conditional(?:ly)?(?: pass| approved?| approval)?)"
)
HARM = (
    r"(?:(?:sql|shell|command|code) injection|path traversal|remote code execution|xss|data loss"
    r"|data corruption|security (?:hole|vulnerability|flaw|bug)|auth\w{0,10} bypass|regression)"
)
FAULT = (
    rf"(?:{HARM}|bug|defect|flaw|race|leak|crash|segfault|deadlock|hang|vulnerability|off-by-one"
    r"|infinite loop|overflow|corruption|breaking change|double[- ]\w+|mismatch|problem)"
)
# Verbs of editing: as an imperative, and after "must be".
EDIT = (
    r"(?:add|remove|delete|drop|restore|revert|undo|fix|correct|change|update|replace|rewrite"
    r"|rework|redo|move|use|guard|handle|validate|escape|wrap|catch|implement|finish|make|ensure"
    r"|put|take|switch|rotate|bring|stop|avoid|address|resolve|cover|close|release|reject|keep"
    r"|saniti[sz]e|parameteri[sz]e|provide|include|write|swap|hold|get rid of)"
)
# What sound code is never said to leave undone.
DUTY = (
    r"(?:(?:validat|escap|saniti[sz]|authenticat|authori[sz]|invalidat|initiali[sz]|handl|releas"
    r"|clos|acknowledg|terminat|enforc|verifi|honou?r|await|implement|respect|persist|check)"
    r"(?:e[sd]?|s)?|verify|caught|rolled back|thread-safe|atomic|wired)"
)
INVALID = r"(?:invalid|malformed|illegal|expired|corrupt|forged|unauthori[sz]ed)"
