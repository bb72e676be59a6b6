"""Writing a request: front matter, the kind's template, and the part that says how to reply."""

import contextlib
import dataclasses
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import jinja2

from mam_invoke.protocol.finding import Finding, FindingTest
from mam_invoke.protocol.flaw import Flaw
from mam_invoke.protocol.reach import EVERYTHING, ONLY_READS, Reach
from mam_invoke.system import files, keys, limits
from mam_invoke.system.errors import MamError, did_you_mean
from mam_invoke.system.yamltext import scalar

KINDS = ("plan", "critique", "revise", "build", "fix", "review", "rebut", "rejudge", "reword")
_BUILT_IN = Path(__file__).parent / "templates"


class Report(NamedTuple):
    """The creator's account of one round."""

    round: int
    text: str


class Diff(NamedTuple):
    files: Sequence[str]  # "M path"
    text: str = ""  # when it is small enough to stand in the request
    path: str = ""  # empty when it is past the limit
    # When some files are generated or long: the patch of the others, and a line for each of these.
    shown: str = ""
    elsewhere: Sequence[str] = ()


class LastTry(NamedTuple):
    """The reply that a second ask is about."""

    flaw: Flaw
    path: str
    words: str  # those that stand beside its pass


class FailedCheck(NamedTuple):
    command: str
    status: str
    output: str
    log: str


@dataclass(frozen=True)
class Request:
    """What a template can use. docs/protocol.md describes each field."""

    turn: str
    kind: str
    round: int
    session: str
    workdir: str
    reply: str
    task: str
    max_loop: int
    checks: Sequence[str] = ()
    plan: str = ""
    plan_form: str = ""
    objections: str = ""
    report: str = ""
    findings: Sequence[Finding] = ()
    undisputed: Sequence[Finding] = ()
    diff: Diff | None = None
    since_review: Diff | None = None
    failed_check: FailedCheck | None = None
    changed_under_review: bool = False
    self_review: bool = False
    blind_spots: Sequence[str] = ()
    focus: str = ""
    rules: str = ""
    guidance: Sequence[str] = ()
    asked_again: str = ""
    last_try: LastTry | None = None
    notes: Sequence[Finding] = ()
    evidence: Sequence[str] = ()
    warnings_for_creator: Sequence[str] = ()
    baseline_failure: FailedCheck | None = None
    sent_back: str = ""
    user_files: Sequence[str] = ()
    own_checkout: bool = False
    reports: Sequence[Report] = ()
    commit_messages: Sequence[str] = ()
    dismissed: Sequence[Finding] = ()
    recent_subjects: Sequence[str] = ()
    has_earlier_commit: bool = False
    last_round: bool = False
    can_replan: bool = False
    protected: Sequence[str] = ()
    prove: bool = False
    reach: Reach = ONLY_READS
    held_back: Sequence[str] = ()  # changed files that its copy has as they were before
    own_copy: bool = False
    old_code: str = ""
    takes_tests: bool = False
    test_patterns: Sequence[str] = ()
    fixes_review: bool = False


def new_turn_id() -> str:
    """Starts with a letter, so that no YAML reader takes it for a number."""
    noise = os.urandom(5)
    return "abcdef"[noise[0] % 6] + noise[1:].hex()[:7]


def fenced(text: str, language: str = "text") -> str:
    """`text` whole and unchanged, in a code block that nothing in it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`{3,}", text))])
    return f"{fence}{language}\n{text.removesuffix(chr(10))}\n{fence}"


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Compiling a request's templates would hold up every run's first turn."""

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        with contextlib.suppress(OSError):  # a full disk only costs that time
            super().dump_bytecode(bucket)


def _compiled_templates() -> _CompiledTemplates | None:
    try:
        return _CompiledTemplates()
    except (OSError, RuntimeError):  # there is no private temporary folder
        return None


class Templates:
    """Ours, and the project's own from `folder`, which are read and tried at once."""

    def __init__(self, folder: str | None = None) -> None:
        self._folder = folder
        self._own = _read_folder(Path(folder)) if folder else {}
        self._environment = jinja2.Environment(
            loader=jinja2.FunctionLoader(self._source),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
            bytecode_cache=_compiled_templates(),
        )
        self._environment.filters["fenced"] = fenced
        for kind in KINDS:
            if f"{kind}.md" in self._own:
                for sample in _samples(kind):
                    self.render(sample)

    def render(self, request: Request) -> str:
        heading = ("turn", "kind", "round", "session", "workdir", "reply")
        values = vars(request)
        front = "".join(
            f"{name}: {values[name] if name == 'round' else scalar(values[name])}\n"
            for name in heading
        )
        name = f"{request.kind}.md"
        try:
            body = self._render(name if name in self._own else f"builtin/{name}", values)
        except Exception as error:  # a template can raise whatever Python can
            raise MamError(self._explain(name, error)) from None
        closing = self._render("builtin/closing.md", values)
        return f"---\n{front}---\n\n{keys.masked(body)}\n\n{keys.masked(closing)}\n"

    def _render(self, name: str, values: Mapping[str, object]) -> str:
        return self._environment.get_template(name).render(values).strip()

    def _source(self, name: str) -> tuple[str, str, None] | None:
        if name in self._own:
            return self._own[name], os.path.join(str(self._folder), name), None
        path = _BUILT_IN / name.removeprefix("builtin/")
        is_ours = name.startswith("builtin/") and path.parent == _BUILT_IN and path.is_file()
        return (path.read_text("utf-8"), str(path), None) if is_ours else None

    def _explain(self, name: str, error: Exception) -> str:
        place, frame = os.path.join(str(self._folder), name), error.__traceback__
        while frame:
            if (filename := frame.tb_frame.f_code.co_filename).endswith(".md"):
                place = f"{filename}:{frame.tb_lineno}"
            frame = frame.tb_next
        cause = getattr(error, "message", None) or f"{type(error).__name__}: {error}"
        if isinstance(error, jinja2.TemplateNotFound):
            cause = f"there is no template {cause}"
        return f"{place}: broken template ({cause}). Fix or remove it."


def _read_folder(folder: Path) -> dict[str, str]:
    if not folder.is_dir():
        raise MamError(f"The templates folder {folder} does not exist. Check mam.templates.")
    known = [f"{kind}.md" for kind in KINDS]
    own = {}
    for path in sorted(folder.glob("[!.]*.md")):
        name = path.name.lower()
        if name not in (*known, "readme.md") and not name.startswith("_"):
            raise MamError(f"{path} is no kind of request. {did_you_mean(name, known)}")
        own[path.name if name.startswith("_") else name] = files.read_text(path, limits.TASK_BYTES)
    return own


def _samples(kind: str) -> list[Request]:
    """The emptiest and the fullest request of a kind, so that both sides of an `if` are tried."""
    test = FindingTest("x", "x", "x", "x", None, "x", "x", "", "x", shown=True, fails=True)
    findings = [Finding("F1", "x", "x", path="x", line=1, rebuttal="x", answer="x", test=test)]
    diff = Diff(["M x"], "x", "x", "x", ["x"])
    bare = Request("x", kind, 1, "x", "x", "x", "x", 3, diff=diff)
    full = dataclasses.replace(
        bare, round=2, checks=["x"], plan="x", objections="x", report="x", findings=findings,
        undisputed=findings, since_review=diff, failed_check=FailedCheck("x", "x", "x", "x"),
        changed_under_review=True, self_review=True, blind_spots=["x"], focus="x", rules="x",
        guidance=["x"], asked_again="x", evidence=["x"], warnings_for_creator=["x"],
        baseline_failure=FailedCheck("x", "x", "x", "x"), sent_back="x", user_files=["x"],
        reports=[Report(1, "x")], commit_messages=["x"], dismissed=findings, recent_subjects=["x"],
        last_round=True, can_replan=True, protected=["x"], prove=True, notes=findings,
        last_try=LastTry(Flaw.UNTAGGED, "x", "x"), reach=EVERYTHING, own_copy=True, old_code="x",
        takes_tests=True, test_patterns=["x"], fixes_review=True, plan_form="x", held_back=["x"],
        own_checkout=True, has_earlier_commit=True,
    )  # fmt: skip
    return [bare, full]
