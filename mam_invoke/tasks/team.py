"""The tasks that look after the team."""

from typing import TYPE_CHECKING

from invoke.context import Context

from mam_invoke.tasks.config import config_files, repository_of, settings_of
from mam_invoke.tasks.flags import Switch, Value, Values
from mam_invoke.tasks.task import RunExit, console, mam_task

if TYPE_CHECKING:
    from mam_invoke.git.repository import Repository
    from mam_invoke.transports.tmux.sessions import SessionFinder

_JSON = Switch("json", "Print JSON.")


@mam_task(Value("timeout", "How long the agents may take to get ready (default 60s)."))
def up(c: Context, timeout: str | None = None) -> None:
    """Start a team of agents in tmux."""
    from mam_invoke.commands import up
    from mam_invoke.config.coerce import seconds

    limit, dry = seconds(60 if timeout is None else timeout, "--timeout"), c.config.run.dry
    up.up(repository_of(c.config), settings_of(c.config), limit, dry, console().say)


@mam_task(
    Values("name", "Stop only this session. Repeatable."),
    Switch("force", "Also stop sessions that a run is using."),
)
def down(c: Context, name: list[str] | None = None, force: bool | None = None) -> None:
    """Stop the agents that mam.up started for this project."""
    from mam_invoke.commands import down
    from mam_invoke.config.coerce import names

    only = names(name or [], "--name")
    down.down(*_team(c), only, bool(force), c.config.run.dry, console().say)


@mam_task(
    Value("name", "The tmux session.", positional=True),
    Value("role", "planner, creator or reviewer; several as A,B."),
    Value("agent", "Its profile, if the process does not tell."),
    Value("socket", "The socket of its tmux server, if not the usual one."),
    Value("pane", "The agent's pane, such as %3, if several could be."),
)
def adopt(c: Context, name: str, **flags: str | None) -> None:
    """Register a tmux session that you started yourself."""
    from mam_invoke.commands import adopt

    adopt.adopt(*_team(c), name, flags, c.config.run.dry, console().say)


@mam_task(_JSON)
def agents(c: Context, json: bool | None = None) -> None:
    """List the agents, with their role and state."""
    from mam_invoke.commands import agents

    agents.agents(repository_of(c.config), settings_of(c.config), bool(json))


@mam_task(
    Value("name", "The session, or a headless agent of a run that has stopped.", positional=True),
    Value("run", "For a headless agent: the run (default: the latest that has it)."),
    Value("role", "For a headless agent with several roles: creator, reviewer or planner."),
)
def attach(c: Context, name: str, run: str | None = None, role: str | None = None) -> None:
    """Open an agent's session or conversation in this terminal."""
    from mam_invoke.commands import attach
    from mam_invoke.system.text import from_os

    status = attach.attach(repository_of(c.config), settings_of(c.config), from_os(name), run, role)
    if status:
        raise RunExit(None, status)


@mam_task(Value("run", "The run's id, or its start or end (default: the live one)."))
def stop(c: Context, run: str | None = None) -> None:
    """Stop the live run. You can resume it later."""
    from mam_invoke.commands import stop

    stop.stop(repository_of(c.config), run, bool(c.config.run.dry), console().say)


@mam_task(
    Switch("ping", "Also send every agent a real test turn."),
    Value("timeout", "How long an agent may take for it (default 2m)."),
)
def doctor(c: Context, ping: bool | None = None, timeout: str | None = None) -> None:
    """Check tmux, git, the config, the registry and each agent."""
    from mam_invoke.commands import doctor
    from mam_invoke.config.coerce import seconds
    from mam_invoke.config.value import Options
    from mam_invoke.system.text import counted
    from mam_invoke.tasks.task_checks import task_commands

    def options() -> Options:
        found = settings_of(c.config)
        task_commands(c.config, found)
        return found

    sources = doctor.Sources(lambda: repository_of(c.config), options, config_files(c.config))
    ping_timeout = seconds(120 if timeout is None else timeout, "--timeout")
    faults = doctor.doctor(sources, ping_timeout if ping and not c.config.run.dry else None)
    if faults:
        raise RunExit(f"{counted(faults, 'fault')} found.", 1)


def _team(c: Context) -> "tuple[Repository, SessionFinder]":
    from mam_invoke.agents.catalog import with_user_profiles
    from mam_invoke.transports.tmux.sessions import SessionFinder

    repository = repository_of(c.config)
    return repository, SessionFinder(
        repository.registry, with_user_profiles(settings_of(c.config).profiles)
    )
