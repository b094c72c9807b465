"""A study's examples and splits, in sentences."""

from collections.abc import Iterator

from vocalmark.config.schema import Splits
from vocalmark.models.catalogue import TASK_TYPES
from vocalmark.report import wording
from vocalmark.report.outline import TaskOutline
from vocalmark.report.results import Study


def splits(study: Study) -> str:
    corpus, how = study.outline["corpus"], study.outline["splits"]
    tested = wording.listed(study.outline["test_corpora"])
    if how.method == "external":
        return f"Models were fitted on the corpus {corpus}, and tested on {tested} alone."
    further = f" The models were also tested on {tested}." if tested else ""
    return f"The children of the corpus {corpus} were {_dealt(how)}.{further}"


def _dealt(how: Splits) -> str:
    match how.method:
        case "kfold":
            repeated = f", repeated {how.repeats} times" if how.repeats > 1 else ""
            return f"tested by {how.count}-fold cross-validation{repeated}"
        case "holdout":
            ratios = ":".join(f"{share:g}" for share in how.ratios)
            return f"split {ratios} for training, validation and test"
        case "nested":
            times = "once" if how.n == 1 else f"{how.n} times"
            fitted = min(how.fitted_folds or how.k, how.k)
            return (
                f"tested in {wording.counted(how.m, 'random draw')} of {how.test_share:.0%}; the rest "
                f"were dealt {times} into {how.k} folds, and "
                f"{'each' if fitted == how.k else fitted} of these validated a model"
            )
        case "leave_one_out":
            return f"tested by leaving out one {'child' if how.by == 'participant' else how.by} at a time"
    return "split as its sheet says"


def separation(study: Study) -> Iterator[str]:
    facts, how = study.outline, study.outline["splits"]
    family = f", and all with the same {how.group}," if how.group else ""
    yield f"All of a child's recordings{family} had one role in a split."
    models = (model for task in facts["tasks"] for model in task["models"])
    if adapted := dict.fromkeys(model["name"] for model in models if model["adapts"]):
        yield (
            f"The one exception is {wording.listed(adapted)}, which learnt from a few examples of the tested "
            "corpus; these were removed from the test set."
        )
    for task in facts["tasks"]:
        if count := task["corpora"][0]["unscored"]:
            yield (
                f"In {task['name']}, {wording.counted(count, 'recording')} had a listener's answers and no "
                "annotation, and could be trained on but not scored."
            )
    if how.method in ("kfold", "holdout", "nested"):
        balanced = wording.listed(["the targets", *facts["balanced_on"]])
        yield f"The splits were balanced on {balanced} (seed {facts['seed']})."
    if facts["test_corpora"]:
        yield "Children of a test corpus were removed from training."
        if how.test_examples:
            yield f"Each split drew at most {how.test_examples:,} examples a class from each test corpus."


def examples(task: TaskOutline) -> str:
    """What a task's rows are, to follow 'the examples were'."""
    selection, cut = task["selection"], task["selection"].cut
    if task["ready_made"]:
        return "the recordings' ready-made feature matrices; no audio was analysed"
    if own := TASK_TYPES[task["type"]].examples:
        return own
    if cut.cut == "windows":
        return f"windows of {cut.seconds:g} s"
    text = (
        "the child's and the adult's utterances"
        if "adult" in selection.speakers
        else "the child's utterances"
    )
    text += f" of {cut.shortest:g} s or more" if cut.shortest else ""
    text += "" if selection.overlaps else " that nobody overlapped"
    text += (
        f", in pieces of {cut.seconds:g} s" if cut.cut == "pieces" else f", truncated to {cut.longest:g} s"
    )
    return text + (", with one prediction per recording" if selection.predict == "recording" else "")
