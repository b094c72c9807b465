"""The cohort, the work ahead, and what is left for a person, in words."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator

from vocalmark.corpus.inventory import Inventory
from vocalmark.corpus.recording import CHECK
from vocalmark.corpus.segments import ANSWERS
from vocalmark.layout import MEASURES, PUBLISHING, QUESTIONS, REVIEW
from vocalmark.project.answers import answers_file
from vocalmark.project.project import Project
from vocalmark.report import wording
from vocalmark.report.outline import CorpusOutline, TaskOutline
from vocalmark.stages.extract import Extract
from vocalmark.stages.job import Job

LARGE_MB = 100
MOST_NAMED = 200  # recordings to check; the measures table has all


def cohort(project: Project) -> Iterator[str]:
    for corpus in project.outline["corpora"]:
        inventory = project.corpora[corpus["name"]]  # the outline masks ids, which the lab may see
        length = f", {duration(corpus['seconds'])} of audio" if corpus["seconds"] else ""
        kinds = {
            "annotated": corpus["annotated"],
            "clips": corpus["clips"],
            "as ready matrices": corpus["ready_made"],
        }
        held = ", ".join(f"{count} {words}" for words, count in kinds.items() if count) or "none annotated"
        yield (
            f"Corpus {corpus['name']}{' (synthetic)' if corpus['synthetic'] else ''}: "
            f"{corpus['recordings']} recordings ({held}) of {corpus['participants']} participants{length}."
        )
        yield from (f"  {line}" for line in _segmenting(corpus, inventory))
        yield from (f"  {count} excluded: {reason}" for reason, count in inventory.excluded.items())
        yield from (
            f"  {count} annotation rows skipped: {reason}" for reason, count in inventory.skipped.items()
        )
        if unknown := sum((Counter(e.unknown_kinds) for e in inventory.entries.values()), Counter()):
            commonest = ", ".join(f"'{text}' ({count})" for text, count in unknown.most_common(5))
            yield (
                f"  {unknown.total()} segments have the kind `unknown`, as their text names none: {commonest}"
            )
    for study in project.outline["studies"]:
        yield f"Study {study['name']}: {study['splits'].method} splits, {study['budget']} budget."
        for task in study["tasks"]:
            yield (
                f"  Task {task['name']}: {_kind(task)}, with "
                f"{', '.join(model['name'] for model in task['models'])}."
            )
            for part in task["corpora"] if not task["sum"] else ():
                yield (
                    f"    {part['name']}: {part['recordings']} recordings of {part['participants']} "
                    "participants"
                )
                if part["unscored"]:
                    yield f"      {part['unscored']} with answers alone, which can train but not test"
                yield from (f"      {count} left out: {reason}" for reason, count in part["left_out"].items())
        yield from (f"  {note}" for note in study["notes"])


def _segmenting(corpus: CorpusOutline, inventory: Inventory) -> Iterator[str]:
    if corpus["segmented"]:
        by = "the shipped segmenter" if corpus["shipped"] else inventory.config.segmenter
        answers = f", with {wording.counted(sum(own), 'answer')}" if (own := corpus["answers"]) else ""
        yield f"{corpus['segmented']} segmented automatically, by {by}{answers}"
    if corpus["unchecked"]:
        yield f"{corpus['unchecked']} whose annotation is mostly automatic segments, not yet reviewed"
    rest = [
        e for name, e in inventory.entries.items() if e.needs_segmenting and name not in inventory.segmented
    ]
    if partly := sum(bool(entry.labels.covered) for entry in rest):
        yield f"{partly} annotated in part, and used there alone; `segmenter: default` would complete them"
    if len(rest) > partly:
        yield f"{len(rest) - partly} with no segments, as the corpus has `segmenter: none`"


def to_check(project: Project) -> Iterator[str]:
    """After a run: the recordings whose segments may be badly wrong, and what to do about them."""
    for name, corpus in project.corpora.items():
        if corpus.segmented and (names := _doubted(project, name)):
            questions, listing = (path.format(corpus=name) for path in (QUESTIONS, REVIEW))
            answers = os.path.relpath(answers_file(project.folder, name), project.root)
            yield (
                f"Corpus {name}: check {len(names)} of {len(corpus.entries)} recordings, whose automatic "
                f"segments may be badly wrong: {wording.some_of(names, MOST_NAMED)}."
            )
            yield (
                f"  In the project's folder, copy their rows of {questions} to {answers}, with the "
                f"header. Listen, fill in `speaker` ({', '.join(ANSWERS)}), and run again. Or "
                f"correct the files that {listing} lists, and name them under `annotation`."
            )
        if corpus.unchecked:
            yield (
                f"Corpus {name}: check {len(corpus.unchecked)} of {len(corpus.entries)} recordings, whose "
                "annotations hold mostly automatic segments that nobody has marked as reviewed: "
                f"{wording.some_of(corpus.unchecked, MOST_NAMED)}."
            )
            yield (
                "  In the TextGrid or ELAN file, mark what you have gone through in the tier `reviewed`. Or "
                "clear the cell `annotation`, so that the segmenter judges the recording."
            )


def _doubted(project: Project, corpus: str) -> list[str]:
    """The most doubtful first."""
    import polars as pl

    measures = pl.scan_parquet(project.root / MEASURES.format(corpus=corpus), glob=False)
    rows = measures.filter(pl.col("doubt").is_not_null(), status=CHECK).sort(-pl.col("doubt"), "recording")
    return rows.select("recording").collect().to_series().to_list()


def _kind(task: TaskOutline) -> str:
    if len(classes := task["classes"]) == 2:
        return f"classification of {task['target']} as {classes[1]} (positive) or {classes[0]}"
    return f"{task['type']} of {task['target']}" + (f" as {', '.join(classes)}" if classes else "")


def work(project: Project, ahead: list[Job]) -> Iterator[str]:
    if all(job.rule in PUBLISHING for job in ahead):
        yield "Work ahead: " + (
            "only copying results from the cache." if ahead else "none; the results are up to date."
        )
        return
    count, total = (
        sum(job.rule not in PUBLISHING for job in jobs) for jobs in (ahead, project.jobs.by_output.values())
    )
    yield (
        f"Work ahead: {count} of {total} jobs, with {sum(job.cost.fits for job in ahead)} fits; "
        f"very roughly {duration(sum(job.cost.seconds for job in ahead))} on one core, and "
        f"{size(sum(job.cost.disk_mb for job in ahead))} of disk."
    )
    caches: dict[tuple[str, bool], float] = defaultdict(float)
    for job in ahead:
        if isinstance(job.spec, Extract):
            caches[job.spec.features, bool(job.spec.encoders)] += job.cost.disk_mb
    for (features, encoded), megabytes in caches.items():
        if megabytes > LARGE_MB or encoded:
            yield f"  The cache of {features} features will take about {size(megabytes)}."


def duration(seconds: float) -> str:
    if seconds >= 5400:
        return f"{seconds / 3600:.1f} h"
    return f"{seconds / 60:.0f} min" if seconds >= 90 else f"{seconds:.0f} s"


def size(megabytes: float) -> str:
    return f"{megabytes / 1000:.1f} GB" if megabytes >= 1000 else f"{max(megabytes, 1):.0f} MB"
