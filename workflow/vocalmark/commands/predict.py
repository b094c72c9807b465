"""`vocalmark predict`: a bundle applied to a sheet of new recordings."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl

from vocalmark import intervals
from vocalmark.bundle import Bundle
from vocalmark.commands.opening import open_recording
from vocalmark.config.schema import Corpus
from vocalmark.errors import Problems, UserError
from vocalmark.features.matfile import read_matrices
from vocalmark.ingest import with_vocalizations
from vocalmark.labels import DIARIZATION, OF_EXAMPLES
from vocalmark.models.novelty import count_and_gaps
from vocalmark.plan.inventory import Entry, Inventory, take_inventory
from vocalmark.progress import progress
from vocalmark.recording import Recording
from vocalmark.scoring import Scorer
from vocalmark.segmenter import Segmenter
from vocalmark.segmenting import adapted_if_possible, complete, open_segmenter
from vocalmark.segments import spans_of
from vocalmark.tables.export import write_csv

LONGEST_CLIP = 30.0  # s
TEXT, NUMBER = pl.String(), pl.Float64()


def predict_to_file(
    sheet: Path, model: Path, out: Path, segmenter: Path | None, speakers: Mapping[str, str]
) -> list[str]:
    if out.suffix.lower() != ".csv":
        raise UserError(f"--out {out}: the table is CSV. Give a name that ends in .csv.")
    if out.is_dir():
        raise UserError(f"--out {out}: that is a folder. Give a file's name, such as {out / 'scores.csv'}.")
    if blocking := next((parent for parent in out.parents if parent.is_file()), None):
        raise UserError(f"--out {out}: {blocking} is a file, not a folder. Choose another place.")
    if out.exists() and not out.read_bytes()[:200].removeprefix(b"\xef\xbb\xbf").startswith(
        b"recording,participant,predicted,"
    ):
        raise UserError(
            f"--out {out}: it exists and is no table of predictions, so it is not overwritten. Choose "
            "another name."
        )
    if out.exists() and sheet.exists() and out.samefile(sheet):
        raise UserError(f"--out {out}: that is the sheet itself. Choose another name.")
    table, manifest = predict(sheet, model, segmenter, speakers), Bundle.open(model).manifest
    write_csv(table, out)
    counts = table.unique(["recording", "status"])["status"].value_counts().sort("status").rows()
    said = [
        f"Wrote {out}: {', '.join(f'{count} {status}' for status, count in counts)}. For research, not "
        "diagnosis."
    ]
    if manifest.get("synthetic"):
        said.append("The model comes from synthetic data, and says nothing about real children.")
    if manifest.get("flagged"):
        said.append(
            f"The audit flagged this model ({', '.join(manifest['flagged'])}): see {model / 'README.md'}."
        )
    return said


def predict(sheet: Path, model: Path, segmenter: Path | None, speakers: Mapping[str, str]) -> pl.DataFrame:
    """A row per recording, or per example where the target is `speaker`, `kind` or `voice`."""
    bundle, problems = Bundle.open(model), Problems()
    if bundle.predicts == DIARIZATION:
        raise UserError(
            f"{model}: this bundle is a segmenter. Use `vocalmark segment`, or pass it with --segmenter."
        )
    config = Corpus.model_validate({"recordings": str(sheet), "speakers": speakers})
    corpus = take_inventory("new", config, sheet, None, problems, required=("recording",))
    problems += _unfit_rows(corpus, bundle, segmenter is not None)
    problems.raise_any()
    scorer, rows = Scorer(bundle), []
    cutter = open_segmenter(segmenter) if segmenter else None
    with TemporaryDirectory() as scratch:
        for row in progress(corpus.sheet.rows, "recordings"):
            ids = {"recording": row.recording, "participant": row.participant or None}
            if row.exclude:
                rows.append(ids | {"status": "excluded", "note": row.exclude})
                continue
            recording = _open(corpus.entries[row.recording], Path(scratch, "audio.wav"), cutter)
            rows += [ids | found for found in _predictions(scorer, recording)]
    classes = bundle.target.classes
    schema: dict[str, pl.DataType] = {
        "recording": TEXT,
        "participant": TEXT,
        "predicted": TEXT if classes else NUMBER,
    }
    schema |= dict.fromkeys([f"p_{name}" for name in classes] or ["low", "high"], NUMBER)
    schema |= dict.fromkeys(["start", "end"] if bundle.predicts in OF_EXAMPLES else ["child_seconds"], NUMBER)
    return pl.DataFrame(rows, schema=schema | {"status": TEXT, "unlike_training": pl.Boolean(), "note": TEXT})


def _unfit_rows(corpus: Inventory, bundle: Bundle, segmenting: bool) -> Iterator[str]:
    ready_made = bool(bundle.manifest.get("ready_made"))
    for entry in corpus.entries.values():
        if ready_made != (entry.row.features is not None):
            wanted, given = ("`features`", "`audio`") if ready_made else ("`audio`", "`features`")
            yield (
                f"{corpus.where(entry.row)}: it has {given}, but the model learned from {wanted}, and the "
                f"two do not compare. Give {wanted}."
            )
        elif not (ready_made or segmenting or entry.labels["covered"] or _needs_no_labels(entry, bundle)):
            yield (
                f"{corpus.where(entry.row)}: nothing says when the child vocalizes. Fill in `annotation` "
                "or `speaker`, or pass --segmenter."
            )


def _needs_no_labels(entry: Entry, bundle: Bundle) -> bool:
    """A clip whose speaker or kind is the very question, or any file that a model cuts into windows."""
    if bundle.predicts not in OF_EXAMPLES:
        return False
    return bundle.manifest["selection"]["cut"]["cut"] == "windows" or entry.duration <= LONGEST_CLIP


def _open(entry: Entry, audio: Path, segmenter: Segmenter | None) -> Recording:
    row, labels = entry.row, entry.labels
    if row.audio is None:
        return Recording(row.recording, None, 0.0, matrices=row.features)
    if not labels["covered"] and not segmenter:
        whole = [[0.0, entry.duration]]
        labels = {"segments": [[*whole[0], "child"]], "covered": whole, "annotated": []}
    recording = open_recording(row.recording, row.audio, audio, labels, row.channel)
    if segmenter and entry.needs_segmenting:
        recording = complete(recording, adapted_if_possible(segmenter, recording)).recording
    return with_vocalizations(recording)


def _predictions(scorer: Scorer, recording: Recording) -> list[dict[str, Any]]:
    bundle, of_examples = scorer.bundle, scorer.bundle.predicts in OF_EXAMPLES
    seconds = intervals.total(spans_of(recording.segments, "child")) if recording.audio else None
    training, gappy = scorer.parts[0][0]["training"], False
    least = training["least_child_seconds"]
    declined = {"status": "declined", "child_seconds": seconds}
    if recording.matrices:
        asked = training.get("matrices") or {"least_count": 1, "most_gaps": 1}
        count, gaps = count_and_gaps(read_matrices(recording.matrices))
        if count < (needed := math.ceil(asked["least_count"])):
            return [
                declined | {"note": f"Too few vocalizations: {count:g}, where this model needs {needed}."}
            ]
        gappy = gaps > asked["most_gaps"]
    if seconds is not None and seconds < least and not of_examples:
        return [
            declined
            | {"note": f"Too little child speech: {seconds:.1f} s, where this model needs {least:.1f} s."}
        ]
    scored = scorer([recording], predict="example" if of_examples else "recording")
    rows = []
    for example, output, strangeness in zip(scored.examples, scored.output, scored.strangeness, strict=True):
        row = {"start": example.start, "end": example.end, "child_seconds": seconds, "status": "scored"}
        unlike = gappy or bool(strangeness > 1)
        note = "Its features are unlike those that the model was trained on." if unlike else None
        rows.append(row | _answer(bundle, output) | {"unlike_training": unlike, "note": note})
    return rows or [declined | {"note": "It has no utterance of the kind that this model takes."}]


def _answer(bundle: Bundle, output: np.ndarray) -> dict[str, Any]:
    target, reach = bundle.target, bundle.manifest.get("prediction_interval")
    if target.classes:
        return {"predicted": target.classes[output.argmax()]} | {
            f"p_{name}": p for name, p in zip(target.classes, output.tolist(), strict=True)
        }
    low, high = (None, None) if reach is None else target.clip(output + np.array([-reach, reach])).tolist()
    return {"predicted": float(output), "low": low, "high": high}
