"""`mam loop "fix it"`. Invoke would take those words for the name of another command."""

from invoke.exceptions import Exit
from invoke.parser.context import ParserContext

COMMANDS = ("loop", "plan", "build")
_GIVE_THE_TASK = {"--task", "--task-file", "--run"}


def with_task_flag(words: list[str], parsers: list[ParserContext]) -> list[str]:
    """`words` follow the command, and `parsers` know its flags."""
    takes_value = {
        name
        for parser in parsers
        for name in (*parser.flags, *parser.flags.aliases)
        if parser.flags[name].takes_value
    }
    flags, bare = set(), []
    rest = iter(enumerate(words))
    for at, word in rest:
        if not word.startswith("-"):
            bare.append(at)
        elif word in takes_value:
            next(rest, None)
        flags.add(word.partition("=")[0])
    if not bare or flags & _GIVE_THE_TASK:
        return words
    if len(bare) > 1:
        raise Exit('ERROR: The task is several words. Put it in quotes, as in mam loop "Fix it".')
    return [*words[: bare[0]], "--task", *words[bare[0] :]]
