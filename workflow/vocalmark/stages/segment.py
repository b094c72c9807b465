"""Automatic segments for a batch's recordings, wherever no annotation covers them.

What an earlier batch or a killed job holds of them is kept, so a change segments its own recording alone.
"""

import logging
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from vocalmark.bundle.folder import Bundle
from vocalmark.corpus.ingest import from_json, labelled, placeless, read_recordings, to_json, write_recordings
from vocalmark.corpus.inventory import Inventory
from vocalmark.corpus.recording import Labels
from vocalmark.errors import UserError
from vocalmark.features.catalogue import MODULE_OF
from vocalmark.features.encoders.checkpoints import Encoder, portable
from vocalmark.files import digest, read_json, write_json
from vocalmark.layout import Output
from vocalmark.models.catalogue import MODELS
from vocalmark.progress import progress
from vocalmark.segmenter import SHIPPED
from vocalmark.stages.download import plan_downloads
from vocalmark.stages.job import Cost, Jobs
from vocalmark.stages.keys import code_digest

if TYPE_CHECKING:
    from vocalmark.bundle.predicting import Predictor
    from vocalmark.segmenter.streaming import Segmenter

log = logging.getLogger(__name__)
VERDICTS = "verdicts.json"  # by recording


@dataclass(frozen=True)
class BundleUse:
    """A segmenter or a model of kinds."""

    identity: str | Output  # a digest of its content, or the job that trains it
    folder: str = field(compare=False)
    encoders: list[Encoder] = field(compare=False)
    code: list[str]

    @property
    def checksum(self) -> str:
        return self.identity if isinstance(self.identity, str) else Path(self.identity.path).name

    def verified(self) -> Path:
        if isinstance(self.identity, str) and Bundle.open(self.folder).identity() != self.identity:
            raise UserError(f"{self.folder} has changed since this run began. Run the same command again.")
        return Path(self.folder)


@dataclass(frozen=True)
class Segment:
    decoded: Output
    labels: dict[str, Labels]
    ages: dict[str, float | None]  # in months
    bundles: Mapping[str, BundleUse]  # by the corpus's key that names it
    code: str
    encoders: list[str] = field(compare=False)  # the project's folders

    def run(self, folder: Path) -> None:
        """Each recording's result has a file, named by all that goes into it."""
        from vocalmark.segmenter.completing import complete

        recipe, opened = [self.code, *(use.checksum for use in self.bundles.values())], cache(self._open)
        earlier, found, verdicts = {path.name: path for path in folder.parent.glob("*/*.json")}, [], {}
        own = [r for r in read_recordings([self.decoded]) if r.name in self.labels]
        for recording in progress([labelled(r, self.labels[r.name]) for r in own], "recordings"):
            age, result = self.ages[recording.name], None
            name = f"{digest([recipe, placeless(recording), age])}.json"
            with suppress(KeyError, FileNotFoundError):  # a forced job beside this one deletes its output
                result = read_json(earlier[name])
            if result is None:
                log.debug("segmenting %s", recording.name)
                segmenter, kinds = opened()
                done, verdict = complete(recording, segmenter, kinds, age)
                result = to_json(replace(done, status=verdict.status, doubt=verdict.doubt)), vars(verdict)
            write_json(folder / name, result)
            found.append(replace(from_json(result[0]), audio=recording.audio))
            verdicts[recording.name] = result[1]
        write_recordings(folder, found)
        write_json(folder / VERDICTS, verdicts)

    def _open(self) -> tuple["Segmenter", "Predictor | None"]:
        from vocalmark.segmenter.completing import open_kinds, open_segmenter

        bundles = {key: use.verified() for key, use in self.bundles.items()}
        encoders = [*map(Path, self.encoders)]
        return open_segmenter(bundles["segmenter"], encoders), open_kinds(bundles.get("kinds"), encoders)


def plan_bundle_use(jobs: Jobs, path: Path) -> BundleUse:
    """Of a bundle that exists already."""
    bundle = Bundle.open(path)
    encoders = plan_downloads(jobs, *({"encoder": portable(name)} for name in bundle.encoders))
    features = (MODULE_OF[how.features] for how in bundle.first.reading.inputs.values())
    return BundleUse(bundle.identity(), str(path), encoders, [MODELS[bundle.about.model].module, *features])


def plan_segment(
    jobs: Jobs, corpus: Inventory, names: Iterable[str], decoded: Output, bundles: Mapping[str, BundleUse]
) -> Output | None:
    if not (entries := {name: corpus.segmented[name] for name in names if name in corpus.segmented}):
        return None
    code = [module.partition(":")[0] for use in bundles.values() for module in use.code]
    spec = Segment(
        decoded,
        {name: entry.labels for name, entry in entries.items()},
        {name: entry.age_months for name, entry in entries.items()},
        bundles,
        digest([code_digest(__name__, *code), Bundle.open(SHIPPED).identity()]),  # it judges any other's work
        [*jobs.encoders.values()],
    )
    seconds = sum(entry.duration / 40 for entry in entries.values())
    return jobs.add(spec, "segment", corpus.name, cost=Cost(8 + seconds, 2500), code=code)
