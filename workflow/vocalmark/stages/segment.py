"""Automatic segments for a batch's recordings, wherever no annotation covers them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from vocalmark.bundle.folder import Bundle
from vocalmark.corpus.ingest import labelled, read_recordings, write_recordings
from vocalmark.corpus.inventory import Entry
from vocalmark.corpus.recording import Labels
from vocalmark.errors import UserError
from vocalmark.features.catalogue import MODULE_OF
from vocalmark.features.encoders.checkpoints import Encoder, portable
from vocalmark.files import write_json
from vocalmark.layout import Output
from vocalmark.models.catalogue import MODELS
from vocalmark.progress import progress
from vocalmark.stages.download import plan_downloads
from vocalmark.stages.job import Cost, Jobs

VERDICTS = "verdicts.json"  # by recording


@dataclass(frozen=True)
class BundleUse:
    """A segmenter or a model of kinds."""

    identity: str | Output  # a digest of its content, or the job that trains it
    folder: str = field(compare=False)
    encoders: list[Encoder] = field(compare=False)
    code: list[str]

    def verified(self) -> Path:
        if isinstance(self.identity, str) and Bundle.open(self.folder).identity() != self.identity:
            raise UserError(f"{self.folder} has changed since this run began. Run the same command again.")
        return Path(self.folder)


@dataclass(frozen=True)
class Segment:
    decoded: Output
    labels: dict[str, Labels]
    bundles: Mapping[str, BundleUse]  # by the corpus's key that names it
    encoders: list[str] = field(compare=False)  # the project's folders

    def run(self, folder: Path) -> None:
        from vocalmark.segmenter.completing import adapted_if_possible, complete, open_kinds, open_segmenter

        bundles, encoders = (
            {key: use.verified() for key, use in self.bundles.items()},
            [*map(Path, self.encoders)],
        )
        segmenter = open_segmenter(bundles["segmenter"], encoders)
        kinds = open_kinds(bundles.get("kinds"), encoders)
        recordings = [
            labelled(r, self.labels[r.name]) for r in read_recordings([self.decoded]) if r.name in self.labels
        ]
        found = [
            complete(r, adapted_if_possible(segmenter, r), kinds) for r in progress(recordings, "recordings")
        ]
        write_recordings(folder, (each.recording for each in found))
        write_json(folder / VERDICTS, {each.recording.name: vars(each.verdict) for each in found})


def plan_bundle_use(jobs: Jobs, path: Path) -> BundleUse:
    """Of a bundle that exists already."""
    bundle = Bundle.open(path)
    encoders = plan_downloads(jobs, *({"encoder": portable(name)} for name in bundle.encoders))
    features = (MODULE_OF[how.features] for how in bundle.first.reading.inputs.values())
    return BundleUse(bundle.identity(), str(path), encoders, [MODELS[bundle.about.model].module, *features])


def plan_segment(
    jobs: Jobs, corpus: str, entries: Mapping[str, Entry], decoded: Output, bundles: Mapping[str, BundleUse]
) -> Output | None:
    open_ = {name: entry for name, entry in entries.items() if entry.needs_segmenting}
    if not open_ or not bundles:
        return None
    spec = Segment(decoded, {name: e.labels for name, e in open_.items()}, bundles, [*jobs.encoders.values()])
    adapting = 40.0  # s for a recording
    seconds = sum(entry.duration / 100 + adapting * bool(entry.labels.annotated) for entry in open_.values())
    code = [module for use in bundles.values() for module in use.code]
    return jobs.add(spec, "segment", corpus, cost=Cost(8 + seconds, 2500), code=code)
