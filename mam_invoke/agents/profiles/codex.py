"""Codex."""

from mam_invoke.agents.profiles.base import Profile

PROFILE = Profile(
    name="codex", maker="OpenAI", command="codex", process=r"(^|/)codex(\.js)?$", clear="/clear"
)
