"""A corpus's recordings with their quality and the sheet's values, and their conversations' measures."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from vocalmark import intervals, layout
from vocalmark.corpus.ingest import read_recordings
from vocalmark.corpus.inventory import Inventory
from vocalmark.corpus.sheet.row import Value
from vocalmark.layout import Output
from vocalmark.measures.conversation import measure
from vocalmark.stages.batches import Batch
from vocalmark.stages.job import Cost, Jobs
from vocalmark.stages.publish import plan_publish
from vocalmark.tables.export import write_parquet

RECORDINGS = {
    **dict.fromkeys(("recording", "participant", "audio", "sha256"), str),
    **dict.fromkeys(("duration", "covered_duration", "annotated_duration"), float),
    **dict.fromkeys(("background", "clipped", "snr_db", "bandwidth_hz"), float),
}


@dataclass(frozen=True)
class CorpusTables:
    cut: list[Output]
    surveys: list[Output]
    rows: dict[str, dict[str, Value]]  # of the sheet, by recording

    def run(self, folder: Path) -> None:
        import polars as pl

        from vocalmark.corpus.surveys import read_surveys

        surveys, facts, sheet, measures = read_surveys(self.surveys), [], [], []
        for r in read_recordings(self.cut):
            sheet.append(self.rows[r.name])
            ids = {"recording": r.name, "participant": self.rows[r.name]["participant"]}
            sound = {"audio": str(r.audio), "duration": r.duration, "background": r.background}
            spans = {
                "covered_duration": intervals.total(r.covered),
                "annotated_duration": intervals.total(r.annotated),
            }
            own = {"sha256": r.sha256, "clipped": r.clipped} | spans | (sound if r.audio else {})
            facts.append(
                ids | own | {key: getattr(surveys[r.name], key) for key in ("snr_db", "bandwidth_hz")}
            )
            count = {"child_vocalizations": len(r.vocalizations) if len(r.covered) else None}
            verdict = {"status": r.status, "doubt": r.doubt}
            measures.append(ids | measure(r.segments, r.covered, r.breaks, r.turns) | count | verdict)
        values = pl.DataFrame(sheet, infer_schema_length=None).drop(RECORDINGS, strict=False).get_columns()
        write_parquet(pl.DataFrame(facts, schema=RECORDINGS).hstack(values), folder / "recordings.parquet")
        write_parquet(
            pl.DataFrame(measures, schema_overrides={"status": pl.String}, infer_schema_length=None).cast(
                {pl.Null: pl.Float64}
            ),
            folder / "measures.parquet",
        )


def plan_corpus_tables(jobs: Jobs, corpus: Inventory, batches: Sequence[Batch], cost: Cost) -> None:
    rows = {
        name: {"participant": entry.row.participant} | dict(sorted(entry.row.values.items()))
        for name, entry in corpus.entries.items()
    }
    spec = CorpusTables([batch.cut for batch in batches], [batch.survey for batch in batches], rows)
    output = jobs.add(spec, "corpus_tables", corpus.name, cost=cost)
    plan_publish(
        jobs, output, *(table.format(corpus=corpus.name) for table in (layout.RECORDINGS, layout.MEASURES))
    )
