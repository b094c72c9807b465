"""The manual and the layers of the package stay as they are described."""

import re
import subprocess
import sys

import pytest

from vocalmark.config.loading import load_config
from vocalmark.config.reference import reference

from projects import ROOT

PACKAGE = ROOT / "workflow" / "vocalmark"
PAGES = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]


def test_the_config_page_is_the_schemas_and_describes_every_key():
    assert (ROOT / "docs" / "config.md").read_text() == reference() + "\n"
    assert not re.search(r"^\| `\w+` \|[^|]*\|  \|$", reference().partition("## Models")[0], re.MULTILINE)


def test_every_link_in_the_manual_leads_somewhere_and_every_page_is_linked():
    linked = {
        (page.parent / link).resolve()
        for page in PAGES
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    }
    assert [path for path in linked if not path.exists()] == []
    assert set(PAGES[1:]) <= linked


@pytest.mark.parametrize(
    "path", [ROOT / "config.yaml", *(PACKAGE / "starters").iterdir()], ids=lambda path: path.stem
)
def test_the_starting_configs_are_valid(path):
    assert load_config(path).studies


@pytest.mark.parametrize(
    ("modules", "barred"),
    [
        ("vocalmark.cli", {"numpy", "pydantic", "snakemake"}),
        (
            "vocalmark.plan.project, vocalmark.stages.report, vocalmark.api",
            {"torch", "opensmile", "parselmouth", "snakemake"},
        ),
        (
            "vocalmark.models.linear.svm, vocalmark.models.score_cnn.ensemble",
            {"soundfile", "av", "polars", "vocalmark.plan"},
        ),
    ],
)
def test_imports_run_one_way(modules, barred):
    loaded = subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; print(*sys.modules)"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert not barred & set(loaded.stdout.split())
