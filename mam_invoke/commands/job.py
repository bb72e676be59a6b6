"""The work of `normalize`: from flags and config to one validated job."""

import dataclasses
import os
import re
from collections.abc import Sequence
from typing import Any

from mam_invoke.commands import changed_config
from mam_invoke.commands.choosing import refuse_if_discarded
from mam_invoke.commands.say import checked_guidance
from mam_invoke.config import coerce, layers
from mam_invoke.config.layers import FLAG_LAYER, Layer
from mam_invoke.config.merge import MISSING, merge
from mam_invoke.config.value import Options
from mam_invoke.engine.asking.fallback import with_replacement
from mam_invoke.engine.job import Job
from mam_invoke.git.repository import Repository
from mam_invoke.journal.following import sight_all
from mam_invoke.journal.state import FINISHED, RunState
from mam_invoke.journal.store import Store
from mam_invoke.journal.words import Goal, Outcome, RoundOutcome
from mam_invoke.protocol.finding import Fate
from mam_invoke.system.errors import MamError, did_you_mean
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import listed, one_line
from mam_invoke.team.default_roles import line_to_copy, with_team_roles

_NOT_OPTIONS = ("run", "base", "head", "replace", "say", "dismiss", "queue")
REVIEW_TASK = (
    "Review the change\n\nNo task was given. Work out what this change is meant to do, and judge "
    "whether it does that correctly and is fit to merge."
)


def make_job(
    repository: Repository, configured: Sequence[Layer], task_name: str, flags: dict[str, Any]
) -> Job:
    """The task's name is the job's goal, but `resume` takes that of its run."""
    of_command = {name: flags.pop(name, None) for name in _NOT_OPTIONS}
    given = layers.from_flags(flags)
    if of_command["run"] is None and task_name != "resume":
        job = _new_job(repository, Goal(task_name), [given, *configured])
    else:
        job = _resumed_job(repository, task_name, given, configured, of_command)
    job = dataclasses.replace(job, base=of_command["base"], head=of_command["head"])
    job = dataclasses.replace(job, plan_for=_plan_for(job, of_command["queue"]))
    if job.earlier:
        _check_can_continue(job.earlier, job)
    return dataclasses.replace(job, options=_complete(job))


def _plan_for(job: Job, given: object) -> str | None:
    if not job.earlier:
        path = None if given is None else os.path.expanduser(coerce.name(given, "--queue"))
        return path and os.path.relpath(path, job.repository.root)
    if given is not None:
        raise MamError("--queue applies when a run starts. Leave out --run.")
    file = job.earlier.plan.file
    if file and job.goal is not Goal.PLAN:
        raise MamError(
            f"Run {job.earlier.id} has planned a checklist. Next: {invocation('queue')} {file}"
        )
    return file


def _new_job(repository: Repository, goal: Goal, all_layers: list[Layer]) -> Job:
    if goal is Goal.PLAN and not any("plan_file" in layer.values for layer in all_layers):
        all_layers[0] = Layer(FLAG_LAYER, {"plan": True, **all_layers[0].values})
    options = with_team_roles(merge(all_layers))
    return Job(repository, options, goal, Store(repository.folder).new())


def _resumed_job(
    repository: Repository,
    task_name: str,
    given: Layer,
    configured: Sequence[Layer],
    of_command: dict[str, Any],
) -> Job:
    stored = Store(repository.folder).find(of_command["run"])
    earlier = stored.read()
    if stored.is_live:
        raise MamError(
            f"Run {stored.id} is still live. Watch it with `{invocation('status')} --run "
            f"{stored.id}`, or name another with --run; `{invocation('runs')}` lists them."
        )
    refuse_if_discarded(earlier)
    say = "" if of_command["say"] is None else checked_guidance(str(of_command["say"]))
    if say and of_command["run"] is None and earlier.end.outcome in FINISHED:
        _refuse_if_another_asks(Store(repository.folder), earlier)
    dismiss = _findings_to_dismiss(earlier, of_command["dismiss"])
    goal = _goal_on_resume(earlier, bool(say)) if task_name == "resume" else Goal(task_name)
    joins = task_name != "review" and _creator_joins(earlier, given, bool(say))
    if joins and task_name == "resume":
        goal = Goal.LOOP
    own = _own_options(earlier, of_command["replace"] or ())
    options = merge([given, own, *configured])
    if say or not (earlier.round and earlier.round.outcome is RoundOutcome.APPROVED):
        news = changed_config.warnings(earlier, options, configured)
        options = dataclasses.replace(options, warnings=(*options.warnings, *news))
    repository = repository.as_seen_from(stored.root)
    return Job(
        repository, options, goal, stored, earlier, say=say, dismiss=dismiss, creator_joins=joins
    )


def _refuse_if_another_asks(store: Store, latest: RunState) -> None:
    """The words may be its answer, or a follow-up to the latest run."""
    asking = next((run for run in sight_all(store) if run.status == Outcome.BLOCKED), None)
    if asking:
        raise MamError(
            f"Run {asking.stored.id} waits for an answer, and the latest run, {latest.id}, has "
            "finished. Say which one you mean, with --run."
        )


def _creator_joins(earlier: RunState, given: Layer, has_more_to_say: bool) -> bool:
    """Only the flag asks for that: the config names a creator for every run."""
    has_passed = earlier.round and earlier.round.outcome is RoundOutcome.APPROVED
    has_work = earlier.round and (has_more_to_say or not has_passed)
    return bool(earlier.review_only and given.values.get("creator") and has_work)


def _goal_on_resume(earlier: RunState, has_more_to_say: bool) -> Goal:
    goes_on = (
        earlier.end.outcome in (Outcome.PLANNED, Outcome.BUILT, Outcome.REJECTED, Outcome.STALLED)
        or (has_more_to_say and earlier.round and earlier.round.outcome)
        # Landing may need its creator, also after `mam.review`.
        or (earlier.branch and earlier.delivery.commit)
        or earlier.delivery.is_in_conflict
    )
    return Goal.LOOP if goes_on and not earlier.review_only else earlier.goal


def _findings_to_dismiss(earlier: RunState, given: str | Sequence[str] | None) -> list[str]:
    if given is None:
        return []
    words = re.split(r"[,\s]+", given if isinstance(given, str) else ",".join(map(str, given)))
    ids = [re.sub(r"^F?0*(?=\d+$)", "F", word.upper()) for word in words if word]
    open_ids = [finding.id for finding in earlier.open_findings]
    choices = (
        f"Its open findings: {listed(open_ids, 30)}." if open_ids else "It has no open finding."
    )
    if not ids:
        raise MamError(f"--dismiss names no finding of run {earlier.id}. {choices}")
    for id_ in ids:
        if id_ not in earlier.findings:
            raise MamError(f"Run {earlier.id} has no finding '{one_line(id_)}'. {choices}")
        if (fate := earlier.findings[id_].fate) is not Fate.OPEN:
            raise MamError(f"{id_} of run {earlier.id} is not open ({fate}). {choices}")
    return list(dict.fromkeys(ids))


def _own_options(earlier: RunState, replacements: Sequence[str]) -> Layer:
    """The run's options, above any config, with the sessions that `--replace` swaps."""
    values = dict(earlier.stored_options)
    for replacement in [replacements] if isinstance(replacements, str) else replacements:
        old, _, new = (part.strip() for part in replacement.partition("="))
        team = [name for name in (earlier.creator, earlier.planner, *earlier.reviewers) if name]
        if not new:
            raise MamError(f"--replace takes OLD=NEW, two session names, not '{replacement}'.")
        if old not in team:
            raise MamError(f"Run {earlier.id} has no session '{old}'. {did_you_mean(old, team)}")
        values.update(with_replacement(values, old, new))
    return layers.from_run(f"run {earlier.id}", values)


def _check_can_continue(earlier: RunState, job: Job) -> None:
    options, goal = job.options, job.goal
    if options.task != earlier.task or job.base or job.head:
        raise MamError(
            f"Run {earlier.id} keeps its task and its base. For others, start a new run."
        )
    if options.branch != earlier.options.branch:
        raise MamError("--branch applies when a run starts. Switch branches with git instead.")
    if options.worktree != earlier.options.worktree:
        raise MamError(
            f"Run {earlier.id} stays in the checkout where it started. For --worktree or --land, "
            "or to do without them, start a new run."
        )
    if goal is Goal.PLAN and earlier.rounds:
        raise MamError(f"Run {earlier.id} is past planning. Go on with `{invocation('resume')}`.")
    if goal is Goal.BUILD and job.review_only:
        raise MamError(
            f"Run {earlier.id} only reviews. To have its findings fixed, add --creator NAME."
        )
    unbuilt = not earlier.round or earlier.round.report is None
    if goal is Goal.REVIEW and unbuilt and not earlier.review_only:
        raise MamError(
            f"Run {earlier.id} has built nothing yet. "
            f"First: {invocation('build')} --run {earlier.id}"
        )


def _complete(job: Job) -> Options:
    options = job.options
    if options.prove and not options.check and job.goal is not Goal.PLAN:
        raise MamError("--prove needs a check that runs the tests. Add one: --check COMMAND.")
    if job.review_only:
        if not (options.reviewer or options.all_reviewer or options.creator):
            raise MamError("There is nobody to review. Give --reviewer NAME or --all-reviewer.")
        for name in ("commit", "branch", "land"):
            if getattr(options, name) and options.origins[name] == FLAG_LAYER:
                raise MamError(f"A review alone changes nothing in git. Leave out --{name}.")
        if options.worktree and options.origins["worktree"] == FLAG_LAYER and not job.head:
            raise MamError("To review a commit in a checkout of its own, give --head REF.")
        task = options.task or REVIEW_TASK
        return dataclasses.replace(
            options, task=task, commit=False, branch=None, worktree=False, land=False
        )
    if not (options.creator or job.goal is Goal.PLAN):
        raise MamError(f"{MISSING}\n{line_to_copy(options)}")
    if not options.task:
        raise MamError(MISSING)
    has_plan = options.plan or options.plan_text or (job.earlier and job.earlier.plan.text)
    if job.goal is Goal.PLAN and not has_plan:
        raise MamError("mam.plan has no planner. Give --planner NAME, or leave out --no-plan.")
    warnings = list(options.warnings)
    if options.approve_plan and not has_plan and not job.earlier:
        if options.origins["approve_plan"] == FLAG_LAYER:
            raise MamError(
                "--approve-plan needs a plan. Add --planner NAME, --plan or --plan-file."
            )
        warnings.append("approve_plan is on, but this run has no planner, so it will not stop")
    if job.goal is Goal.BUILD and options.plan and not (job.earlier or options.plan_text):
        warnings.append(f"mam.build does not plan. For a plan, run `{invocation('plan')}` first")
    return dataclasses.replace(options, warnings=tuple(warnings))
