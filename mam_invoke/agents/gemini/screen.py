"""Gemini CLI. It puts every question, that of a spent quota too, in a frame in the box's place."""

from mam_invoke.agents.screen import PASSING_ERROR, ScreenRules

RULES = ScreenRules(
    # The frame starts at the hint above the rule, so that only the conversation is higher.
    # With vim keys the footer is indented like a draft, and has the mode on its second line.
    box=(
        r"(?:^.*\? for shortcuts\n)?^─{3}.*\n(?:.*\n){0,4}?"
        r" [>*](?P<text>(?: .*)?(?:\n(?:   .*(?=\n|\Z)(?!\n \[[A-Z]+\] ))?$)*)$"
    ),
    placeholder=r"Type your message or @path/to/file$|Press '(?:Esc|i)' for [A-Z]+ mode\.$",
    collapsed=r"\[Pasted Text: \d+ (?:lines|chars)\]",
    idle=r"^─{3}|^ [>*] ",
    at_rest=r"^◇ |\? for shortcuts$",
    # While it starts, it takes a prompt and queues it.
    busy=r"^ [⠁-⣿] .*\(esc to cancel, \d|^ +Queued \(press ↑ to edit\):$",
    busy_title=r"^[✦⏲]",
    dialog=r"^ ?│ +● +\d+\. .*(?:\n ?│.*)*\n ?╰─+╯\Z|^ +shell mode enabled \(esc to disable\)",
    dialog_title=r"^✋",
    retrying=r"Retrying in \d+s \(Attempt \d+/\d+\).*\n─{3}",
    limit=rf"^✕ \[API Error:.*(?:\n  .*)*?{PASSING_ERROR}.*(?:\n(?:  |ℹ ).*)*",
)
