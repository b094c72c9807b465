"""A corpus's automatic segments as files to correct, with a list of which need it most.

Snakemake is told of the list alone, as it would delete the folder, corrections and all, before a rerun.
"""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from vocalmark import intervals, layout
from vocalmark.corpus.ingest import read_recordings
from vocalmark.corpus.inventory import Inventory
from vocalmark.files import read_json
from vocalmark.layout import Output
from vocalmark.review.files import ReviewFolder
from vocalmark.segmenter.verdict import Verdict
from vocalmark.stages.batches import Batch
from vocalmark.stages.job import Cost, Jobs
from vocalmark.stages.publish import copy_out, plan_result
from vocalmark.stages.segment import VERDICTS
from vocalmark.tables.export import write_csv

log = logging.getLogger(__name__)
COLUMNS = {"recording": str, "doubt": float, "file": str, "note": str}
RESERVED = re.compile(r'[<>:"/\\|?*%\x00-\x1f]|^\.')  # in a file's name, on some system


def file_stem(recording: str) -> str:
    """Different for each recording, and as readable as its name in any script."""
    return RESERVED.sub(lambda found: f"%{ord(found[0]):02X}", recording)


@dataclass(frozen=True)
class Review:
    automatic: list[Output]
    named: list[str]  # the files in the folder that the sheet names
    media: dict[str, str] = field(compare=False)  # by recording

    def run(self, listing: Path) -> None:
        import polars as pl

        folder, rows = listing.with_suffix(""), []
        review = ReviewFolder(folder, [folder / name for name in self.named])
        verdicts = {
            name: Verdict(**own) for job in self.automatic for name, own in read_json(job / VERDICTS).items()
        }
        for recording in read_recordings(self.automatic):
            verdict, stem = verdicts[recording.name], file_stem(recording.name)
            for path in review.write(
                stem, recording, intervals.as_spans(verdict.uncertain), Path(self.media[recording.name])
            ):
                log.warning("%s has been edited, and is left as it is.", path)
            rows.append(
                (recording.name, round(verdict.doubt, 4), f"{folder.name}/{stem}.TextGrid", verdict.note)
            )
        table = pl.DataFrame(rows, schema=COLUMNS, orient="row")
        with TemporaryDirectory() as scratch:
            write_csv(
                table.sort(pl.col("note").is_null(), -pl.col("doubt"), "recording"), Path(scratch, "list")
            )
            copy_out({listing: Path(scratch, "list")}, listing)


def plan_review(jobs: Jobs, corpus: Inventory, batches: Sequence[Batch]) -> None:
    listing, entries = layout.REVIEW.format(corpus=corpus.name), corpus.entries.values()
    paths = (path for entry in entries for path in (entry.row.annotation, *entry.row.raters) if path)
    spec = Review(
        [batch.automatic for batch in batches if batch.automatic],
        sorted(path.name for path in paths if path.parent.match(listing.removesuffix(".csv"))),
        {entry.row.recording: str(entry.source) for entry in entries if entry.needs_segmenting},
    )
    plan_result(jobs, spec, "review", listing, Cost(2 + len(spec.media) / 5))
