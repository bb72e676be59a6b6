"""Open findings and notes as SARIF 2.1.0, for code scanning and editors."""

import json
import os
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from mam_invoke.display import facts
from mam_invoke.display.report.places import Places
from mam_invoke.journal.following import Sighting
from mam_invoke.journal.result import EXIT_CODES
from mam_invoke.journal.words import Outcome
from mam_invoke.protocol.finding import Fate, Finding
from mam_invoke.system.text import printable

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_RULES = {
    Fate.OPEN: ("finding", "error", "A reviewer's finding that blocks approval."),
    Fate.NOTE: ("note", "note", "A reviewer's remark that blocks nothing."),
}


def as_sarif(run: Sighting) -> str:
    state, places = run.state, Places(run)
    results = [
        _result(finding, places.path_of(finding), _any_changed_file(run))
        for finding in facts.open_findings_and_notes(state)
    ]
    # An empty list from a run that broke off must not read as a clean review.
    outcome = state.end.outcome
    is_complete = outcome and EXIT_CODES.get(outcome) in (0, EXIT_CODES[Outcome.REJECTED])
    invocation = {
        "executionSuccessful": bool(is_complete and state.last_judged),
        "properties": {"run": state.id, "status": run.status},
    }
    driver = {"name": "mam_invoke", "version": version("mam-invoke"), "rules": _rules()}
    scan = {"tool": {"driver": driver}, "invocations": [invocation], "results": results}
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [scan]}, indent=2) + "\n"


def _rules() -> list[dict[str, Any]]:
    return [
        {
            "id": rule,
            "shortDescription": {"text": words},
            "fullDescription": {"text": words},
            "help": {"text": words},
            "defaultConfiguration": {"level": level},
        }
        for rule, level, words in _RULES.values()
    ]


def _result(finding: Finding, path: str | None, stand_in: str | None) -> dict[str, Any]:
    rule, level, _ = _RULES[finding.fate]
    text, line = printable(finding.text), finding.line
    properties: dict[str, Any] = {"id": finding.id, "reviewer": finding.reviewer}
    if finding.test:
        text += f"\n\n{facts.test_words(finding)}"
        properties["test"] = finding.test.as_dict()
    if not path and stand_in:
        # GitHub shows no result that has no location.
        path, line = stand_in, None
        text += "\n\n(About the whole change: the reviewer named no file.)"
    result = {"ruleId": rule, "level": level, "message": {"text": text}, "properties": properties}
    if not path:
        return result
    file = {"uri": quote(path.encode("utf-8", "surrogateescape"))}
    if os.path.isabs(path):
        file["uri"] = "file://" + file["uri"]
    place = {"artifactLocation": file, "region": {"startLine": line or 1}}
    return {**result, "locations": [{"physicalLocation": place}]}


def _any_changed_file(run: Sighting) -> str | None:
    last = run.state.last_snapshot
    changes = last.changes if last else []
    kept = (path for status, path in changes if status != "D")
    return next(kept, changes[0][1] if changes else None)
