"""`vocalmark segment` beside one stock pass of wav2vec 2.0 base, the encoder size of other segmenters."""

from collections.abc import Iterator

from benchmarks import inputs
from benchmarks.timing import baseline, python, vocalmark
from benchmarks.trial import Row, Trial, faster

BUNDLE = "results/models/who/diarization/frames"
STOCK_SECONDS = 120  # of audio that the stock encoder is timed on; every chunk costs the same


def segment(trial: Trial) -> Iterator[Row]:
    talks, minutes = inputs.cohort(trial.folder / "talks", 8), 20 * trial.size
    study = {"corpus": "fresh", "tasks": {"diarization": {"target": "diarization"}}, "models": ["frames"]}
    study |= {"splits": {"method": "holdout"}, "settings": {"frames": {"copies": 1, "epochs": 10}}}
    project = inputs.project(trial.folder / "training", talks, {"who": study})
    vocalmark("run", project, BUNDLE)
    unheard = inputs.cohort(trial.folder / "unheard", 1, seconds=300)
    audio = inputs.long_recording(trial.folder / "long.wav", unheard, minutes * 60)["audio"]
    command, api, stock = trial.in_turn(
        lambda: vocalmark("segment", audio, "--model", project / BUNDLE, "--out", trial.folder / "out"),
        lambda: python("vocalmark.segment(*given)", audio, project / BUNDLE),
        lambda: baseline("wav2vec2", audio, STOCK_SECONDS),
    )
    stock = stock.scaled(minutes * 60 / STOCK_SECONDS)
    for work, cost in (("`segment`", command), ("`vocalmark.segment`", api)):
        yield faster(f"{work}, {minutes} min", cost, stock, 20, scaled=True)
