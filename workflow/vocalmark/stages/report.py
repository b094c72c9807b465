"""The report with its figures, the lab's own page, and the headline results as text."""

from dataclasses import dataclass
from pathlib import Path

from vocalmark import layout
from vocalmark.audit.catalogue import MODULES
from vocalmark.files import digest, load, read_json
from vocalmark.models.catalogue import TASK_TYPES
from vocalmark.report.outline import Outline
from vocalmark.stages.job import Cost, Jobs
from vocalmark.stages.publish import Publish, plan_publish

ABOUT_FIGURES = "README.txt"


@dataclass(frozen=True)
class Report:
    outline: Outline
    tables: list[Publish]  # it reads their originals, which nobody edits
    templates: str

    def run(self, folder: Path) -> None:
        from vocalmark.report.figures import style
        from vocalmark.report.lab import lab_corpora
        from vocalmark.report.page import Exhibits, write_page
        from vocalmark.report.results import Results
        from vocalmark.report.sections import cohort, methods, provenance, quality, study, summary

        places = {path: source for table in self.tables for path, source in table.files().items()}
        results, record = Results.of(self.outline, places), read_json(places[Path(layout.PROVENANCE)])
        (figures := folder / "figures").mkdir()
        with style.applied():
            sections = [
                summary.section(results),
                cohort.section(results),
                quality.section(results),
                *(
                    study.section(own, lambda name: load(f"vocalmark.analyses.{name}:SECTION"))
                    for own in results.studies
                ),
                *methods.sections(results, record),
                provenance.section(results, record),
            ]
            placed = list(Exhibits(figures).place(sections))
        (figures / ABOUT_FIGURES).write_text(
            "The report's figures and tables, each with a CSV of its numbers. A rerun keeps the files that "
            "you add.\n"
        )
        write_page("report.html", folder / "report.html", sections=placed, scope=summary.scope(results))
        write_page("lab.html", folder / "lab.html", corpora=lab_corpora(results))
        (folder / "summary.txt").write_text("".join(summary.lines(results)), encoding="utf-8")


def plan_report(jobs: Jobs, outline: Outline) -> None:
    published = (job.spec for job in jobs.of("publish") if isinstance(job.spec, Publish))
    tables = [spec for spec in published if spec.source.rule not in ("feature_table", "bundle", "splits")]
    templates = sorted((layout.PACKAGE / "report" / "templates").glob("*"))
    spec = Report(outline, tables, digest([path.read_text(encoding="utf-8") for path in templates]))
    memory = 1000 + max(jobs.by_output[table.source].cost.memory_mb for table in tables)
    code = [f"vocalmark.analyses.{name}" for study in outline["studies"] for name in study["analyses"]]
    code += [study_type.figures for study_type in TASK_TYPES.values()] + MODULES
    output = jobs.add(
        spec, "report", "project", cost=Cost(10 + 10 * len(outline["studies"]), memory), code=code
    )
    plan_publish(jobs, output, layout.REPORT, layout.LAB_PAGE, layout.SUMMARY)
    plan_publish(jobs, output, layout.FIGURES, last=ABOUT_FIGURES)
