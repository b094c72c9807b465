"""`vocalmark check`: the plan of a run, without the run."""

from pathlib import Path

from vocalmark.plan import summary
from vocalmark.plan.project import Project


def check_project(folder: Path) -> list[str]:
    project = Project(folder.absolute(), folder.absolute() / "config.yaml")
    if not project.pending_sources:
        project.complete()
        return [*summary.cohort(project), *summary.work(project), "No problems found."]
    project.check(without=frozenset(project.pending_sources))
    waiting = [
        f"Corpus {name}: the first run makes it, and checks its studies then."
        for name in project.pending_sources
    ]
    return [*summary.cohort(project), *waiting, "No problems found."]
