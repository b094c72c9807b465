"""From a pool to a bundle.

Each network leaves out another quarter of the speakers, rooms and noises. On visits simulated from its
quarter, the naming is learned, the doubt is calibrated, and the scores are taken.
"""

import logging
from pathlib import Path
from typing import NamedTuple

import joblib
import numpy as np
from sklearn.linear_model import LogisticRegression

from vocalmark.bundle.manifest import ModelManifest, Training
from vocalmark.corpus.recording import Recording
from vocalmark.corpus.segments import Segment
from vocalmark.features.encoders.hardware import one_thread
from vocalmark.intervals import as_spans
from vocalmark.models.base import Target
from vocalmark.segmenter import DIARIZATION, MODELS
from vocalmark.segmenter.building.card import Scored, write_card
from vocalmark.segmenter.building.naming import Lesson, train_naming
from vocalmark.segmenter.building.people import between
from vocalmark.segmenter.building.pool import Pool
from vocalmark.segmenter.building.scenes import Stage
from vocalmark.segmenter.building.training import train
from vocalmark.segmenter.building.visits import KINDS, ORDINARY, visit
from vocalmark.segmenter.grid import FRAME_RATE, label_frames
from vocalmark.segmenter.judging import expected_error, frame_doubt
from vocalmark.segmenter.rates import STATISTICS, components
from vocalmark.segmenter.segments import to_segments
from vocalmark.segmenter.shipped.belief import Belief
from vocalmark.segmenter.shipped.hearing import hear_all
from vocalmark.segmenter.shipped.model import Shipped, named
from vocalmark.segmenter.shipped.network import Network
from vocalmark.segmenter.shipped.spectra import spectra
from vocalmark.segmenter.streaming import Segmenter
from vocalmark.segmenter.verdict import BADLY_WRONG, Calibration
from vocalmark.study.examples import DEFAULT_CUT
from vocalmark.study.models import describe_input
from vocalmark.study.sample import Reading, Selection

log = logging.getLogger(__name__)
LEFT_OUT = (2, 3)  # each network's fold. A source with one or two speakers has them in the first folds
STEPS, VISITS = 7250, 40  # for each network: batches of training; visits of each kind
SECONDS = (45, 150)  # of a visit


class Trial(NamedTuple):
    """A visit, as the network heard it that was not trained on its sounds."""

    kind: str
    truth: list[Segment]
    states: np.ndarray
    lesson: Lesson


def build(folder: Path, out: Path, steps: int = STEPS, visits: int = VISITS) -> None:
    """A build that was stopped goes on from the checkpoints in `out`."""
    pool = Pool.read(folder)
    parts = [(pool.without(fold), pool.of(fold), fold) for fold in LEFT_OUT]
    out.mkdir(parents=True, exist_ok=True)
    log.info("Training %d networks for %d steps each.", len(parts), steps)
    member = joblib.delayed(_member)
    networks, trials = zip(
        *joblib.Parallel(min(len(parts), joblib.cpu_count()))(
            member(*own, steps, visits, out) for own in parts
        ),
        strict=True,
    )
    finish(list(networks), list(trials), folder, out)
    for fold in LEFT_OUT:
        _checkpoint(out, fold).unlink(missing_ok=True)


def _checkpoint(out: Path, fold: int) -> Path:
    return out / f"network-{fold}.pt"


@one_thread()  # so that the weights do not depend on the number of cores
def _member(
    taught: Pool, left_out: Pool, seed: int, steps: int, visits: int, out: Path
) -> tuple[Network, list[Trial]]:
    network = train(taught, steps, seed, _checkpoint(out, seed))
    return network, hear_visits(network, left_out, seed, visits)


def hear_visits(network: Network, pool: Pool, seed: int, count: int) -> list[Trial]:
    stage, rng, trials = Stage(pool, seed), np.random.default_rng(seed), []
    for kind in [ORDINARY, *KINDS] * count:
        scene, age = visit(stage, kind, between(rng, *SECONDS), rng)
        states, pieces = hear_all([network], spectra(scene.samples).astype(np.float16))
        labels = label_frames(scene.segments, as_spans([0, np.inf]), len(states))
        trials.append(Trial(kind, scene.segments, states, Lesson(pieces, labels, age)))
    return trials


@one_thread()
def finish(networks: list[Network], trials: list[list[Trial]], pool: Path, out: Path) -> None:
    log.info("Learning to name the voices, and calibrating.")
    model, tried = Shipped(Target(name=DIARIZATION), MODELS["shipped"].paper), []
    for own in trials:  # named by what the other network's visits taught, so that all of theirs is unheard
        naming = train_naming([each.lesson for other in trials if other is not own for each in other], 0)
        tried += [(trial, named(trial.states, trial.lesson.pieces, naming, None)) for trial in own]
    seconds = [_errors(*each) for each in tried]
    bad = np.array([STATISTICS["identification_error"](own) > BADLY_WRONG for own in seconds])  # type: ignore[arg-type]
    expected = np.array(
        [
            expected_error(own, frame_doubt(own, own))
            for own in (belief.probabilities() for _, belief in tried)
        ]
    )
    # One case of each outcome at each end, so that there is a curve even where all visits went one way.
    curve = LogisticRegression(C=100).fit(
        np.log(np.r_[expected, 0.01, 1].clip(1e-4))[:, None], np.r_[bad, False, True]
    )
    model.networks, model.calibration = networks, Calibration(curve.coef_.item(), curve.intercept_.item())
    model.naming = train_naming([trial.lesson for own in trials for trial in own], 0)
    model.save(out)
    (out / "weights.safetensors").chmod(0o644)  # safetensors writes it for its owner alone
    _manifest(model).write(out)
    verdicts = [Segmenter(model).decide(_recording(trial), belief).verdict for trial, belief in tried]
    kinds = [trial.kind for trial, _ in tried]
    write_card([*map(Scored, kinds, seconds, bad, verdicts)], pool, out)


def _recording(trial: Trial) -> Recording:
    return Recording(trial.kind, None, len(trial.states) / FRAME_RATE)


def _errors(trial: Trial, belief: Belief) -> dict[str, float]:
    duration = _recording(trial).duration
    return components(trial.truth, to_segments(belief.probabilities(), duration), as_spans([0, duration]))


def _manifest(model: Shipped) -> ModelManifest:
    inputs = {name: describe_input(each) for name, each in MODELS["shipped"].inputs(model.settings).items()}
    return ModelManifest(
        model="shipped",
        task=DIARIZATION,
        target=model.target,
        settings=dict(model.settings),
        reading=Reading(True, inputs),
        selection=Selection(DEFAULT_CUT, ["child"], True, "recording"),
        training=Training(least_child_seconds=0, features=None),
    )
