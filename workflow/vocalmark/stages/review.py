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
from vocalmark.files import digest, read_json, write_json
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
QUESTIONS = {"recording": str, "start": float, "end": float, "speaker": str}
KEYS = ".keys.json"  # in the folder: by recording, a digest of what its files were written from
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
        asked = [(name, round(a, 3), round(b, 3), None) for name, own in ranked for a, b in own.questions]
        tables = {listing: (rows, COLUMNS)} | ({questions: (asked, QUESTIONS)} if verdicts else {})
        with TemporaryDirectory() as scratch:
            for path, (lines, schema) in tables.items():
                write_csv(pl.DataFrame(lines, schema=schema, orient="row"), Path(scratch, path.name))
            copy_out({path: Path(scratch, path.name) for path in tables}, listing)

    def _write_files(self, folder: Path, verdicts: Mapping[str, Verdict]) -> None:
        """Those of a recording that has not changed are not touched: someone may have them open."""
        review, keys = ReviewFolder(folder, [folder / name for name in self.named]), {}
        before = read_json(folder / KEYS) if (folder / KEYS).exists() else {}
        for recording in read_recordings(self.automatic):
            name, stem = recording.name, file_stem(recording.name)
            uncertain, media = verdicts[name].uncertain, self.media[name]
            keys[stem] = digest([self.code, placeless(recording), uncertain, media])
            if keys[stem] != before.get(stem) or not all(path.exists() for path in review.files(stem)):
                if before.pop(stem, None):  # a job that is killed must not leave the old key on new files
                    write_json(folder / KEYS, before)
                for path in review.write(stem, recording, intervals.as_spans(uncertain), Path(media)):
                    log.warning("%s has been edited, and is left as it is.", path)
        if keys:
            write_json(folder / KEYS, keys)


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
