"""One-way ANOVAs of how much each speaker vocalizes, across language levels: one row per child and test."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from vocalmark import intervals
from vocalmark.analyses.cohort import Cohort, Member
from vocalmark.corpus.recording import CHECK, Recording
from vocalmark.corpus.segments import KIND_GROUPS, KINDS, SPEECH_KINDS
from vocalmark.corpus.sheet.values import as_text, spelling
from vocalmark.evaluation.resampling import FEWEST_CHILDREN
from vocalmark.evaluation.subsets import WITHOUT_CHECK
from vocalmark.report import wording
from vocalmark.report.blocks import Block, Cell, Plot, Table
from vocalmark.report.figures import style
from vocalmark.report.results import Study
from vocalmark.report.sections.analyses import Analysis

COLUMN = "language_level"
KEYS = ["speaker", "kind", "measure"]  # of a test
SCHEMA = {
    **dict.fromkeys(("speaker", "kind", "measure", "level"), pl.String()),
    **dict.fromkeys(("value", "f", "p"), pl.Float64()),
}
GROUPS = {"all": KINDS} | {kind: group for kind, group in KIND_GROUPS.items() if kind != "unknown"}
LONGEST_LEVEL = 20  # characters
MEASURES = {"count": "Utterances (count)", "mean_duration": "Mean duration (s)"}
MOST_LEVELS = 8  # columns of the report's table


def table(cohort: Cohort) -> pl.DataFrame:
    rows = [row for row in cohort.rows if row.corpus == cohort.corpus and row.values.get(COLUMN) is not None]
    found = anovas(rows, recordings := cohort.recordings(rows))
    if all(sound := [recording.status != CHECK for recording in recordings]):
        return found
    others = anovas(list(compress(rows, sound)), list(compress(recordings, sound)))
    tests = others.group_by(KEYS).agg(pl.first("f", "p"), n=pl.len())
    tests = tests.rename({name: f"{name}_{WITHOUT_CHECK}" for name in ("f", "p", "n")})
    return found.join(tests, KEYS, "left", maintain_order="left")


def anovas(rows: Sequence[Member], recordings: Sequence[Recording]) -> pl.DataFrame:
    children = _by_level_and_child(rows, recordings)
    if len(children) < 2:
        return pl.DataFrame(schema=SCHEMA)
    usual = float(
        np.median([intervals.total(r.covered) for own in children.values() for c in own for r in c])
    )
    heard = {(s.speaker, s.kind) for recording in recordings for s in recording.segments}
    found = []
    for speaker, kind in ((speaker, kind) for speaker in ("child", "adult") for kind in GROUPS):
        if not any((speaker, each) in heard for each in GROUPS[kind]):
            continue
        values: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for level, own in sorted(children.items()):
            for measure, value in (pair for child in own for pair in _measures(child, speaker, kind, usual)):
                values[measure][level].append(value)
        for measure, levels in sorted(values.items()):
            test = _test(list(levels.values()))
            # Sorted by value, so that the order says nothing of who is who.
            found += [
                (speaker, kind, measure, level, v, *test)
                for level, own in levels.items()
                for v in sorted(own)
            ]
    return pl.DataFrame(found, schema=SCHEMA, orient="row").fill_nan(None)


def _by_level_and_child(
    rows: Sequence[Member], recordings: Sequence[Recording]
) -> dict[str, list[list[Recording]]]:
    """A child whose level changes between visits stays in the level of its first row, with those visits."""
    names: dict[str, str] = {}
    first: dict[str, str] = {}
    found: dict[str, dict[str, list[Recording]]] = defaultdict(lambda: defaultdict(list))
    for row, recording in zip(rows, recordings, strict=True):
        level = names.setdefault(spelling(row.values[COLUMN]), as_text(row.values[COLUMN]))
        if intervals.total(recording.covered) and first.setdefault(row.participant, level) == level:
            found[level][row.participant].append(recording)
    return {level: list(own.values()) for level, own in found.items()}


def _measures(
    recordings: list[Recording], speaker: str, kind: str, usual: float
) -> Iterator[tuple[str, float]]:
    """One child's count in `usual` seconds, and its mean duration if it has any."""
    segments = [s for recording in recordings for s in recording.segments if s.speaker == speaker]
    durations = [s.end - s.start for s in segments if s.kind in GROUPS[kind]]
    kinds = {s.kind for s in segments}
    # A count of zero would be false where nobody labelled this kind.
    unlabelled = kinds == {"unknown"} or (
        kind in SPEECH_KINDS and "speech" in kinds and not kinds & {*SPEECH_KINDS[1:]}
    )
    if durations or not unlabelled:
        yield "count", len(durations) * usual / sum(intervals.total(r.covered) for r in recordings)
    if durations:
        yield "mean_duration", float(np.mean(durations))


def _test(groups: list[list[float]]) -> tuple[float, float]:
    from scipy.stats import f_oneway

    if not 2 <= len(groups) < sum(map(len, groups)):
        return np.nan, np.nan
    with warnings.catch_warnings(action="ignore"):  # values that never vary have no F
        f, p = f_oneway(*groups)
    return (float(f), float(p)) if np.isfinite(f) else (np.nan, np.nan)


def blocks(study: Study, found: pl.DataFrame) -> Iterator[Block]:
    found, beside = (
        found.drop_nulls("value"),
        [name for name in found.columns if name.endswith(WITHOUT_CHECK)],
    )
    summary = found.group_by(*KEYS, "level", maintain_order=True).agg(
        pl.first("f", "p", *beside), n=pl.len(), mean=pl.mean("value"), sd=pl.std("value")
    )
    levels, rows = summary["level"].unique().sort().head(MOST_LEVELS).to_list(), []
    for own in summary.partition_by(KEYS):
        first = own.row(0, named=True)
        cells = {
            level: Cell(wording.mean_sd(mean, sd), [f"n = {n:,}"])
            for level, mean, sd, n in own["level", "mean", "sd", "n"].rows()
        }
        rows.append(
            [f"{first['speaker'].capitalize()}, {first['kind']}", MEASURES[first["measure"]]]
            + [cells.get(level, wording.MISSING) for level in levels]
            + [wording.number(first["f"]), wording.p_value(first["p"])]
            + ([_without_check(*(first[name] for name in beside))] if beside else [])
        )
    note = (
        "Mean (sd) over children, and a one-way ANOVA, with p not corrected for the number of rows. Counts "
        "are scaled to the median length of a recording. A child with no such utterance has no mean "
        "duration."
    )
    header = [
        "Speaker and kind",
        "Measure",
        *levels,
        "F",
        "p",
        *["Without the recordings to check"] * bool(beside),
    ]
    yield Table("means", "Counts and durations by language level.", header, rows, summary, 2, note)
    data = found.filter(
        pl.col("level").is_in(levels), (pl.col("speaker") == "child") | (pl.col("kind") == "all")
    )
    note = "A box spans the quartiles, with the median inside; whiskers reach up to 1.5 times its height."
    yield Plot("boxes", "Counts and durations by language level.", draw(data), data, note)


def _without_check(f: float | None, p: float | None, count: int | None) -> Cell:
    if (count or 0) < FEWEST_CHILDREN:
        return Cell("too few")
    return Cell(f"F = {wording.number(f)}", [wording.p_value(p, True), f"n = {count:,}"])


def draw(data: pl.DataFrame) -> Figure:
    tables = data.partition_by("speaker", "kind", "measure")
    longest = min(data["level"].str.len_chars().to_numpy().max(), LONGEST_LEVEL)
    slanted = data["level"].n_unique() * longest > 18
    figure, axes = style.panels(len(tables), 4, 2.1, 2.0 + 0.05 * longest * slanted)
    for number, (panel, rows) in enumerate(zip(axes, tables, strict=True)):
        first, levels = rows.row(0, named=True), rows.sort("level").partition_by("level")
        panel.boxplot(
            [own["value"].to_numpy() for own in levels],
            widths=0.6,
            patch_artist=True,
            showcaps=False,
            boxprops={"facecolor": "#D9EAF3", "edgecolor": style.BLUE},
            whiskerprops={"color": style.BLUE},
            medianprops={"color": style.INK},
            flierprops={"markerfacecolor": style.BLUE, **style.dots(len(rows)), "markersize": 2.5},
        )
        names = [style.label(own["level"][0], longest=LONGEST_LEVEL) for own in levels]
        style.name_ticks(panel, range(1, len(names) + 1), names, slanted)
        panel.set(xlabel="Language level", ylabel=MEASURES[first["measure"]])
        panel.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        test = f"F = {wording.number(first['f'], 1)}, {wording.p_value(first['p'], True)}"
        who = f"{first['speaker'].capitalize()}, {first['kind']}"
        style.title(axes, number, who, lines=["No test" if first["p"] is None else test])
    return figure


SECTION = Analysis("Language levels", "segmented recordings at two or more values of language_level", blocks)
