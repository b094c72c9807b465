"""A corpus's automatic segments as files to correct, with a list of which need it most, and questions.

Snakemake is told of the list alone, as it would delete the folder, corrections and all, before a rerun.
"""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from vocalmark import intervals, layout
from vocalmark.corpus.ingest import placeless, read_recordings
from vocalmark.corpus.inventory import Inventory
from vocalmark.corpus.recording import OK
from vocalmark.files import digest, read_json
from vocalmark.layout import Output
from vocalmark.review.files import ReviewFolder
from vocalmark.segmenter.verdict import Verdict
from vocalmark.stages.batches import Batch
from vocalmark.stages.job import Cost, Jobs
from vocalmark.stages.keys import code_digest
from vocalmark.stages.publish import copy_out, plan_result
from vocalmark.stages.segment import VERDICTS
from vocalmark.tables.export import write_csv

log = logging.getLogger(__name__)
COLUMNS = {"recording": str, "status": str, "doubt": float, "file": str, "note": str}
KEYS = "keys"  # in the folder's ledger: by recording, a digest of what its files were written from
RESERVED = re.compile(r'[<>:"/\\|?*%\x00-\x1f]|^\.')  # in a file's name, on some system


def file_stem(recording: str) -> str:
    """Different for each recording, and as readable as its name in any script."""
    return RESERVED.sub(lambda found: f"%{ord(found[0]):02X}", recording)


@dataclass(frozen=True)
class Review:
    automatic: list[Output]
    named: list[str]  # the files in the folder that the sheet names
    code: str
    media: dict[str, str] = field(compare=False)  # by recording

    def run(self, listing: Path) -> None:
        import polars as pl

        from vocalmark.review.questions import question_table, to_ask

        folder, questions = listing.with_suffix(""), listing.with_name(Path(layout.QUESTIONS).name)
        verdicts = {
            name: Verdict(**own) for job in self.automatic for name, own in read_json(job / VERDICTS).items()
        }
        self._write_files(folder, verdicts)
        ranked = sorted(verdicts.items(), key=lambda item: (-item[1].doubt, item[0]))
        rows = [
            (name, own.status, round(own.doubt, 4), f"{folder.name}/{file_stem(name)}.TextGrid", own.note)
            for name, own in sorted(ranked, key=lambda item: item[1].status == OK and not item[1].note)
        ]
        tables = {listing: pl.DataFrame(rows, schema=COLUMNS, orient="row")}
        if verdicts:
            tables[questions] = question_table({name: to_ask(own.questions) for name, own in ranked})
        with TemporaryDirectory() as scratch:
            for path, table in tables.items():
                write_csv(table, Path(scratch, path.name))
            copy_out({path: Path(scratch, path.name) for path in tables}, listing)

    def _write_files(self, folder: Path, verdicts: Mapping[str, Verdict]) -> None:
        """Those of a recording that has not changed are not touched: someone may have them open."""
        review = ReviewFolder(folder, [folder / name for name in self.named])
        for recording in read_recordings(self.automatic):
            stem, media = file_stem(recording.name), self.media[recording.name]
            uncertain = verdicts[recording.name].uncertain
            key = digest([self.code, placeless(recording), uncertain, media])
            if key == (old := review.section(KEYS).get(stem)) and all(map(Path.exists, review.files(stem))):
                continue
            if old:  # a job that is killed must not leave the old key on new files
                review.note(KEYS, stem, None)
            for path in review.write(stem, recording, intervals.as_spans(uncertain), Path(media)):
                log.warning("%s has been edited, and is left as it is.", path)
            review.note(KEYS, stem, key)
        if verdicts:
            review.save()


def plan_review(jobs: Jobs, corpus: Inventory, batches: Sequence[Batch]) -> None:
    listing, entries = layout.REVIEW.format(corpus=corpus.name), corpus.entries.values()
    paths = (path for entry in entries for path in (entry.row.annotation, *entry.row.raters) if path)
    spec = Review(
        [batch.automatic for batch in batches if batch.automatic],
        sorted(path.name for path in paths if path.parent.match(listing.removesuffix(".csv"))),
        code_digest(__name__),
        {name: str(entry.source) for name, entry in corpus.segmented.items()},
    )
    plan_result(jobs, spec, "review", listing, Cost(2 + len(spec.media) / 5))
