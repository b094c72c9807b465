"""`vocalmark predict`: a bundle applied to a sheet of new recordings."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from vocalmark.bundle.folder import Bundle
from vocalmark.cli.answering import ToSegment, answer_all
from vocalmark.cli.replacing import replace_table, require_replaceable, write_beside
from vocalmark.cli.segmenting import bundle_of
from vocalmark.config.schema import NO_SEGMENTER, Corpus
from vocalmark.corpus.answers import read_answers
from vocalmark.corpus.inventory import Entry, Inventory, take_inventory
from vocalmark.errors import Problems, UserError
from vocalmark.models.catalogue import TIMED
from vocalmark.review.questions import HOW_TO_ANSWER, question_table, to_ask
from vocalmark.segmenter import DIARIZATION, SHIPPED
from vocalmark.study.classes import OF_EXAMPLES

log = logging.getLogger(__name__)
LONGEST_CLIP = 30.0  # s
TEXT, NUMBER = pl.String(), pl.Float64()


class Scored(NamedTuple):
    table: pl.DataFrame  # a row per recording, or per example where the target is one of OF_EXAMPLES
    questions: pl.DataFrame  # about those declined for their segments; then, if any, all answers so far


def predict_to_file(
    sheet: Path,
    model: Path,
    out: Path,
    segmenter: str | Path | None,
    speakers: Mapping[str, str],
    encoders: Sequence[Path] = (),
    answers: Path | None = None,
) -> list[str]:
    require_replaceable(out)
    if out.exists() and sheet.exists() and out.samefile(sheet):
        raise UserError(f"--out {out}: that is the sheet itself. Choose another name.")
    table, questions = predict_sheet(sheet, model, segmenter, speakers, encoders, answers)
    manifest = Bundle.open(model).about
    kept = replace_table(table, out)
    counts = table.unique(["recording", "status"])["status"].value_counts().sort("status").rows()
    said = [
        f"Wrote {out}: {', '.join(f'{count} {status}' for status, count in counts)}. For research, not "
        "diagnosis."
    ]
    if kept:
        said.append(f"The table that was there differs, and is kept as {kept}.")
    if len(questions):
        asked = write_beside(questions, out.with_stem(f"{out.stem}.questions"))
        doubted = questions.filter(pl.col("speaker").is_null())["recording"].unique(maintain_order=True)
        said.append(
            f"Declined, as no child was surely found or the segments are in doubt: {', '.join(doubted)}. If "
            f"the child is heard there, listen to the stretches in {asked}, {HOW_TO_ANSWER}, save it, and "
            f"run this again with --answers {asked}."
        )
    if manifest.synthetic:
        said.append("The model comes from synthetic data, and says nothing about real children.")
    if manifest.flagged:
        said.append(
            f"The audit flagged this model ({', '.join(manifest.flagged)}): see {model / 'README.md'}."
        )
    return said


def predict_sheet(
    sheet: Path,
    model: Path,
    segmenter: str | Path | None,
    speakers: Mapping[str, str],
    encoders: Sequence[Path] = (),
    answers: Path | None = None,
) -> Scored:
    bundle, problems = Bundle.open(model), Problems()
    if bundle.about.target.name in TIMED:
        raise UserError(
            f"{model}: this bundle is a segmenter. Use `vocalmark segment`, or pass it with --segmenter."
        )
    config = Corpus.model_validate({"recordings": str(sheet), "speakers": speakers})
    corpus = take_inventory("new", config, sheet, problems, required=("recording",))
    entries = corpus.entries
    unlabelled = [name for name, entry in entries.items() if _is_to_segment(entry, bundle, segmenter)]
    problems += _unfit_rows(corpus, bundle, segmenter != NO_SEGMENTER)
    problems.raise_any()
    folder = SHIPPED if segmenter == NO_SEGMENTER else bundle_of(segmenter) or SHIPPED
    Bundle.open(folder).require(DIARIZATION, "Segmenting")
    durations = {name: entries[name].duration for name in unlabelled}
    given = read_answers(answers, durations, [row.recording for row in corpus.sheet.rows]) if answers else {}
    if answers and not given:
        log.warning("%s answers nothing about a recording that is segmented: %s.", answers, HOW_TO_ANSWER)
    work = ToSegment(folder, encoders, {name: given.get(name, []) for name in unlabelled})
    scored = answer_all(list(entries.values()), bundle.with_encoders(encoders), work)
    asked = {name: to_ask(own[0]["questions"]) for name, own in scored.items() if own[0].get("questions")}
    rows = [
        {"recording": row.recording, "participant": row.participant or None} | found
        for row in corpus.sheet.rows
        for found in ([{"status": "excluded", "note": row.exclude}] if row.exclude else scored[row.recording])
    ]
    classes = bundle.about.target.classes
    schema: dict[str, pl.DataType] = {
        "recording": TEXT,
        "participant": TEXT,
        "predicted": TEXT if classes else NUMBER,
    }
    schema |= dict.fromkeys([f"p_{name}" for name in classes] or ["low", "high"], NUMBER)
    schema |= dict.fromkeys(
        ["start", "end"] if bundle.about.target.name in OF_EXAMPLES else ["child_seconds"], NUMBER
    )
    schema |= {"doubt": NUMBER, "status": TEXT, "unlike_training": pl.Boolean(), "note": TEXT}
    questions = pl.concat([question_table(asked), question_table(given if asked else {})])
    return Scored(pl.DataFrame(rows, schema=schema), questions)


def _is_to_segment(entry: Entry, bundle: Bundle, segmenter: str | Path | None) -> bool:
    if segmenter is None:  # a partial annotation is completed only on request
        return entry.needs_segmenting and not (entry.labels.covered or _needs_no_labels(entry, bundle))
    return entry.needs_segmenting and segmenter != NO_SEGMENTER


def _unfit_rows(corpus: Inventory, bundle: Bundle, segmenting: bool) -> Iterator[str]:
    ready_made = bundle.about.ready_made
    for entry in corpus.entries.values():
        if ready_made != (entry.row.features is not None):
            wanted, given = ("`features`", "`audio`") if ready_made else ("`audio`", "`features`")
            yield (
                f"{corpus.where(entry.row)}: it has {given}, but the model learned from {wanted}, and the "
                f"two do not compare. Give {wanted}."
            )
        elif not (ready_made or segmenting or entry.labels.covered or _needs_no_labels(entry, bundle)):
            yield (
                f"{corpus.where(entry.row)}: nothing says when the child vocalizes. Fill in `annotation` "
                "or `speaker`, or leave out --segmenter none."
            )


def _needs_no_labels(entry: Entry, bundle: Bundle) -> bool:
    """A clip whose speaker or kind is the very question, or any file that a model cuts into windows."""
    if bundle.about.target.name not in OF_EXAMPLES:
        return False
    return bundle.first.selection.cut.cut == "windows" or entry.duration <= LONGEST_CLIP
