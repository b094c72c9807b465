"""Applying a bundle to recordings, through the code that evaluated it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from vocalmark.bundle import Bundle, damage
from vocalmark.features.catalogue import FEATURES
from vocalmark.models.base import Model
from vocalmark.models.novelty import strangeness
from vocalmark.recording import Example, Recording
from vocalmark.sample import Reader, Sample, combine
from vocalmark.segments import KINDS


@dataclass(frozen=True)
class Scored:
    """One entry per prediction: a whole recording, or an example."""

    examples: list[Example]
    output: np.ndarray  # scores, or probabilities [row, class]
    strangeness: np.ndarray  # above 1: unlike the training data


class Scorer:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.parts: list[tuple[Mapping[str, Any], Model]] = [
            (part.manifest, part.load()) for part in bundle.parts
        ]

    def __call__(
        self,
        recordings: list[Recording],
        keep: Callable[[Example], bool] = lambda example: True,
        **changes: Any,
    ) -> Scored:
        """`changes` replace keys of the bundle's selection. The parts of a sum share their features."""
        manifest, nothing = self.parts[0][0], Scored([], np.empty(0), np.empty(0))
        if not recordings:
            return nothing
        with damage(self.bundle.folder, (KeyError,)):
            sample = Sample.select(recordings, manifest["selection"] | changes, keep)
        sources = sample.sources(manifest["reading"])
        items, owner = sample.items(sample.per_recording)
        usable = np.array([len(own) > 0 for own in sources], dtype=bool)
        if not all(how["whole_recording"] for how in manifest["reading"]["inputs"].values()):
            usable &= np.isin(owner, sample.owner)  # else it would be judged by missing values
        made = np.flatnonzero(usable)
        if not len(made):
            return nothing
        rows = sample.rows(manifest["reading"], _extractor(manifest["reading"]))
        models = [model for _, model in self.parts]
        # Only now is it known how many features the bundle's arrays must fit.
        with damage(self.bundle.folder, (ValueError, IndexError)):
            output = combine(
                sources[made], lambda needed: np.sum([m.predict(rows.take(needed)) for m in models], axis=0)
            )
            if output.size != len(made) * self.bundle.target.outputs:
                raise ValueError("its model does not fit its classes")
            strange = strangeness(rows, sources[made], manifest["training"]["features"])
        return Scored([items[number] for number in made], output, strange)

    def label_kinds(self, recording: Recording) -> Recording:
        """Gives the child's automatic segments the kinds that this bundle's classes name."""
        scored = self([recording], lambda example: example.source == "automatic", overlaps=True)
        starts = np.array([example.start for example in scored.examples])
        names, numbers = self.bundle.target.classes, self.bundle.manifest["target"]["numbers"]
        kinds = [
            name if name in KINDS else next((k for k in KINDS if numbers.get(k) == n), "unknown")
            for n, name in enumerate(names)
        ]
        segments = []
        for segment in recording.segments:
            own = (segment.start <= starts) & (starts < segment.end)
            relabel = segment.speaker == "child" and segment.source == "automatic" and own.any()
            segments.append(
                segment._replace(kind=kinds[scored.output[own].mean(axis=0).argmax()]) if relabel else segment
            )
        return replace(recording, segments=segments)


def extract(
    features: str, settings: Mapping[str, Any], examples: Sequence[Example]
) -> tuple[list[np.ndarray], list[str]]:
    """The examples' arrays, and the names of their columns."""
    found = FEATURES[features]
    arrays = list(found.extract(examples, **settings)) if examples else []
    return arrays, found.column_names(settings, arrays[0].shape if arrays else None)


def _extractor(reading: Mapping[str, Any]) -> Reader:
    return lambda name, examples: extract(
        reading["inputs"][name]["features"], reading["inputs"][name]["settings"], examples
    )
