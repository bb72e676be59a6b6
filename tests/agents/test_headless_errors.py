"""What a CLI's error means, and what is made of its output."""

import json

import pytest

from mam_invoke.agents.agy import headless as agy
from mam_invoke.agents.claude import headless as claude
from mam_invoke.agents.codex import headless as codex
from mam_invoke.agents.errors import Cause, cause_of
from mam_invoke.agents.gemini import headless as gemini
from mam_invoke.agents.hermes import headless as hermes
from mam_invoke.agents.opencode import headless as opencode
from mam_invoke.transports.headless.conversation import Conversation


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        ("You’ve hit your usage limit. Try again later.", Cause.PASSING),
        ("You're out of extra usage · resets 4am (Etc/UTC)", Cause.PASSING),
        ("You have exhausted your daily quota. Switch to another /auth method", Cause.PASSING),
        ("API Error: Unable to connect to API (ENOTFOUND)", Cause.PASSING),
        ("API Error: Can't reach the API server — check your DNS (ENOTFOUND)", Cause.PASSING),
        ("request failed, reason: connect ENETUNREACH", Cause.PASSING),
        ("unexpected status 503: the model is not available just now", Cause.PASSING),
        ("Reconnecting... 1/3 (unexpected status 401 Unauthorized)", Cause.LOGIN),
        ("Not logged in · Please run /login", Cause.LOGIN),
        ("Missing environment variable: `OPENAI_API_KEY`.", Cause.LOGIN),
        ("ProviderModelNotFoundError: anthropic/sonet", Cause.MODEL),
        ("The 'gpt-9' model is not supported with this account.", Cause.MODEL),
        ("Quota exceeded. Check your plan and billing details.", Cause.CREDIT),
        ("Your workspace is out of credits. Add credits to continue.", Cause.CREDIT),
        ("Credit balance is too low", Cause.CREDIT),
        ("HTTP 429: insufficient_quota", Cause.CREDIT),
        ("You exceeded your current quota, check your plan and billing details.", Cause.PASSING),
        ("You’ve hit your usage limit. Purchase more credits or try again later.", Cause.PASSING),
        ("Error loading config.toml:503:1: invalid key", Cause.UNKNOWN),
        ("Session not found: 20301230_401_429", Cause.UNKNOWN),
    ],
)
def test_the_cause(error, cause):
    assert cause_of(error) is cause


@pytest.mark.parametrize(("version", "cost"), [("2.1.99", 5), ("2.1.276", 5), ("2.1.277", 3)])
def test_claudes_cost_is_read_as_its_version_means_it(version, cost):
    conversation = Conversation({}, "turn")
    for reported in (2, 3):
        output = claude.MODE.output()
        output.read_stdout(json.dumps({"type": "system", "claude_code_version": version}))
        result = {"type": "result", "total_cost_usd": reported, "usage": {"output_tokens": 1}}
        output.read_stdout(json.dumps(result))
        conversation.count(output)

    assert conversation.usage.cost_usd == cost


@pytest.mark.parametrize("cli", [claude, codex, gemini, opencode, hermes, agy])
def test_output_of_an_unknown_shape_is_no_error_and_no_usage(cli):
    output = cli.MODE.output()
    for line in (
        "plain",
        "[1]",
        "null",
        "{}",
        '{"type": 5}',
        '{"type": "step_finish"}',
        "[" * 9999,
    ):
        output.read_stdout(line)

    assert (output.error, output.used, output.totals) == ("", {}, {})
