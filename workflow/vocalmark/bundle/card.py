"""A bundle's model card: what it does, how well, what the audit found, and on what terms it may be used."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from vocalmark.bundle.manifest import Manifest, ModelManifest
from vocalmark.features.encoders.checkpoints import is_local
from vocalmark.models.base import Target
from vocalmark.study.design import CROSS_VALIDATED

Row = Mapping[str, Any]
SHOWN = ("r", "rmse", "ccc", "prediction_interval", "uar", "macro_f1", "sensitivity", "specificity", "auc")
SHOWN_OF_TIME_LINES = ("detection_error", "identification_error", "f1_child", "f1_adult", "recall_cry")
SMILE = "Its features come from openSMILE, whose licence allows research but no commercial product."
PRAAT = "Its features come from Praat through Parselmouth, which is under the GPL, version 3."
SHARE_ALIKE = (
    "It builds on vocalmark's shipped segmenter, so whoever passes it on must do so under CC BY-SA 4.0, with "
    "the credits that come with that model."
)
# By how the names of feature sets begin.
TERMS = {("egemaps", "compare"): SMILE, ("prosody",): PRAAT, ("spectra",): SHARE_ALIKE}


@dataclass(frozen=True)
class About:
    """What planning knows of a model."""

    study: str
    task: str
    model: str
    synthetic: bool
    ready_made: bool
    budget: str
    splits: str  # their method
    unit: str
    methods: list[str]  # a sentence on the model, then one on each feature set
    citations: list[str]
    holds_rows: bool


def model_card(
    manifest: Manifest, first: ModelManifest, about: About, statistics: Sequence[Row], audit: Sequence[Row]
) -> str:
    """`first` is the model itself, or the first part of a sum."""
    return "\n".join(_lines(manifest.target, first, about, statistics, audit)) + "\n"


def _text(value: Any) -> str:
    return re.sub(r"([\\`*\[\]<>|])", r"\\\1", " ".join(str(value).split()))


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"


def _lines(
    target: Target, first: ModelManifest, about: About, statistics: Sequence[Row], audit: Sequence[Row]
) -> Iterator[str]:
    training, (method, *features) = first.training, about.methods
    classes = f" ({', '.join(map(_text, target.classes))})" if target.classes else ""
    yield from (
        f"# {about.model} for {_text(target.name)}{classes}",
        "",
        "**For research, not diagnosis.**",
        "",
    )
    if about.synthetic:
        yield from (
            "**Trained or tested on synthetic data. Its results say nothing about real children.**",
            "",
        )
    yield f"From the study `{about.study}`, task `{about.task}`, at the {about.budget} budget."
    yield f"It was trained on {training.recordings} recordings of {training.participants} participants."
    yield from (
        "",
        "## Method",
        "",
        _text(" ".join([f"{method[0].upper()}{method[1:].rstrip('.')}.", *features])),
        "",
    )
    by_title = {work.partition("). ")[2] or work: work for work in about.citations if work}
    yield from (f"- {_text(work)}" for work in by_title.values())
    yield from ("", "## Results", "")
    if about.splits in CROSS_VALIDATED:
        yield (
            f"These come from {about.splits} cross-validation by child, and so from other fits of the "
            "same kind as this one."
        )
    else:
        yield "These come from this very model, on children that it was not trained on."
    yield from (
        "",
        f"| corpus | statistic, per {about.unit} | value | 95% interval | p | participants |",
        "|---|---|---|---|---|---|",
    )
    for row in (row for row in statistics if row["statistic"] in (*SHOWN, *SHOWN_OF_TIME_LINES)):
        interval = "" if row["low"] is None else f"{_number(row['low'])} to {_number(row['high'])}"
        yield (
            f"| {row['corpus']} | {row['statistic']} | {_number(row['value'])} | {interval} | "
            f"{_number(row['p'])} | {row['n_participants']} |"
        )
    yield from ("", "## Audit", "", "| corpus | check | status | finding |", "|---|---|---|---|")
    yield from (
        f"| {row['corpus']} | {row['check']} | {row['status']} | {_text(row['message'])} |" for row in audit
    )
    yield from ("", "## Privacy", "")
    if about.holds_rows:
        yield (
            "**This bundle holds feature rows of the training children.** Share it only as you would "
            "share their data."
        )
    else:
        yield (
            "This bundle holds no feature rows of the training children, only weights and the features' "
            "means and spreads."
        )
    yield "It holds no id and no path."
    if training.checksums:
        yield (
            "It lists a checksum of each training file, so that a study that has the same files can tell "
            "that it has heard them."
        )
    yield from (
        "",
        "## Licence terms",
        "",
        "vocalmark's code is under the MIT licence. The terms of the training data apply to these weights.",
    )
    inputs = list(first.reading.inputs.values())
    if not about.ready_made:
        yield from (
            terms
            for prefixes, terms in TERMS.items()
            if any(how.features.startswith(prefixes) for how in inputs)
        )
    encoders = {
        settings["encoder"]
        for settings in (first.settings, *(how.settings for how in inputs))
        if "encoder" in settings
    }
    yield from (
        f"It builds on the encoder {_text(encoder)}{' (from a folder)' * is_local(encoder)}, whose own "
        "licence applies."
        for encoder in sorted(encoders)
    )
