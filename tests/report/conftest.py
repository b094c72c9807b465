"""A small project, planned for real, whose result tables are made up; and a browser to read its pages."""

import contextlib
import shutil

import pytest

from report.browser import Browser
from report.made_up import make_project, write_report


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """The folder, with its report written, and its outline."""
    folder = tmp_path_factory.mktemp("ward seven")
    with contextlib.chdir(folder):
        outline = make_project(folder)
        write_report(outline)
    return folder, outline


@pytest.fixture(scope="session")
def results(project):
    return project[0] / "results"


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("there is no chromium on PATH")
    with contextlib.closing(Browser(program, tmp_path_factory.mktemp("profile"))) as opened:
        yield opened
