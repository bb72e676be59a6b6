"""`mam.report`: what happened in a run, finished or not."""

from mam_invoke.display.report.page import as_html
from mam_invoke.display.report.pull_request import as_markdown
from mam_invoke.display.report.quickfix import as_quickfix
from mam_invoke.display.report.sarif import as_sarif

FORMATS = {"html": as_html, "md": as_markdown, "sarif": as_sarif, "quickfix": as_quickfix}
