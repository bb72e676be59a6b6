"""`mam.doctor` says when a CLI is not the release that was tested."""

from mam_invoke.agents.catalog import TESTED


def test_each_cli_in_use_is_held_against_the_tested_release(world):
    answers = {"claude": f"{TESTED['claude']} (Claude Code)", "codex": "codex-cli 9.1.0"}
    for cli, answer in {**answers, "gemini": "Hello", "hermes": "0.0.1"}.items():
        world.write(f"../bin/{cli}", f"#!/bin/sh\necho '{answer}'\n", executable=True)
    world.agent("creator")
    world.register("creator", "creator", agent="claude")
    world.configure(reviewer=["codex", "gemini"])
    said = world.inv("mam.doctor", env={"PATH": f"{world.folder}/bin:{world.env['PATH']}"}).stdout
    assert f"ok    claude: version {TESTED['claude']}, the one tested" in said
    assert f"warn  codex: version 9.1.0 is not the one tested ({TESTED['codex']})" in said
    assert "warn  gemini: `gemini --version` gave no version" in said
    assert "hermes" not in said
