"""The report with its figures, and the lab's own page."""

from pathlib import Path
from typing import Any

from vocalmark import layout
from vocalmark.files import atomic, read_json
from vocalmark.report.figures import style
from vocalmark.report.lab import lab_corpora
from vocalmark.report.page import Exhibits, write_page
from vocalmark.report.results import Results
from vocalmark.report.sections import cohort, methods, provenance, quality, study, summary


def run(spec: dict[str, Any], report: Path, lab: Path, figures: Path) -> None:
    results, record = Results.of(spec["outline"]), read_json(Path(layout.PROVENANCE))
    with atomic(figures) as folder, style.applied():
        folder.mkdir()
        sections = [
            summary.section(results),
            cohort.section(results),
            quality.section(results),
            *map(study.section, results.studies),
            *methods.sections(results, record["versions"]["vocalmark"]),
            provenance.section(results, record),
        ]
        placed = list(Exhibits(folder).place(sections))
    write_page("report.html", report, sections=placed, scope=summary.scope(results))
    write_page("lab.html", lab, corpora=lab_corpora(results))
