"""What a bundle says of new recordings, or why it declines to: in batches, on all cores."""

import math
import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import chdir
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import joblib
import numpy as np
import psutil
from threadpoolctl import threadpool_limits

from vocalmark import intervals
from vocalmark.bundle.folder import Bundle
from vocalmark.bundle.manifest import UsualMatrices
from vocalmark.bundle.novelty import count_and_gaps
from vocalmark.bundle.predicting import Predictor
from vocalmark.corpus.ingest import with_vocalizations
from vocalmark.corpus.inventory import Entry
from vocalmark.corpus.matfile import read_matrices
from vocalmark.corpus.opening import open_recording
from vocalmark.corpus.recording import Labels, Recording
from vocalmark.corpus.segments import Answer, Segment, spans_of
from vocalmark.models.catalogue import MODELS
from vocalmark.progress import progress
from vocalmark.segmenter.completing import complete, open_segmenter
from vocalmark.segmenter.verdict import Verdict
from vocalmark.study.classes import OF_EXAMPLES

BATCH = (60.0, 300.0)  # s of audio: the least that is worth a process, and the most that is held together
PER_FILE = 0.1  # what a file costs beside its sound, in seconds of audio
PROCESS_MB = 2000  # beside a bundle's weights
Rows = dict[str, list[dict[str, Any]]]  # of each recording
WITHOUT_CHILD = ("speaker", "voice")  # targets for which a recording needs no child


@dataclass(frozen=True)
class ToSegment:
    segmenter: Path
    encoders: Sequence[Path]
    answers: Mapping[str, list[Answer]]  # by recording, for just those that are to be segmented


def answer_all(entries: Sequence[Entry], bundle: Bundle, unlabelled: ToSegment) -> Rows:
    """A recording that is declined for its segments has the segmenter's `questions` in its row."""
    loads = np.array([entry.duration + PER_FILE for entry in entries])
    processes = _processes(bundle, bool(unlabelled.answers), loads.sum())
    count = processes * math.ceil(loads.sum() / BATCH[1] / processes)
    batches: dict[int, list[Entry]] = defaultdict(list)
    for entry, middle in zip(entries, np.cumsum(loads) - loads / 2, strict=True):
        batches[int(middle / loads.sum() * count)].append(entry)
    # The folder is this process's, so that no audio stays behind when another is stopped.
    with TemporaryDirectory() as scratch:
        work = partial(_answer_batch, bundle, unlabelled, Path.cwd(), scratch)
        found = joblib.Parallel(min(processes, len(batches)), batch_size=1, return_as="generator")(
            map(joblib.delayed(work), batches.values())
        )
        done = zip(found, progress(batches, "batches"), strict=True)
        return {name: rows for answers, _ in done for name, rows in answers.items()}


def _processes(bundle: Bundle, segmenting: bool, seconds: float) -> int:
    uses_torch = segmenting or bundle.encoders or MODELS[bundle.about.model].torch
    if uses_torch and shutil.which("nvidia-smi"):
        return 1  # one at a time on a GPU
    weights_mb = sum(path.stat().st_size for path in bundle.folder.rglob("*.safetensors")) / 1e6
    room = psutil.virtual_memory().available / 1e6 / (PROCESS_MB + 3 * weights_mb)
    return max(int(min(joblib.cpu_count(), room, seconds / BATCH[0])), 1)


def _answer_batch(
    bundle: Bundle, unlabelled: ToSegment, folder: Path, scratch: str, entries: Sequence[Entry]
) -> Rows:
    """`folder` is the one that paths count from, as joblib keeps its processes from call to call."""
    # NumPy's threads would spin on the cores that torch and openSMILE work on.
    with chdir(folder), TemporaryDirectory(dir=scratch) as own, threadpool_limits(1, "blas"):
        predictor, segmenter, recordings, verdicts = Predictor(bundle), None, [], {}
        for number, entry in enumerate(entries):
            name, audio = entry.row.recording, Path(own, f"{number}.wav")
            if name in unlabelled.answers:
                segmenter = segmenter or open_segmenter(unlabelled.segmenter, unlabelled.encoders)
                recording = _open(entry, audio, replace(entry.labels, answers=unlabelled.answers[name]))
                recording, verdicts[name] = complete(
                    recording,
                    segmenter,
                    age_months=entry.age_months,
                )
            else:
                clip = Labels([Segment(0.0, entry.duration, "child")], [[0.0, entry.duration]])
                recording = _open(entry, audio, entry.labels if entry.labels.covered else clip)
            recordings.append(with_vocalizations(recording))
        return _answers(predictor, recordings, verdicts)


def _open(entry: Entry, audio: Path, labels: Labels) -> Recording:
    row = entry.row
    if row.audio is None:
        return Recording(row.recording, None, 0.0, matrices=row.features)
    return open_recording(row.recording, row.audio, audio, labels, row.channel, row.track)


def _objection(verdict: Verdict, target: str) -> str | None:
    if not verdict.child_found and target not in WITHOUT_CHILD:
        return "No child was surely found in it."
    if verdict.status == "check":
        return f"Its automatic segments may be badly wrong{f': {verdict.note}' if verdict.note else ''}."
    return None


def _answers(predictor: Predictor, recordings: list[Recording], verdicts: Mapping[str, Verdict]) -> Rows:
    of_examples, training = predictor.bundle.about.target.name in OF_EXAMPLES, predictor.bundle.first.training
    seconds = {r: intervals.total(spans_of(r.segments, "child")) if r.audio else None for r in recordings}
    asked, least = training.matrices or UsualMatrices(), training.least_child_seconds
    refusals, gappy = {}, set()
    about: dict[Recording, dict[str, Any]] = {r: {"child_seconds": seconds[r]} for r in recordings}
    for recording, spoken in seconds.items():
        if verdict := verdicts.get(recording.name):
            about[recording]["doubt"] = round(verdict.doubt, 4)
        if verdict and (objection := _objection(verdict, predictor.bundle.about.target.name)):
            refusals[recording], about[recording]["questions"] = objection, verdict.questions
        elif recording.matrices:
            count, gaps = count_and_gaps(read_matrices(recording.matrices))
            if count < (needed := math.ceil(asked.least_count)):
                refusals[recording] = f"Too few vocalizations: {count:g}, where this model needs {needed}."
            if gaps > asked.most_gaps:
                gappy.add(recording)
        elif spoken is not None and spoken < least and not of_examples:
            refusals[recording] = (
                f"Too little child speech: {spoken:.1f} s, where this model needs {least:.1f} s."
            )
    taken = [recording for recording in recordings if recording not in refusals]
    scored, rows = predictor(taken, predict="example" if of_examples else "recording"), defaultdict(list)
    for example, output, strangeness in zip(scored.examples, scored.output, scored.strangeness, strict=True):
        unlike = example.recording in gappy or bool(strangeness > 1)
        note = "Its features are unlike those that the model was trained on." if unlike else None
        row = {"start": example.start, "end": example.end, "status": "scored", "unlike_training": unlike}
        rows[example.recording].append(row | _answer(predictor.bundle, output) | {"note": note})
    for recording in (recording for recording in recordings if recording not in rows):
        note = refusals.get(recording, "It has no utterance of the kind that this model takes.")
        rows[recording].append({"status": "declined", "note": note})
    return {r.name: [row | about[r] for row in own] for r, own in rows.items()}


def _answer(bundle: Bundle, output: np.ndarray) -> dict[str, Any]:
    target, reach = bundle.about.target, bundle.about.prediction_interval
    if target.classes:
        return {"predicted": target.classes[output.argmax()]} | {
            f"p_{name}": p for name, p in zip(target.classes, output.tolist(), strict=True)
        }
    low, high = (None, None) if reach is None else target.clip(output + np.array([-reach, reach])).tolist()
    return {"predicted": float(output), "low": low, "high": high}
