"""The jobs that every corpus has, which need no label of a child."""

from collections.abc import Mapping
from dataclasses import dataclass

from vocalmark.corpus.inventory import Inventory
from vocalmark.layout import Output
from vocalmark.stages.batches import Batch, length_of, make_batches
from vocalmark.stages.corpus_tables import plan_corpus_tables
from vocalmark.stages.cut import plan_cut
from vocalmark.stages.decode import plan_decode
from vocalmark.stages.job import Cost, Jobs
from vocalmark.stages.review import plan_review
from vocalmark.stages.segment import BundleUse, plan_segment
from vocalmark.stages.segment_tables import plan_segment_tables
from vocalmark.stages.survey import plan_survey


@dataclass(frozen=True, eq=False)
class CorpusJobs:
    jobs: Jobs
    inventory: Inventory
    batches: list[Batch]
    segments: Output
    bundles: Mapping[str, BundleUse]  # its segmenter, and its model of kinds

    @property
    def cut(self) -> list[Output]:
        return [batch.cut for batch in self.batches]

    @property
    def surveys(self) -> list[Output]:
        return [batch.survey for batch in self.batches]


def plan_corpus(
    jobs: Jobs, corpus: Inventory, source: Output | None, bundles: Mapping[str, BundleUse]
) -> CorpusJobs:
    name, batches = corpus.name, []
    for names in make_batches({key: entry.duration for key, entry in corpus.entries.items()}):
        entries = {key: corpus.entries[key] for key in names}
        decoded = plan_decode(jobs, name, entries, source)
        automatic = plan_segment(jobs, corpus, names, decoded, bundles)
        cut = plan_cut(jobs, name, entries, decoded, automatic)
        survey = plan_survey(jobs, name, decoded, cut, length_of(entries.values()))
        batches.append(Batch(entries, decoded, automatic, cut, survey))
    if bundles:
        plan_review(jobs, corpus, batches)
    count, segments = len(corpus.entries), sum(len(e.labels.segments) for e in corpus.entries.values())
    cost = Cost(1 + count / 2000, 800 + segments / 500 + count / 30)
    plan_corpus_tables(jobs, corpus, batches, cost)
    return CorpusJobs(jobs, corpus, batches, plan_segment_tables(jobs, name, batches, cost), bundles)
