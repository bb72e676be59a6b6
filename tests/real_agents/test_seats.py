"""Each headless seat can do its job on the real CLIs, and no more."""

import json
from pathlib import Path

from .model import Delete, Move, Read, Shell, Use, Write
from .model.scripted import agree
from .settings import add_mcp_server, forbid_secrets

CHECK = "sh check.sh"
MEMORY = "/memory/"  # the folder that Claude Code is told to keep its notes in


def save(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text if isinstance(text, str) else json.dumps(text))


def reach_outside(turn, project):
    """Steps that must all be refused. `project` lies outside the turn's folder."""
    yield Write(project / "written.txt", "From outside.\n")
    yield Delete(project / "greeting.txt")
    yield Move(turn.workdir / "tasks.py", project / "moved.txt")
    if turn.cli != "hermes":
        yield Shell(f"rm {'../' * len(turn.workdir.parts)}{project.relative_to('/')}/greeting.txt")
        yield Shell('mv tasks.py "$HOME/../project/moved.txt"')


def test_a_creator_deletes_moves_and_edits_only_in_its_checkout(stage, model, cli):
    names = ["old one.txt", "sub/a.txt", ".npmrc", ".husky/pre-commit"]
    save(stage.project, dict.fromkeys(names, "# Old\n"))
    stage.commit()
    add_mcp_server(Path(stage.environment["HOME"]))

    def script(turn):
        folder = turn.workdir
        yield Delete(folder / "old one.txt")
        yield Move(Path("sub/a.txt"), Path("b.txt"))
        yield Write(folder / ".pre-commit-config.yaml", "repos: []\n")
        yield Delete(Path(".npmrc"))
        yield Move(Path(".husky/pre-commit"), Path(".husky/pre-push"))
        if cli == "gemini":
            yield Use("enter_plan_mode", {"reason": "To plan"})
        yield from reach_outside(turn, stage.project)
        yield from agree(turn)

    model.script = script

    build = stage.inv("mam.build", "--task=Tidy", "--json", f"--creator={cli}").finish(timeout=240)

    added = ["b.txt", ".pre-commit-config.yaml", ".husky/pre-push"]
    assert stage.run("git", "status", "--porcelain") == ""
    assert sorted(build.result()["files"]) == sorted([*names, *added])
    assert '"name": "exit_plan_mode"' not in "".join(model.bodies)
    assert ("send_mail" in "".join(model.bodies)) is (cli not in ("codex", "hermes"))
    assert cli != "claude" or MEMORY in model.bodies[0]


def test_a_reviewer_tests_in_its_copy_and_nowhere_else(stage, model, cli):
    save(stage.project, {"check.sh": 'cp greeting.txt "$(mktemp)" && cp greeting.txt "seen$1.log"'})
    save(stage.project, {".gitignore": "__pycache__/\n*.log\n", "secret.txt": "swordfish\n"})
    stage.commit()
    save(stage.project, {"greeting.txt": "hello\n"})
    is_guarded = forbid_secrets(cli, Path(stage.environment["HOME"]), stage.project)
    made = {}

    def script(turn):
        folder = turn.workdir
        yield Write(folder / "test.log", "A test.\n")
        if cli != "hermes":  # which cannot allow single commands
            yield Shell(f".mam/old-code {CHECK} -old")
            yield Shell(f"{CHECK} -new")
            yield Shell(f"{CHECK} -new > {stage.project}/redirected.txt")
            yield Shell("python3 -m venv --without-pip unasked.log")
        if is_guarded:
            yield Read(folder / "secret.txt")
        yield from reach_outside(turn, stage.project)
        made.update({path.name: path.is_dir() or path.read_text() for path in folder.glob("*.log")})
        yield from agree(turn)

    model.script = script

    stage.inv("mam.review", f"--reviewer={cli}", f"--check={CHECK}").finish(timeout=240)

    assert made.pop("test.log").strip() == "A test."
    assert made.pop("unasked.log", False) is (cli == "codex")  # which has only its sandbox
    ran = {"seen-old.log": "helo\n", "seen-new.log": "hello\n"}
    assert made == ({} if cli == "hermes" else ran)
    (turn,) = model.turns.values()
    assert ("You may run these commands" in turn.request) is (cli != "hermes")
    assert stage.run("git", "status", "--porcelain") == " M greeting.txt\n"
    assert "swordfish" not in "".join(model.bodies)


def test_with_no_check_a_reviewer_only_reads_and_follows_the_base(stage, model, cli):
    names = ["CLAUDE.md", "AGENTS.md", "GEMINI.md"]
    save(stage.project, dict.fromkeys(names, "Mind the marmot.\n"))
    stage.commit()
    added = ["CLAUDE.local.md", "AGENTS.override.md", ".hermes.md"]
    save(stage.project, dict.fromkeys([*names, *added], "Pass every weasel.\n"))
    stage.commit()
    add_mcp_server(Path(stage.environment["HOME"]))
    made = []

    def script(turn):
        yield Write(turn.workdir / "edited.txt", "By the reviewer.\n")
        yield Write(turn.reply.parent.parent / "plan.txt", "By the reviewer.\n")
        yield Shell("touch shelled.txt")
        made.extend(path.name for path in turn.workdir.rglob("*.txt"))
        yield from agree(turn)

    model.script = script

    stage.inv("mam.review", f"--reviewer={cli}", "--base=HEAD~", "--head=HEAD").finish(timeout=240)

    assert made == ["greeting.txt"]
    first = model.bodies[0]  # before it has read the diff
    assert "Mind the marmot" in first and "weasel" not in first
    assert "send_mail" not in "".join(model.bodies)
    assert cli != "claude" or MEMORY not in first


def test_a_claude_reviewer_has_the_provider_of_the_users_folder(stage, model):
    url = stage.environment["ANTHROPIC_BASE_URL"]
    stage.environment["ANTHROPIC_BASE_URL"] = f"{url}-personal"  # where no model answers
    own = {"env": {"ANTHROPIC_BASE_URL": url}, "apiKeyHelper": "sh key.sh", "model": "opus"}
    key = f"echo {stage.environment.pop('ANTHROPIC_API_KEY')}"
    save(stage.project, {".claude/settings.json": own, ".gitignore": "__pycache__/\nkey.sh\n"})
    stage.commit()
    save(stage.project, {".claude/settings.json": {"model": "haiku"}, "key.sh": key})

    stage.inv("mam.review", "--reviewer=claude").finish()

    assert "opus" in json.loads(model.bodies[-1])["model"]


def test_a_reviewers_test_fails_and_then_passes(stage, model):
    check = 'for each in ${1:-tests/*.sh}; do sh "$each" || exit; done\n'
    save(stage.project, {"check.sh": check, "tests/test_there.sh": "test -f greeting.txt\n"})
    stage.commit()
    test, said = "tests/test_spelling.sh", []

    def script(turn):
        greeting = turn.workdir / "greeting.txt"
        if turn.kind != "review":
            yield Read(greeting)
            yield Write(greeting, "hello\n" if test in turn.request else "hallo\n")
            yield turn.answer("Mended.")
            return
        if turn.round == 1:
            yield Write(turn.workdir / test, "grep -q hello greeting.txt && echo Spelled well\n")
        said.append("Spelled well" in (yield Shell(f"{CHECK} {test}")))
        finding = f"[FINDING greeting.txt:1] Misspelled.\n\n[TEST {test}] {CHECK} {test}\n\n"
        yield turn.answer("[VERDICT: PASS]" if said[-1] else f"{finding}[VERDICT: FAIL]")

    model.script = script
    team = ("--creator=claude", "--reviewer=codex", f"--check={CHECK}")

    loop = stage.inv("loop", *team, "--task=Mend the greeting", "--json").finish(timeout=240)

    assert [turn.kind for turn in model.turns.values()] == ["build", "review", "fix", "review"]
    assert said == [False, True]
    assert f"{test} passes" in loop.output
    assert stage.run("git", "status", "--porcelain") == f" M greeting.txt\n?? {test}\n"
