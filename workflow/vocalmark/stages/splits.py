"""Who plays which role: each task's design, and splits.parquet with each recording's role in each run."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from vocalmark import layout
from vocalmark.corpus.sheet.values import visit_ranks
from vocalmark.stages.corpora import CorpusJobs
from vocalmark.stages.job import Jobs, once
from vocalmark.stages.publish import plan_publish
from vocalmark.study.dealing import Dealt
from vocalmark.study.design import Design, Member, Run, Share
from vocalmark.study.studies import StudyPlan
from vocalmark.study.tasks import TaskPlan
from vocalmark.study.units import unit_numbers
from vocalmark.tables.export import write_parquet


@dataclass(frozen=True, eq=False)
class StudyJobs:
    jobs: Jobs
    plan: StudyPlan
    corpora: Mapping[str, CorpusJobs]


@dataclass(frozen=True)
class Splits:
    designs: dict[str, Design]  # by task

    def run(self, folder: Path) -> None:
        from vocalmark.study.roles import role_table

        write_parquet(role_table(self.designs), folder / "splits.parquet")


def plan_splits(study: StudyJobs) -> None:
    plan = study.plan
    spec = Splits({name: plan_design(study, task, plan.dealt) for name, task in plan.tasks.items()})
    plan_publish(study.jobs, study.jobs.add(spec, "splits", plan.name), layout.SPLITS.format(study=plan.name))


@once
def plan_design(study: StudyJobs, task: TaskPlan, dealt: Dealt) -> Design:
    shares = []
    for own in task.members:
        units = dealt.unit_of if own.use == "own" else unit_numbers(own.entries, dealt.splits.group)
        rows = [entry.row for entry in own.entries]
        members = [
            Member(
                row.recording,
                row.participant,
                units[row.recording],
                visit,
                0 if task.of_examples else own.labels[row.recording][0],
                row.recording not in own.unscored,
            )
            for row, visit in zip(
                rows, visit_ranks([row.values.get("visit") for row in rows]).tolist(), strict=True
            )
        ]
        members.sort(key=lambda member: (member.participant, member.visit))  # as shuffles pair the visits
        shares.append(
            Share(own.corpus.name, own.use, own.target, study.corpora[own.corpus.name].segments, members)
        )
    return Design(
        task.target,
        task.selection,
        shares,
        dealt.runs,
        Run(0, len(dealt.runs), 0, dealt.final),
        dealt.splits.method,
        dealt.splits.test_examples,
        any(model.spec.adapts for model in study.plan.models[task.name].values()),
        study.plan.config.seed,
    )
