"""Why Invoke fails on a YAML config. Its reader is stricter than ours."""

from pathlib import Path

import yaml

from mam_invoke.system import yamltext
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import one_line


def why_invoke_cannot_read(path: Path) -> str:
    """The place, the cause and the next step; empty if Invoke can read it."""
    try:
        yamltext.load_config(path)
        with path.open() as file:
            yaml.safe_load(file)
    except MamError as error:
        return str(error)
    except (UnicodeDecodeError, yaml.reader.ReaderError):
        return f"{path}:1: its encoding is not that of this locale. Save it as UTF-8."
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = one_line(str(getattr(error, "problem", error)))
        return f"{path}:{mark.line + 1 if mark else 1}: {cause}. Quote or remove that value."
    return ""
