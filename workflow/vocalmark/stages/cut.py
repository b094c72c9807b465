"""A batch of decoded recordings with their segments, cut into vocalizations."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from vocalmark.corpus.ingest import labelled, read_recordings, with_vocalizations, write_recordings
from vocalmark.corpus.inventory import Entry
from vocalmark.corpus.recording import CHECK, OK, Labels, Recording, mostly_automatic
from vocalmark.layout import Output
from vocalmark.stages.batches import length_of
from vocalmark.stages.job import Cost, Jobs


@dataclass(frozen=True)
class Cut:
    decoded: Output
    labels: dict[str, Labels]  # from the annotations, which planning has read to check them
    automatic: Output | None

    def run(self, folder: Path) -> None:
        found = {
            r.name: _with_status(labelled(r, self.labels[r.name])) for r in read_recordings([self.decoded])
        }
        found |= {r.name: r for r in read_recordings(filter(None, [self.automatic]))}
        write_recordings(folder, map(with_vocalizations, found.values()))


def _with_status(recording: Recording) -> Recording:
    """Nothing vouches for automatic segments that came back as an annotation: their verdict is lost."""
    if not len(recording.covered):
        return recording
    return replace(recording, status=CHECK if mostly_automatic(recording) else OK)


def plan_cut(
    jobs: Jobs, corpus: str, entries: Mapping[str, Entry], decoded: Output, automatic: Output | None
) -> Output:
    spec = Cut(decoded, {name: entry.labels for name, entry in entries.items()}, automatic)
    return jobs.add(spec, "cut", corpus, cost=Cost(1 + length_of(entries.values()) / 2000))
