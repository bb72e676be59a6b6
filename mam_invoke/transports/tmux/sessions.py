"""The registry compared with tmux: which sessions have a live agent, and exactly where."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mam_invoke.agents import registry
from mam_invoke.agents.profile import GENERIC, Profile
from mam_invoke.agents.registry import Entry
from mam_invoke.system import processes
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation
from mam_invoke.system.processes import Process, ProcessTree
from mam_invoke.system.text import listed
from mam_invoke.transports.tmux.occupant import Occupant, occupant
from mam_invoke.transports.tmux.server import Pane, Tmux


class NotRunning(MamError):
    """A session has no live agent; `why` completes "it is not running: ..."."""

    def __init__(self, name: str, why: str) -> None:
        super().__init__(f"Session '{name}' is not running: {why}.")
        self.why = why


@dataclass(frozen=True)
class Session:
    """A live agent, pinned to one process in one pane."""

    name: str
    tmux: Tmux
    pane: Pane
    process: Process
    profile: Profile

    @property
    def identity(self) -> str:
        """Differs once the agent has been restarted."""
        return f"{self.process.pid}@{self.process.started}"

    @property
    def attach_command(self) -> str:
        return self.tmux.attach_command(self.name)


class SessionFinder:
    """One look at the registry, and one at each tmux server that is asked about."""

    def __init__(self, registry_path: Path, profiles: Mapping[str, Profile]) -> None:
        self.path = registry_path
        self.entries = registry.read(registry_path)
        self.warnings = registry.staleness(registry_path)
        self.profiles = profiles
        self._tree = ProcessTree()
        self._sessions: dict[Entry, Session] = {}
        self._servers: dict[tuple[str, str], tuple[Tmux, dict[str, list[Pane]]]] = {}

    def require(self, name: str, role: str) -> Session:
        """The agent of a session that the user named for `role`."""
        try:
            if name not in self.entries:
                raise NotRunning(name, f"it is not in {self.path}")
            return self.session(self.entries[name])
        except NotRunning as absent:
            running = listed(self.running())
            remedy = f"Start its agent, or run `{invocation('up')}`."
            if name not in self.entries:
                remedy = f"Check the name, or start a team with `{invocation('up')}`."
                if self.panes(Entry(name)):
                    remedy = f"Register it: {invocation('adopt')} {name} --role {role}"
            raise MamError(f"{absent} Running sessions: {running or 'none'}. {remedy}") from None

    def running(self, role: str | None = None) -> list[str]:
        having = (each for each in self.entries.values() if not role or each.has_role(role))
        return [entry.name for entry in having if self.runs(entry)]

    def runs(self, entry: Entry) -> bool:
        try:
            self.session(entry)
        except MamError:
            return False
        return True

    def session(self, entry: Entry) -> Session:
        if entry not in self._sessions:
            self._sessions[entry] = self._find(entry)
        return self._sessions[entry]

    def _find(self, entry: Entry) -> Session:
        if not entry.listed_as_running:
            raise NotRunning(entry.name, f"its status in {self.path.name} is '{entry.status}'")
        panes = self.panes(entry)
        if not panes:
            raise NotRunning(entry.name, "tmux has no session of that name")
        if entry.pane.startswith("%"):
            panes = [pane for pane in panes if pane.id == entry.pane]
            if not panes:
                raise NotRunning(entry.name, f"it has no pane {entry.pane}")
        stated = self.profiles.get(entry.agent)
        panes = [pane for pane in panes if pane.marked] or panes
        script = bool(stated and stated.script)
        seen = {pane: occupant(pane, self._tree, self.profiles, script) for pane in panes}
        found = {pane: who for pane, who in seen.items() if isinstance(who, Occupant)}
        if not found:
            raise NotRunning(entry.name, str(seen[panes[0]]))
        pane = self._choose(entry, found, stated)
        process, recognised = found[pane]
        profile = stated or recognised or self.profiles[GENERIC.name]
        return Session(entry.name, self.tmux(entry), pane, process, profile)

    def tmux(self, entry: Entry) -> Tmux:
        return self._server(entry)[0]

    def panes(self, entry: Entry) -> list[Pane]:
        # Compared here, since `-t rev-1` would also reach `rev-10`.
        return self._server(entry)[1].get(entry.name, [])

    @cached_property
    def own_lineage(self) -> set[int]:
        return processes.own_lineage()

    def _server(self, entry: Entry) -> tuple[Tmux, dict[str, list[Pane]]]:
        address = (entry.socket, entry.tmux_server)
        if address not in self._servers:
            tmux = Tmux(*address)
            sessions: dict[str, list[Pane]] = {}
            for pane in tmux.panes():
                sessions.setdefault(pane.session, []).append(pane)
            self._servers[address] = (tmux, sessions)
        return self._servers[address]

    def _choose(self, entry: Entry, found: dict[Pane, Occupant], stated: Profile | None) -> Pane:
        panes = list(found)
        if len(panes) > 1:
            panes = [p for p in panes if stated and found[p].profile is stated] or panes
            panes = [p for p in panes if found[p].profile] or panes
            panes = [p for p in panes if found[p].process.pid not in self.own_lineage] or panes
        if len(panes) > 1:
            choices = ", ".join(f"{pane.id} ({found[pane].process.name})" for pane in panes)
            raise MamError(
                f"Session '{entry.name}' has several panes that could be the agent: {choices}. "
                f"Name one: {invocation('adopt')} {entry.name} --pane {panes[0].id}"
            )
        return panes[0]
