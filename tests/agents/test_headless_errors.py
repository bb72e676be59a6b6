"""What a CLI's error means, and when the limit that it states ends."""

import json
from datetime import datetime, timezone

import pytest

from mam_invoke.agents.agy import headless as agy
from mam_invoke.agents.claude import headless as claude
from mam_invoke.agents.codex import headless as codex
from mam_invoke.agents.errors import Cause, cause_of
from mam_invoke.agents.gemini import headless as gemini
from mam_invoke.agents.hermes import headless as hermes
from mam_invoke.agents.opencode import headless as opencode
from mam_invoke.agents.reset_times import reset_time
from mam_invoke.transports.headless.conversation import Conversation

NOW = datetime(2030, 12, 30, 22, 0, 30, tzinfo=timezone.utc).timestamp()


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


@pytest.mark.parametrize(
    ("error", "seconds"),
    [
        ("resets 4am (Etc/UTC)", 6 * 3600 - 30),
        ("limit resets 7:30am (Asia/Seoul)", 1800 - 30),
        ("resets 10pm (UTC)", -30),
        ("resets Jan 1, 10pm (UTC)", 2 * 86400 - 30),
        ("Try again at Dec 31st, 2030 10:00 PM (UTC).", 86400 - 30),
        ("Try again in 1 day 2 hours 5 minutes.", 86400 + 7200 + 300),
        ("Your quota will reset after 1h2m3s.", 3723),
        ("Please retry in 12.5s", 12.5),
        ("resets 4am (Mars/Olympus)", None),
        ("resets Feb 30, 4am", None),
        ("Try again later.", None),
    ],
)
def test_the_reset_time(error, seconds):
    assert reset_time(error, NOW) == (None if seconds is None else NOW + seconds)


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
