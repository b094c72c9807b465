"""The lab's page: each recording by name, with its quality, its measures, its estimates and its time line."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from vocalmark import layout
from vocalmark.corpus.recording import CHECK
from vocalmark.report import timeline, wording
from vocalmark.report.concerns import Concern, measured
from vocalmark.report.results import Corpus, Results, Row, where

MOST_RECORDINGS = 2000  # of a corpus; a browser is slow with more
BINS = 300_000  # in all of a corpus's time lines
MOST_BINS = 900  # in one: about a pixel each
MEASURES = {
    "child_count": "Child's segments",
    "adult_count": "Adult's segments",
    "turns_childproject": "Turns",
}


class Listed(NamedTuple):
    name: str
    participant: str
    concerns: list[str]
    facts: list[tuple[str, str]]
    lanes: list[timeline.Lane]
    ticks: list[str]


class Listing(NamedTuple):
    name: str
    synthetic: bool
    summary: str
    findings: list[str]  # what to check, and the audit's, with the ids that the report leaves out
    recordings: list[Listed]


def lab_corpora(results: Results) -> list[Listing]:
    estimates = _estimates(results)
    return [_listing(corpus, _findings(results, corpus), estimates) for corpus in results.corpora.values()]


def _findings(results: Results, corpus: Corpus) -> list[str]:
    return [
        f"Study {study.name}, {check}: {message} These are: {detail}"
        for study in results.studies
        if len(rows := where(study.audit, corpus=corpus.name))
        for check, message, detail in rows["check", "message", "detail"]
        .drop_nulls()
        .unique(maintain_order=True)
        .rows()
    ]


def _listing(
    corpus: Corpus, findings: list[str], estimates: dict[tuple[str, str], list[tuple[str, str]]]
) -> Listing:
    quality, concerns = measured(corpus)
    clips = corpus.outline["clips"] == corpus.outline["recordings"]
    table = (
        corpus.recordings.select("recording", "participant", "duration", "covered_duration")
        .join(quality, "recording")
        .join(
            corpus.measures.select("recording", "status", "doubt", *([] if clips else MEASURES)),
            "recording",
            "left",
        )
        .with_columns(*(each.raised.alias(each.name) for each in concerns))
        .with_columns(concern=pl.any_horizontal(False, *(each.name for each in concerns)))
        .with_columns(check=pl.col("status").eq_missing(CHECK))
        .sort(~pl.col("check"), pl.when("check").then(-pl.col("doubt")), ~pl.col("concern"), "recording")
    )
    shown = table.head(MOST_RECORDINGS)
    segments = corpus.segments().filter(pl.col("recording").is_in(shown["recording"].implode())).collect()
    own, bins = segments.partition_by("recording", as_dict=True), min(MOST_BINS, BINS // len(shown))
    recordings = []
    for row in shown.iter_rows(named=True):
        name, drawn = row["recording"], not clips and row["duration"] and row["covered_duration"]
        recordings.append(
            Listed(
                name,
                row["participant"],
                ["Check the segments"] * row["check"] + [each.name for each in concerns if row[each.name]],
                _facts(row, concerns) + estimates.get((corpus.name, name), []),
                timeline.lanes(own.get((name,), segments.clear()), row["duration"], bins) if drawn else [],
                timeline.ticks(row["duration"]) if drawn else [],
            )
        )
    summary = f"{wording.counted(len(table), 'recording')}."
    if corpus.to_check:
        summary += " Those to check come first."
        findings = [*_to_check(corpus, table.filter("check")), *findings]
    if count := table["concern"].sum():
        place = "next" if corpus.to_check else "first"
        summary += f" Those with a concern about quality, {count:,} in all, come {place}."
    if len(shown) < len(table):
        path = layout.RECORDINGS.format(corpus=corpus.name)
        summary += f" The first {len(shown):,} are shown; {path} and the tables beside it have all."
    return Listing(corpus.name, corpus.outline["synthetic"], summary, findings, recordings)


def _to_check(corpus: Corpus, rows: pl.DataFrame) -> Iterator[str]:
    if doubted := rows.drop_nulls("doubt")["recording"].to_list():
        questions, answers = (path.format(corpus=corpus.name) for path in (layout.QUESTIONS, layout.ANSWERS))
        yield (
            f"The automatic segments may be badly wrong in {wording.some_of(doubted, MOST_RECORDINGS)}. Copy "
            f"their rows of {questions} to {answers}, fill in who you hear, and run again."
        )
    if others := rows.filter(pl.col("doubt").is_null())["recording"].to_list():
        yield (
            f"The annotation holds mostly automatic segments in {wording.some_of(others, MOST_RECORDINGS)}. "
            "Mark what you have gone through in the file's tier “reviewed”."
        )


def _facts(row: Row, concerns: Sequence[Concern]) -> list[tuple[str, str]]:
    facts = []
    if row["duration"]:
        facts = [("Length", wording.duration(row["duration"]))]
        facts += [("Segmented", f"{row['covered_duration'] / row['duration']:.0%}")]
    if row["doubt"] is not None:
        facts += [("Segmenter's doubt", wording.number(row["doubt"]))]
    known = (each for each in concerns if row[each.column] is not None)
    facts += [(each.measure, wording.number(row[each.column] * each.scale, each.decimals)) for each in known]
    return facts + [
        (words, f"{row[name]:,.0f}") for name, words in MEASURES.items() if row.get(name) is not None
    ]


def _estimates(results: Results) -> dict[tuple[str, str], list[tuple[str, str]]]:
    """By corpus and recording: what each task's headlined model said when the child was held out."""
    found = defaultdict(list)
    for task in (task for study in results.studies for task in study.tasks):
        if task.unit == "recording" and not task.type.timed:
            name = f"{task.study.name}: {task.name}"
            for corpus, recording, _, truth, predicted in task.estimates.iter_rows():
                estimate = predicted if task.classes else wording.number(predicted, 1)
                found[corpus, recording].append((name, f"{wording.level(truth)}, estimated {estimate}"))
    return found
