"""Who was recorded, and every row that was left out."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from vocalmark.report import wording
from vocalmark.report.blocks import Block, Section, Text, plain_table
from vocalmark.report.masking import Mask
from vocalmark.report.results import Corpus, Results

DESCRIBED = ("age_months", "age_years", "sex", "site", "visit")  # beside what the studies use
MOST_LEVELS = 20
MOST_NUMBERS = 2  # a numeric column with no more values is a set of classes


def section(results: Results) -> Section:
    corpora = results.corpora.values()
    ids = (name for c in corpora for column in ("recording", "participant") for name in c.recordings[column])
    mask = Mask(ids)  # the outline knows one corpus at a time, and a reason can name a child of another
    return Section("cohort", "Cohort", [_corpus(results, corpus, mask) for corpus in corpora])


def _corpus(results: Results, corpus: Corpus, mask: Mask) -> Section:
    blocks: list[Block] = [Text(_counts(corpus))]
    if rows := list(_exclusions(results, corpus, mask)):
        header = ["Left out of", "Reason", "What", "Count"]
        note = "Ids, paths and annotators' own labels in a reason are masked."
        table = [(where, reason, of, f"{count:,}") for where, reason, of, count in rows]
        blocks.append(plain_table("exclusions", "Exclusions.", header, table, 3, note))
    else:
        blocks.append(Text("Nothing was excluded, from the corpus or from any task."))
    if described := list(_characteristics(results, corpus)):
        header = [
            "Characteristic",
            "Value",
            "Recordings",
            "Children" if corpus.only_children else "Participants",
        ]
        note = (
            "Numbers are the mean (sd) and the range over recordings. A child counts under each value that "
            "it has."
        )
        blocks.append(plain_table("characteristics", "Characteristics.", header, described, 2, note))
    return Section(corpus.name, f"Corpus {corpus.name}", blocks, corpus.outline["synthetic"])


def _counts(corpus: Corpus) -> str:
    facts = corpus.outline
    excluded = sum(facts["excluded"].values())
    text = (
        f"{wording.counted(facts['recordings'], 'recording')} of "
        f"{wording.children(facts['participants'], corpus.only_children)}"
    )
    text += f", {wording.duration(facts['seconds'])} in all." if facts["seconds"] else "."
    if not corpus.only_children:
        text += f" The participants include {wording.children(facts['children'])}."
    if excluded:
        text += f" The sheet has {facts['recordings'] + excluded:,} rows, and excludes {excluded:,} of them."
    kinds = {
        "With an annotation": facts["annotated"] - facts["unchecked"],
        "With automatic segments": facts["segmented"] + facts["unchecked"] + facts["corrected"],
        "To check, as their segments may be badly wrong": len(corpus.to_check),
        "Clips of one speaker": facts["clips"],
        "Ready-made features in place of audio": facts["ready_made"],
    }
    return text + "".join(f" {kind}: {count:,}." for kind, count in kinds.items() if count)


def _exclusions(results: Results, corpus: Corpus, mask: Mask) -> Iterator[tuple[str, str, str, int]]:
    reasons: Counter[str] = Counter()
    for reason, count in corpus.outline["excluded"].items():
        reasons[mask(reason)] += count
    yield from (("The corpus", reason, "recordings", count) for reason, count in reasons.most_common())
    for reason, count in corpus.outline["skipped_annotation_rows"].items():
        yield "The segments", wording.capitalised(reason), "annotation rows", count
    for task in (task for study in results.studies for task in study.tasks):
        for member in (member for member in task.outline["corpora"] if member["name"] == corpus.name):
            for reason, count in member["left_out"].items():
                yield (
                    f"Study {task.study.name}, task {task.name}",
                    wording.capitalised(mask(reason)),
                    "recordings",
                    count,
                )


def _characteristics(results: Results, corpus: Corpus) -> Iterator[list[str]]:
    used = list(DESCRIBED)
    for study in results.studies:
        used += [column for task in study.tasks for column in task.outline["target"].split(" + ")]
        used += [column for columns in study.outline["subgroups"] for column in columns]
    for name in (name for name in dict.fromkeys(used) if name in corpus.outline["columns"]):
        table = corpus.recordings.select("participant", value=pl.col(name))
        rows = [
            (value, own)
            for value, own in _values(table.drop_nulls("value"), numeric=name != "visit")
            if len(own)
        ]
        rows += [("not given", own) for own in [table.filter(pl.col("value").is_null())] if len(own)]
        for value, own in rows:
            yield [wording.column(name), value, f"{len(own):,}", f"{own['participant'].n_unique():,}"]


def _values(table: pl.DataFrame, numeric: bool) -> Iterator[tuple[str, pl.DataFrame]]:
    values = table["value"]
    if numeric and values.dtype.is_numeric() and values.n_unique() > MOST_NUMBERS:
        numbers = values.to_numpy()
        spread = wording.mean_sd(numbers.mean(), numbers.std(ddof=1), 1 if numbers.std() > 1 else 2)
        yield f"{spread}, from {numbers.min():.4g} to {numbers.max():.4g}", table
    elif values.n_unique() > MOST_LEVELS:
        yield f"{values.n_unique():,} different values", table
    else:
        shared = pl.col("participant").n_unique().over("value") > 1  # else it may be the child's name
        for own in table.filter(shared).sort("value").partition_by("value"):
            yield wording.level(own["value"][0]), own
        yield "values that one child alone has", table.filter(~shared)
