"""The methods text, written from what ran, with numbered citations."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import polars as pl

from vocalmark.audit.catalogue import CHECKS
from vocalmark.evaluation.resampling import RESAMPLES
from vocalmark.report import wording
from vocalmark.report.blocks import Block, Items, Section, Text
from vocalmark.report.outline import CorpusOutline
from vocalmark.report.results import Results, Study
from vocalmark.report.sections import design
from vocalmark.study.design import CROSS_VALIDATED, FEWEST_PER_FOLD

SNAKEMAKE = "Mölder et al. (2021). Sustainable data analysis with Snakemake."
BOOTSTRAP = (
    "Hesterberg (2015). What teachers should know about the bootstrap: resampling in the undergraduate "
    "statistics curriculum."
)


class References:
    """Numbers works in the order in which they are cited."""

    def __init__(self) -> None:
        self.works: dict[str, str] = {}

    def cite(self, works: Iterable[str]) -> str:
        numbers = set()
        for work in works:
            # By title, as one work can come with its authors in full and with `et al.`
            title = re.sub(r"^.*?\(\d{4}\)\.? *", "", work).partition(". ")[0].rstrip(".").casefold()
            self.works.setdefault(title, work)
            numbers.add(list(self.works).index(title) + 1)
        return f" [{', '.join(map(str, sorted(numbers)))}]" if numbers else ""

    def after(self, sentence: str, works: Iterable[str]) -> str:
        return f"{sentence.removesuffix('.')}{self.cite(works)}."


def sections(results: Results, record: Mapping[str, Any]) -> list[Section]:
    references = References()
    blocks: list[Block] = [Text(" ".join(_recordings(results, record, references)))]
    blocks += [
        Section(
            study.name, f"Study {study.name}", list(_study(study, references)), study.outline["synthetic"]
        )
        for study in results.studies
    ]
    works = Items(list(references.works.values()), numbered=True)
    return [Section("methods", "Methods", blocks), Section("references", "References", [works])]


def _recordings(results: Results, record: Mapping[str, Any], references: References) -> Iterator[str]:
    version = record["versions"]["vocalmark"]
    yield references.after(f"The analysis ran in vocalmark {version}, a Snakemake workflow", [SNAKEMAKE])
    if any(corpus.outline["seconds"] for corpus in results.corpora.values()):
        yield "Audio was converted to 16 kHz mono."
    for name, corpus in results.corpora.items():
        facts = corpus.outline
        if facts["synthetic"]:
            yield f"The corpus {name} is synthetic."
        sources = {
            "annotations": facts["annotated"] - facts["unchecked"],
            "files of automatic segments, most of which no person had checked": facts["unchecked"],
            "an automatic segmenter": facts["segmented"],
            "the sheet, which names a clip's speaker": facts["clips"],
        }
        if found := [
            f"from {source} ({wording.counted(n, 'recording')})" for source, n in sources.items() if n
        ]:
            yield f"In {name}, who vocalizes when came {wording.listed(found)}."
        if count := facts["corrected"]:
            yield f"Of the annotations, {count:,} still held automatic segments that no person had checked."
        if facts["segmented"]:
            yield from _segmenter(facts, version, record["bundles"][name]["segmenter"])
        if count := len(corpus.to_check):
            yield (
                f"The segments of {wording.counted(count, 'recording')} were marked as possibly badly wrong. "
                "The analyses kept them in."
            )


def _segmenter(facts: CorpusOutline, version: str, checksum: str) -> Iterator[str]:
    which = f"the one shipped with vocalmark {version}" if facts["shipped"] else "a model that the lab chose"
    yield f"The segmenter was {which} (bundle {checksum})."
    if facts["completed"]:
        yield f"In {wording.counted(facts['completed'], 'recording')} it added to an annotation of a part."
    if facts["kinds"]:
        yield "A further model gave the child's automatic segments their kinds."
    if answers := facts["answers"]:
        yield (
            f"A listener named the speaker in {wording.counted(sum(answers), 'stretch', 'stretches')} of "
            f"{wording.counted(len(answers), 'recording')}, from which the segmenter corrected the rest."
        )
    yield f"No person checked the automatic segments{' beyond that' * bool(answers)}."


def _study(study: Study, references: References) -> Iterator[Block]:
    facts = study.outline
    opening = (
        [references.after(f"The study follows the {facts['preset']} preset", [facts["citation"]])]
        if facts["citation"]
        else []
    )
    yield Text(" ".join([*opening, *_inputs(study, references), *_models(study, references)]))
    yield Text(" ".join([design.splits(study), *design.separation(study), *_statistics(study, references)]))
    departures = [*facts["departures"], *facts["notes"]]
    if facts["changed"]:
        departures.append(
            f"This study sets its own {wording.listed(facts['changed'])}, in place of the preset's."
        )
    if facts["shrunk"]:
        departures.append(f"The quick budget shrank {wording.listed(facts['shrunk'])}.")
    if not facts["preset"]:
        yield from map(Text, departures)
    elif departures:
        yield Text("Departures from the published method:")
        yield Items(departures)


def _inputs(study: Study, references: References) -> Iterator[str]:
    tasks, examples = study.outline["tasks"], defaultdict(list)
    for task in tasks:
        examples[design.examples(task)].append(task["name"])
    for text, names in examples.items():
        yield f"{f'For {wording.listed(names)}, the' if len(examples) > 1 else 'The'} examples were {text}."
    features = {
        text: works for task in tasks for model in task["models"] for text, works in model["cited"].items()
    }
    yield from (references.after(sentence, works) for sentence, works in features.items())


def _models(study: Study, references: References) -> Iterator[str]:
    models = {
        (m["name"], m["methods"]): m for task in study.outline["tasks"] for m in task["models"]
    }.values()
    for model in models:
        name, text = model["name"], model["methods"]
        whole = text.endswith(".")  # else it is a noun phrase
        sentence = (
            f"In the model {name}, {text[0].lower()}{text[1:]}" if whole else f"The model {name} was {text}"
        )
        yield references.after(sentence, model["own_citations"])
        if model["grid"]:
            yield (
                f"Its {wording.listed(key.replace('_', ' ') for key in model['grid'])} were searched on the "
                "validation children."
            )
    pooled = dict.fromkeys(
        m["name"]
        for task in study.outline["tasks"]
        if not task["ready_made"]
        for m in task["models"]
        if m["pooled"]
    )
    if pooled:
        yield (
            f"For {wording.listed(pooled)}, features were pooled to one vector per recording (the median "
            "over utterances, the mean over matrices) where the "
            "target belongs to a recording."
        )


def _statistics(study: Study, references: References) -> Iterator[str]:
    how = study.outline["splits"]
    yield "Scaling, imputation and every choice of settings used the training and validation children alone."
    if how.method in ("kfold", "leave_one_out"):
        repeated = how.method == "kfold" and how.repeats > 1
        yield (
            "Statistics were pooled over the test "
            f"folds{' of a repeat, and averaged over the repeats' * repeated}."
        )
        if study.outline["test_corpora"]:
            yield "On a test corpus, each fit was scored alone and the scores were averaged."
    elif how.method == "nested":
        yield "Each fit was scored alone, and statistics are the mean over the fits."
    for sentence, work in dict.fromkeys(task.type.methods for task in study.tasks if task.type.methods):
        yield references.after(sentence, [work])
    units = f"values of {how.group}" if how.group else "children"
    yield references.after(
        f"Intervals are 95% expanded percentile intervals from {RESAMPLES:,} bootstrap samples of {units}",
        [BOOTSTRAP],
    )
    if how.method in CROSS_VALIDATED:
        yield "Under cross-validation each sample drew half as many, to allow for the folds' dependence."
    yield from _tests(study)
    yield from _audit(study)


def _tests(study: Study) -> Iterator[str]:
    facts, method = study.outline, study.outline["splits"].method
    headlines = [
        (
            model,
            corpus.partition("+")[0] == facts["corpus"] and method in CROSS_VALIDATED,
            row,
        )
        for task in study.tasks
        for model in task.models
        for corpus in task.test_sets
        if (row := task.result(model, corpus))
    ]
    tested = [(model, reused, row) for model, reused, row in headlines if row["p"] is not None]
    if not tested:
        yield "No result was given a permutation test."
        return
    yield f"One-sided permutation tests shuffled the labels between children {facts['permutations']:,} times."
    if refitted := dict.fromkeys(model for model, reused, _ in tested if reused):
        text = f"Under cross-validation, each shuffle refitted {wording.listed(refitted)}"
        if method == "kfold":
            fewest = min(row["n_participants"] for _, reused, row in tested if reused)
            sure = fewest >= FEWEST_PER_FOLD * facts["splits"].count and not facts["splits"].group
            text += ", and moved labels within the test folds" + (
                "" if sure else " where these were large enough"
            )
            text += "; the repeats shared out the shuffles" * (facts["splits"].repeats > 1)
        yield text + "."
    if not all(reused for _, reused, _ in tested):
        yield "On a held-out test set, the predictions stayed fixed."
    if len(tested) < len(headlines):
        yield "Where a result has no p, its table gives the reason."


def _audit(study: Study) -> Iterator[str]:
    checks = (
        set() if study.audit.is_empty() else set(study.audit.filter(pl.col("status") != "not_run")["check"])
    )
    texts = [check.methods for name, check in CHECKS.items() if name in checks]
    if listed := wording.listed(text for text in texts if not text.endswith(".")):
        yield f"On the same splits, the audit compared the results with models on {listed}."
    yield from (text for text in texts if text.endswith("."))
