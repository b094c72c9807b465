"""Stops a study, before any fit, in which one recording under two ids would be both trained on and tested."""

from dataclasses import dataclass
from pathlib import Path

from vocalmark.layout import Output
from vocalmark.stages.batches import length_of
from vocalmark.stages.job import Cost, once
from vocalmark.stages.segment import BundleUse
from vocalmark.stages.splits import StudyJobs, plan_design
from vocalmark.study.design import Design


@dataclass(frozen=True)
class Overlap:
    study: str
    designs: list[Design]
    cut: dict[str, list[Output]]  # by corpus, as are the next two
    surveys: dict[str, list[Output]]
    bundles: dict[str, list[BundleUse]]  # but the shipped one
    shipped: list[str]  # the corpora that it segments

    def run(self, folder: Path) -> None:
        from vocalmark.audit.copies import find_overlaps

        bundles = {corpus: [use.verified() for use in own] for corpus, own in self.bundles.items() if own}
        find_overlaps(self.study, self.designs, self.cut, self.surveys, bundles, self.shipped).write(folder)


@once
def plan_overlap(study: StudyJobs) -> Output:
    designs = [plan_design(study, task, study.plan.dealt) for task in study.plan.tasks.values()]
    corpora = {share.corpus: study.corpora[share.corpus] for design in designs for share in design.shares}
    shipped = [name for name, own in corpora.items() if own.bundles and own.inventory.config.shipped]
    spec = Overlap(
        study.plan.name,
        designs,
        {name: corpus.cut for name, corpus in corpora.items()},
        {name: corpus.surveys for name, corpus in corpora.items()},
        {
            name: [use for key, use in corpus.bundles.items() if key != "segmenter" or name not in shipped]
            for name, corpus in corpora.items()
        },
        shipped,
    )
    hours = sum(length_of(corpus.inventory.entries.values()) for corpus in corpora.values()) / 3600
    return study.jobs.add(spec, "overlap", study.plan.name, cost=Cost(2 + hours, 1500 + 4 * hours))
