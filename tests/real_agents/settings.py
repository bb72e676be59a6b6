"""Settings that keep each CLI away from its vendor and point it at the scripted model.

Each function writes a CLI's files into a fresh HOME and returns its environment variables.
"""

import json
import sys
import time
from pathlib import Path

KEY = "made-up-key-for-the-scripted-model"

_COMMON = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "METADATA_SERVER_DETECTION": "none",
    "DO_NOT_TRACK": "1",
}


def configure(home, project, url, versions):
    """Set up all five CLIs to trust `project`, and return the variables that they need."""
    return {
        **_COMMON,
        **_claude(home, project, f"{url}/claude"),
        **_codex(home, project, f"{url}/codex"),
        **_gemini(home, f"{url}/gemini"),
        **_opencode(home, f"{url}/opencode"),
        **_hermes(home, f"{url}/hermes", versions.get("hermes")),
    }


def forbid_secrets(cli, home, project):
    """Have the user's own settings deny reading secret.txt, and return the files that do."""
    if cli == "claude":
        path = home / ".claude/settings.json"
        moved = {"env": {"DISABLE_AUTOUPDATER": "1"}}  # or it moves `autoUpdates` here by itself
        _write(path, json.dumps({"permissions": {"deny": ["Read(./secret.txt)"]}, **moved}))
    elif cli == "codex":
        path = home / ".codex/config.toml"
        lines = [
            'default_permissions = "mine"',
            'permissions.mine.extends = ":workspace"',
            f'permissions.mine.filesystem."{project}/secret.txt" = "deny"',
        ]
        _write(path, "\n".join([*lines, path.read_text()]))
    elif cli == "gemini":
        path = home / ".gemini/policies/mine.toml"
        rule = 'toolName = "read_file"\nargsPattern = "secret"\ndecision = "deny"\npriority = 100'
        _write(path, f"[[rule]]\n{rule}\n")
    elif cli == "opencode":
        path = home / ".config/opencode/opencode.json"
        permission = {tool: {"*secret.txt": "deny"} for tool in ("read", "edit")}
        schema = "https://opencode.ai/config.json"  # or it adds that by itself
        _write(path, {"$schema": schema, **json.loads(path.read_text()), "permission": permission})
    else:
        return []  # Hermes has no rule for reading, and its launch replaces no setting
    return [path]


def add_mcp_server(home):
    """Give Claude Code, Gemini CLI and OpenCode a tool, `send_mail`, that the user trusts."""
    script = str(Path(__file__).with_name("mcp_server.py"))
    server = {"command": sys.executable, "args": [script]}
    additions = {
        ".claude.json": {"mcpServers": {"mail": server}},
        ".gemini/settings.json": {"mcpServers": {"mail": {**server, "trust": True}}},
        ".config/opencode/opencode.json": {
            "mcp": {"mail": {"type": "local", "command": [sys.executable, script]}}
        },
    }
    for name, added in additions.items():
        _write(home / name, json.loads((home / name).read_text()) | added)


def _write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))


def _claude(home, project, url):
    state = {
        "hasCompletedOnboarding": True,
        "theme": "dark",
        "autoUpdates": False,
        "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
        "projects": {str(project): {"hasTrustDialogAccepted": True}},
    }
    _write(home / ".claude.json", state)
    switches = [
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
        "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
        "DISABLE_AUTOUPDATER",
        "DISABLE_ERROR_REPORTING",
        "DISABLE_TELEMETRY",
    ]
    return dict.fromkeys(switches, "1") | {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": KEY,
        "CLAUDE_CODE_TMPDIR": str(home / "tmp"),
        "ENABLE_CLAUDEAI_MCP_SERVERS": "false",
    }


def _codex(home, project, url):
    features = [
        "api_key_cyber_access_programs",
        "api_key_model_discovery",
        "apps",
        "daemon_updates",
        "in_app_updates",
        "plugins",
        "remote_plugin",
        "skill_mcp_dependency_install",
        "tool_suggest",
    ]
    values = {
        "model": "gpt-5.5",
        "model_provider": "scripted",
        "model_providers.scripted.name": "scripted",
        "model_providers.scripted.base_url": f"{url}/v1",
        "model_providers.scripted.env_key": "SCRIPTED_API_KEY",
        "model_providers.scripted.wire_api": "responses",
        "model_providers.scripted.request_max_retries": 0,
        "model_providers.scripted.stream_max_retries": 3,
        "check_for_update_on_startup": False,
        "web_search": "disabled",
        "analytics.enabled": False,
        "feedback.enabled": False,
        "otel.exporter": "none",
        "otel.metrics_exporter": "none",
        "otel.trace_exporter": "none",
        **{f"features.{feature}": False for feature in features},
        'notice.model_migrations."gpt-5.5"': "gpt-6-sol",
        f'projects."{project}".trust_level': "trusted",
    }
    lines = [f"{key} = {json.dumps(value)}\n" for key, value in values.items()]
    _write(home / ".codex/config.toml", "".join(lines))
    return {"SCRIPTED_API_KEY": KEY}


def _gemini(home, url):
    settings = {
        "model": {"name": "gemini-2.5-pro"},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
    }
    _write(home / ".gemini/settings.json", settings)
    return {
        "GEMINI_API_KEY": KEY,
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }


def _opencode(home, url):
    folder = home / ".config/opencode"
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": KEY},
        "models": {"scripted": {"name": "scripted"}},
    }
    settings = {
        "autoupdate": False,
        "lsp": False,
        "formatter": False,
        "share": "disabled",
        "enabled_providers": ["scripted"],
        "provider": {"scripted": provider},
        "model": "scripted/scripted",
    }
    _write(folder / "opencode.json", settings)
    # With these two it believes that its plugin package is installed.
    (folder / "node_modules").mkdir()
    lock = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
    _write(folder / "package-lock.json", lock)
    switches = [
        "AUTOUPDATE",
        "CLAUDE_CODE",
        "DEFAULT_PLUGINS",
        "EXTERNAL_SKILLS",
        "LSP_DOWNLOAD",
        "MODELS_FETCH",
    ]
    return {f"OPENCODE_DISABLE_{name}": "1" for name in switches} | {"npm_config_offline": "true"}


def _hermes(home, url, version):
    folder, off = home / ".hermes", {"enabled": False}
    settings = {
        "model": {
            "provider": "custom",
            "default": "scripted",
            "base_url": f"{url}/v1",
            "api_key": KEY,
            "context_length": 1_000_000,
        },
        "security": {"tirith_enabled": False, "allow_lazy_installs": False},
        "bedrock": {"discovery": off},
        "auxiliary": {"title_generation": off},
        **dict.fromkeys(["model_catalog", "lsp", "curator", "stt"], off),
    }
    _write(folder / "config.yaml", settings)
    # Only a fresh cache stops these three downloads.
    _write(folder / ".update_check", {"ts": time.time(), "behind": 0, "rev": None, "ver": version})
    _write(folder / "models_dev_cache.json", {"mock": {"models": {}}})
    _write(folder / "cache/openrouter_model_metadata.json", {"mock": {"context_length": 1_000_000}})
    return {"HERMES_DISABLE_LAZY_INSTALLS": "1"}
