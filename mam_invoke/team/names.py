"""Who a name is: a session, a headless member of the team, or a profile that runs headless."""

import difflib
import shutil

from mam_invoke.agents.catalog import with_user_profiles
from mam_invoke.agents.registry import Entry
from mam_invoke.config.value import Member, Options
from mam_invoke.git.repository import Repository
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Role
from mam_invoke.system.errors import MamError, did_you_mean
from mam_invoke.team import members
from mam_invoke.transports.headless.agent import IDENTITY_PREFIX, HeadlessAgent
from mam_invoke.transports.interface import Agent
from mam_invoke.transports.tmux.agent import TmuxAgent
from mam_invoke.transports.tmux.sessions import Session, SessionFinder

_OWN_PROGRAM = " To run a program of your own by that name, add it to mam.profiles."


class Names:
    """A session is one agent in all of its roles."""

    def __init__(
        self,
        repository: Repository,
        options: Options,
        earlier: RunState | None = None,
        review_only: bool = False,
    ) -> None:
        self._root, self._options, self._review_only = repository.root, options, review_only
        self._members = {member.name: member for member in options.team}
        self._profiles = with_user_profiles(options.profiles)
        self.finder = SessionFinder(repository.registry, self._profiles)
        self.tmux_agents: dict[str, TmuxAgent] = {}
        # What a name was earlier in the run, it stays.
        turns = earlier.turns.values() if earlier else ()
        self._was_headless = {t.session: t.agent.startswith(IDENTITY_PREFIX) for t in turns}

    def headless_agent(self, name: str, role: Role) -> HeadlessAgent | None:
        """None when the name is to be taken as a session."""
        member = self._headless_member(name)
        if not member:
            return None
        edits = role is Role.CREATOR and not self._review_only
        program = members.headless_program(member, edits, self._options, self._profiles, self._root)
        return HeadlessAgent(program, reviews=role is Role.REVIEWER)

    def agent(self, name: str, role: Role) -> Agent:
        headless = self.headless_agent(name, role)
        if headless:
            return headless
        if name not in self.tmux_agents:
            self.tmux_agents[name] = TmuxAgent(self._session(name, role))
        return self.tmux_agents[name]

    def headless_members(self, role: Role) -> list[str]:
        """The configured members with that role which this run would start itself."""
        return [
            name
            for name, member in self._members.items()
            if members.has_role(member, role) and self._headless_member(name) is member
        ]

    def _headless_member(self, name: str) -> Member | None:
        """The member that a name stands for, unless it is to be taken as a session."""
        if ":" in name and name not in self.finder.entries:
            return self._from_profile(name)
        member = self._members.get(name)
        if member and self._options.worktree:
            return member if members.can_run_headless(member, self._profiles) else None
        profile = self._profiles.get(name.lower())
        if member and member.headless:
            candidate = member
        elif profile and profile.runs_headless:
            candidate = self._from_profile(name)
        else:
            return None
        return None if self._is_session(name) else candidate

    def _is_session(self, name: str) -> bool:
        if name in self._was_headless:
            return not self._was_headless[name]
        if name in self.finder.entries:
            return True
        return bool(shutil.which("tmux") and self.finder.panes(Entry(name)))

    def _from_profile(self, name: str) -> Member:
        profile_name, _, model = (part.strip() for part in name.partition(":"))
        profile = self._profiles.get(profile_name.lower())
        if not (profile and profile.runs_headless):
            raise MamError(
                f"'{name}' names no profile that can run headless. "
                f"{did_you_mean(profile_name, self._headless_profiles())}"
            )
        if model and not profile.headless_mode:
            raise MamError(
                f"'{name}' names a model, but profile '{profile.name}' is a program of your own. "
                "Put the model in its `headless` command."
            )
        return Member(name, "", profile.name, args=("--model", model) if model else ())

    def _session(self, name: str, role: Role) -> Session:
        is_known = name in self.finder.entries or name in self._members
        if self._options.worktree and (is_known or self._is_session(name)):
            raise MamError(self._not_in_a_worktree(name))
        if not is_known and not shutil.which("tmux"):
            choices = [*self._members, *self._headless_profiles()]
            raise MamError(
                f"Session '{name}' is not running: it is not in {self.finder.path}, and no "
                f"headless agent has that name. {did_you_mean(name, choices)}{_OWN_PROGRAM}"
            )
        try:
            return self.finder.require(name, role)
        except MamError as error:
            raise MamError(f"{error}{self._hint(name)}") from None

    def _hint(self, name: str) -> str:
        """What the user may have meant by a name that is no running session."""
        if name in self._members and self._members[name].headless:
            return (
                "\n  A session hides the headless member of that name. Rename the member, or "
                f"remove the session from tmux and from {self.finder.path}."
            )
        if name in self._headless_profiles():
            return f"\n  To run that CLI headless instead, write '{name}:'."
        # The message itself lists the sessions.
        headless = [each.name for each in self._members.values() if each.headless]
        known = [*headless, *self._headless_profiles()]
        if name not in self.finder.entries and difflib.get_close_matches(name, known):
            return f"\n  {did_you_mean(name, known)}{_OWN_PROGRAM}"
        return "" if name in self._members or self._is_session(name) else _OWN_PROGRAM

    def _not_in_a_worktree(self, name: str) -> str:
        entry = self.finder.entries.get(name, Entry(name))
        usable = self._headless_profiles()
        example = next((each for each in (entry.agent, name) if each in usable), "claude")
        return (
            f"Session '{name}' works in its own folder, so it cannot take part in a run with "
            f"--worktree. Name a headless agent in its place, such as '{example}:', or list it "
            "under mam.team with an `agent` that can run headless."
        )

    def _headless_profiles(self) -> list[str]:
        return [name for name, profile in self._profiles.items() if profile.runs_headless]
