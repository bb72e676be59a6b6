"""This project's own tasks, with the plugin mounted as a user would mount it."""

import sys

from invoke.collection import Collection
from invoke.context import Context
from invoke.tasks import task

import mam_invoke


@task
def test(c: Context) -> None:
    """Run the tests."""
    c.run(f"{sys.executable} -m pytest -n auto", pty=True)


@task
def lint(c: Context) -> None:
    """Run ruff, mypy and import-linter."""
    c.run(f"{sys.executable} -m tox -e lint", pty=True)


@task
def pictures(c: Context) -> None:
    """Make the README's pictures from the demo. Needs Chromium."""
    c.run(f"{sys.executable} -m docs.pictures", pty=True)


ns = Collection(test, lint, pictures)
mam_invoke.mount(ns)
