"""`mam.attach`: show an agent's session, or a headless agent's conversation, in this terminal."""

import contextlib
import dataclasses
import os
import shlex
import subprocess
from collections.abc import Iterator

from mam_invoke.agents.catalog import with_user_profiles
from mam_invoke.agents.headless import HeadlessMode
from mam_invoke.checkouts.checkouts import Checkouts, Recipe, Source, copy_name
from mam_invoke.config.value import Options
from mam_invoke.git.checkout import Checkout
from mam_invoke.git.repository import Repository
from mam_invoke.journal.following import Sighting, sight, sight_all
from mam_invoke.journal.store import Store
from mam_invoke.journal.words import Place, Role
from mam_invoke.system.errors import MamError, did_you_mean
from mam_invoke.system.naming import invocation
from mam_invoke.team.names import Names
from mam_invoke.transports.headless import process
from mam_invoke.transports.tmux.sessions import SessionFinder


def attach(
    repository: Repository, options: Options, name: str, run_id: str | None, role: str | None
) -> int:
    finder = SessionFinder(repository.registry, with_user_profiles(options.profiles))
    if name in finder.entries and run_id is None:
        return _attach_to_session(finder, name)
    store = Store(repository.folder)
    runs = sight_all(store) if run_id is None else [sight(store.find(run_id))]
    known = list(finder.entries)
    for seen in runs:
        if name in seen.state.team.headless:
            return _open_conversation(seen, name, role, repository, options)
        known += seen.state.team.headless
    if name in finder.entries:
        return _attach_to_session(finder, name)
    advice = did_you_mean(name, dict.fromkeys(known)) if known else f"Run `{invocation('up')}`."
    raise MamError(f"No session '{name}' is registered, and no run has such an agent. {advice}")


def _open_conversation(
    seen: Sighting, name: str, role: str | None, repository: Repository, options: Options
) -> int:
    state = seen.state
    if seen.live or any(process.find(turn.id) for turn in state.open_turns if turn.session == name):
        raise MamError(
            f"'{name}' is headless, and run {state.id} is still using it. Watch it with "
            f"`{invocation('watch')}`, or first run `{invocation('stop')}`."
        )
    seat, conversation = _conversation(seen, name, role)
    had_copy = any(turn.copy for turn in state.turns.values() if turn.session == name)
    reviewer = name if had_copy and seat is Role.REVIEWER else None
    options = dataclasses.replace(options, worktree=state.options.worktree)
    agent = Names(repository, options, state).headless_agent(name, Role.CREATOR)
    mode = agent.program.profile.headless_mode if agent else None
    if not (agent and mode):
        raise MamError(f"'{name}' is no longer a headless CLI in invoke.yaml. Put it back.")
    with _place_of(seen, repository, mode, reviewer) as checkout:
        argv, environment = agent.program.reopening(checkout, conversation)
        if not os.isatty(0):
            folder = shlex.quote(str(checkout.root))
            going = f"mkdir -p {folder} && cd" if mode.tied_to_folder else "cd"
            raise MamError(
                f"Attaching needs a terminal. In one, run: {going} {folder} && {shlex.join(argv)}"
            )
        return subprocess.call(argv, cwd=checkout.root, env=environment)


@contextlib.contextmanager
def _place_of(
    seen: Sighting, repository: Repository, mode: HeadlessMode, reviewer: str | None
) -> Iterator[Checkout]:
    """Where the run's work is now. `reviewer` is given if it had a copy of its own."""
    state = seen.state
    users = repository.as_seen_from(seen.stored.root)
    if state.place is Place.FOLDER:
        yield users.checkout
        return
    checkouts, recipe = Checkouts(users), Recipe(users.tasks_folder)
    with checkouts.records.using(state.id):
        checkout = checkouts.reopen(state.id, recipe)
        name = copy_name(state.id, reviewer) if reviewer else state.id
        if not mode.tied_to_folder or (checkout and not reviewer):
            yield checkout or users.checkout
        elif checkout and state.start and state.files:
            source = Source(str(state.start.head), state.start.branch, state.files)
            yield checkouts.copy(name, checkout, source, recipe, as_it_is=True)
        else:
            with checkouts.empty(name) as empty:
                yield empty


def _conversation(seen: Sighting, name: str, role: str | None) -> tuple[Role, str]:
    """Without a role the creator's, if the name has several."""
    roles = [Role.CREATOR, Role.REVIEWER, Role.PLANNER]
    if role is not None:
        if role not in roles:
            raise MamError(f"--role '{role}' is no role. {did_you_mean(role, map(str, roles))}")
        roles = [Role(role)]
    for each in roles:
        conversation = seen.state.team.memory.get((each, name), {}).get("conversation")
        if conversation:
            return each, str(conversation)
    raise MamError(
        f"'{name}' has no conversation to open in run {seen.state.id}. "
        f"Its requests and replies are in {seen.stored.folder}"
    )


def _attach_to_session(finder: SessionFinder, name: str) -> int:
    entry = finder.entries[name]
    if not (own := finder.panes(entry)):
        raise MamError(
            f"tmux has no session '{name}' any more. Start it with `{invocation('up')}`."
        )
    tmux, environment = finder.tmux(entry), dict(os.environ)
    target = f"={name}:"
    with contextlib.suppress(MamError):
        pane = finder.session(entry).pane.id
        tmux.script([f"select-window -t {pane}", f"select-pane -t {pane}"])
    if environment.get("TMUX", "").rsplit(",", 2)[0] == own[0].socket:
        return subprocess.call([*tmux.argv, "switch-client", "-t", target])
    if not os.isatty(0):
        raise MamError(f"Attaching needs a terminal. In one, run: {tmux.attach_command(name)}")
    environment.pop("TMUX", None)  # from within another server, the session nests
    argv = [tmux.argv[0], "-S", own[0].socket, "attach-session", "-t", target]
    return subprocess.call(argv, env=environment)
