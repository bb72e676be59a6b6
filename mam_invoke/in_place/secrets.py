"""The keys and passwords in ignored files, and finding them in a change."""

import re
from collections.abc import Iterator, Mapping

from mam_invoke.git import trees
from mam_invoke.git.command import Git

_NAME = rb"secret|token|passw|pwd|credential|key"
_SENSITIVE = re.compile(_NAME + rb"|://[^\s/:]{1,99}:[^\s/]{1,99}@|\d[a-z]\w{16}", re.IGNORECASE)
_SETTING = re.compile(
    rb"(?:(?:" + _NAME + rb")[\w.-]{0,40}[\"']? ?[:=] ?[\"']?|://[^\s/:]{1,99}:)"
    rb"(?P<value>[^\s\"',;@]{7,200})",
    re.IGNORECASE,
)
_NO_SECRET = re.compile(rb"[$/~.<^]|https?:|v?\d+[./]")  # a variable, a path, a version or a port
_LONG_VALUE = 16  # from there on, it needs no digit to look made up
_UNIQUE_VALUE = 12  # a shorter one counts only with its whole line
_CONFIG = re.compile(
    r"\.(ya?ml|json|toml|ini|cfg|conf|properties|tfvars|\w+rc)$|secret|local.settings"
)


def is_settings(path: str) -> bool:
    """Such as .env, prod.env and env.example."""
    return "env" in path.rpartition("/")[2].split(".")


def may_hold_some(path: str) -> bool:
    return is_settings(path) or bool(_CONFIG.search(path))


def is_sensitive(content: bytes) -> bool:
    return bool(_SENSITIVE.search(content))


def found_in(content: bytes) -> Iterator[bytes]:
    """The texts that no other file has by chance."""
    for line in content.splitlines():
        for setting in _SETTING.finditer(line):
            value = setting["value"]
            is_mixed = re.search(rb"\d", value) and re.search(rb"[A-Za-z]", value)
            is_long = len(value) >= _LONG_VALUE and b"." not in value
            if (is_mixed or is_long) and not _NO_SECRET.match(value):
                yield value if len(value) >= _UNIQUE_VALUE else line.strip()


def leaks(git: Git, secrets: Mapping[bytes, str], base: str, tree: str) -> dict[str, str]:
    """For each changed file that has a secret which `base` has nowhere, the secret's own file."""
    if not secrets:
        return {}
    changes = trees.differences(git, base, tree)
    contents = trees.read_small(git, (change.new for change in changes.values()))
    found = {}
    for secret, source in secrets.items():
        paths = [path for path, each in changes.items() if secret in contents.get(each.new, b"")]
        if paths and git.attempt("grep", "-q", "-F", "-f", "-", base, stdin=secret).status != 0:
            found.update(dict.fromkeys(paths, source))
    return found
