"""One feature set for one batch of recordings. What an earlier batch holds of them is kept."""

import logging
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from vocalmark.corpus.ingest import placeless, read_recordings
from vocalmark.features import store
from vocalmark.features.catalogue import FEATURES, MODULE_OF
from vocalmark.features.encoders.checkpoints import Encoder, pinned, portable, with_encoder
from vocalmark.features.store import Place
from vocalmark.files import digest, read_json, write_json
from vocalmark.layout import Output
from vocalmark.stages.batches import length_of
from vocalmark.stages.corpora import CorpusJobs
from vocalmark.stages.download import plan_downloads
from vocalmark.stages.feature_table import plan_feature_table
from vocalmark.stages.job import Cost, once
from vocalmark.stages.keys import code_digest
from vocalmark.study.examples import DEFAULT_CUT, WHOLE, Cut, cut_examples
from vocalmark.study.sample import ModelInput

log = logging.getLogger(__name__)
KEYS = "keys.json"  # by recording, a digest of all that its values came from
EVERYONE = ("adult", "child", "noise")


@dataclass(frozen=True)
class Extract:
    features: str
    settings: dict[str, Any]
    examples: Cut
    speakers: tuple[str, ...]
    code: str
    decoded: Output
    cut: Output
    encoders: list[Encoder]

    def run(self, folder: Path) -> None:
        features, settings = FEATURES[self.features], pinned(self.settings, self.encoders)
        recordings = read_recordings([self.cut])
        examples = [
            e for r in recordings for e in cut_examples(r, self.examples) if e.speaker in self.speakers
        ]
        recipe = [
            self.features,
            vars(self.examples),
            self.speakers,
            self.code,
            with_encoder(settings, portable),
        ]
        keys = {r.name: digest([recipe, placeless(r)]) for r in recordings if r.audio}
        kept = _earlier(folder.parent, keys)
        new = [example for example in examples if store.place_of(example) not in kept]
        log.debug("%s of %d examples, of which %d are new", self.features, len(examples), len(new))
        computed = features.extract(new, **settings)
        arrays = (kept[place] if place in kept else next(computed) for place in map(store.place_of, examples))
        index = store.write_batch(folder, examples, arrays)
        columns = features.column_names(settings, next(iter(index["shapes"]), None))
        store.write_index(folder, index | {"columns": columns})
        write_json(folder / KEYS, keys)


def _earlier(table: Path, keys: Mapping[str, str]) -> dict[Place, np.ndarray]:
    """A batch that has gained or lost a recording has a new name. The old one stays until the run ends."""
    kept: dict[Place, np.ndarray] = {}
    for path in table.glob(f"[0-9a-f]*/{KEYS}"):
        with suppress(FileNotFoundError):  # a forced job beside this one has deleted its output
            if same := {name for name, _ in read_json(path).items() & keys.items()}:
                found = store.read_places(path.parent)[0]
                kept |= {place: array for place, array in found.items() if place[0] in same}
    return kept


def plan_features(
    corpus: CorpusJobs, how: ModelInput, cut: Cut = DEFAULT_CUT, speakers: Iterable[str] = ()
) -> list[Output]:
    """Their table, or for frames, which have none, their batches. No other study changes which these are.

    Vectors are cheap, and made for everyone at once. Sequences are large, and made for each speaker.
    """
    cut, features = WHOLE if how.whole_recording else cut, FEATURES[how.features]
    apart = features.sequence and cut.cut in ("utterances", "pieces")
    groups = [(speaker,) for speaker in speakers] if apart else [EVERYONE]
    settings = tuple(sorted(how.settings.items()))
    return [job for group in groups for job in _plan_extract(corpus, how.features, settings, cut, group)]


@once
def _plan_extract(
    corpus: CorpusJobs, name: str, items: tuple[tuple[str, Any], ...], cut: Cut, speakers: tuple[str, ...]
) -> list[Output]:
    jobs, features, module, settings = corpus.jobs, FEATURES[name], MODULE_OF[name], dict(items)
    table = (
        name
        + f"_{cut.cut}_{cut.seconds:g}s" * bool(cut.seconds)
        + f"_from_{cut.shortest:g}s" * bool(cut.shortest)
    )
    if cut.longest not in (None, DEFAULT_CUT.longest):
        table += f"_to_{cut.longest:g}s"
    table += f"_{digest(settings)[:6]}" * (settings != features.settings)
    place = corpus.inventory.name, table + f"_{speakers[0]}" * (len(speakers) == 1)
    encoders, code, outputs = plan_downloads(jobs, settings), code_digest(__name__, module), []
    heard = [speaker for speaker in speakers if speaker != "noise" or cut.cut == "windows"]
    megabytes = features.megabytes_per_hour(with_encoder(settings, lambda own: jobs.encoders.get(own, own)))
    for batch in corpus.batches:
        entries, whole = batch.entries.values(), features.whole_recording
        seconds = length_of(entries) if whole else sum(entry.voiced(heard)[1] for entry in entries)
        disk, (rule, start, memory) = (
            seconds / 3600 * megabytes,
            ("encode", 6, 2500) if features.gpu else ("extract", 1, 1000),
        )
        spec = Extract(name, settings, cut, speakers, code, batch.decoded, batch.cut, encoders)
        cost = Cost(start + seconds / features.speed, memory + 3 * disk * whole, disk)
        outputs.append(jobs.add(spec, rule, *place, cost=cost, code=[module], imports=features.imports))
    return [plan_feature_table(jobs, corpus.inventory.name, table, outputs)] if features.columns else outputs
