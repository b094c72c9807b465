"""`vocalmark segment` beside one stock pass of wav2vec 2.0 base, the encoder size of other segmenters."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import inputs
from benchmarks.timing import VOCALMARK, Row, faster, module, timed

BUNDLE = "results/models/who/diarization/frames"
STOCK_SECONDS = (
    180  # of audio that the stock encoder is timed on; the rest is scaled, as chunks cost the same
)


def segment(work: Path) -> Iterator[Row]:
    talks = inputs.cohort(work / "talks", 8)
    study = {"corpus": "fresh", "tasks": {"diarization": {"target": "diarization"}}, "models": ["frames"]}
    study |= {"splits": {"method": "holdout"}, "settings": {"frames": {"copies": 1, "epochs": 10}}}
    timed(*VOCALMARK, "run", inputs.project(work / "training", talks, {"who": study}), BUNDLE)
    costs = {}
    for hours in (0.1, 1, 3):
        audio = inputs.long_recording(work / f"{hours}.wav", talks, hours * 3600)["audio"]
        costs[hours] = timed(
            *VOCALMARK, "segment", audio, "--model", work / "training" / BUNDLE, "--out", work / "out"
        )
    stock = module("stock_wav2vec2", audio, STOCK_SECONDS)
    wall, cpu = map(float, stock.output.split()[-2:])
    rest = 3600 / STOCK_SECONDS - 1
    stock = stock._replace(wall=stock.wall + rest * wall, cpu=stock.cpu + rest * cpu)
    yield faster(
        "`segment` on an hour", costs[1], stock, 12, f" (the stock pass is scaled from {STOCK_SECONDS} s)"
    )
    memory = [cost.memory_mb for cost in costs.values()]
    found = f"{', '.join(f'{mb:.0f}' for mb in memory)} MB for 6 min, 1 h and 3 h"
    yield Row(
        "`segment`'s memory",
        found,
        "under 1.5 GB, and level",
        max(memory) < 1500 and memory[2] < 1.1 * memory[1],
    )
