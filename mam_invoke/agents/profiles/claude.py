"""Claude Code."""

from mam_invoke.agents.profiles.base import Profile

PROFILE = Profile(
    name="claude",
    maker="Anthropic",
    command="claude",
    process=r"(^|/)claude(\.exe)?$|/claude-code/|/claude/versions/",
    clear="/clear",
)
