"""`vocalmark check`: the plan of a run, without the run."""

from pathlib import Path

from vocalmark.project import summary
from vocalmark.project.planning import plan_project
from vocalmark.project.project import Project


def check_project(folder: Path) -> list[str]:
    project = Project(folder.absolute(), folder.absolute() / "config.yaml")
    if not (pending := project.pending("synthesise", "fetch")):
        plan_project(project)
        return [
            *summary.cohort(project),
            *summary.work(project, project.jobs.ahead(project.root)),
            *project.unused_answers(),
            "No problems found.",
        ]
    project.check(without=pending)
    waiting = [
        f"Corpus {name}: the first run makes it, and checks its studies then." for name in sorted(pending)
    ]
    return [*summary.cohort(project), *waiting, *project.unused_answers(), "No problems found."]
