"""The `shipped` model. A fit starts from the weights that come with vocalmark."""

from functools import cache, partial
from typing import Any

import numpy as np
from scipy.special import expit
from torch import nn

from vocalmark.corpus.recording import Recording
from vocalmark.models.base import Arrays, Model, Rows, Target, Training, prefixed, ragged, under
from vocalmark.models.training import load_weights, weights_of
from vocalmark.segmenter import SHIPPED
from vocalmark.segmenter.grid import frame_count
from vocalmark.segmenter.shipped.belief import Belief
from vocalmark.segmenter.shipped.hearing import hear, hear_all
from vocalmark.segmenter.shipped.naming import Naming
from vocalmark.segmenter.shipped.network import Network
from vocalmark.segmenter.shipped.pieces import Pieces
from vocalmark.segmenter.shipped.spectra import read_spectra
from vocalmark.segmenter.shipped.tuning import error, tune
from vocalmark.segmenter.verdict import Calibration


class Shipped(Model):
    networks: list[Network]
    naming: Naming
    calibration: Calibration

    def fit(self, data: Training) -> None:
        """A network's tuning is kept only as far as it lowers the error on the validation children."""
        self.restore(*shipped().state())

        def validate() -> float:
            return error(self.predict(data.validation), data.validation.y)

        tune(self.networks, data, self.settings, validate)

    def predict(self, rows: Rows) -> np.ndarray:
        """For each recording, the probabilities [frame, (child, adult, nonverbal, other)]."""
        beliefs = (named(*hear_all(self.networks, own), self.naming, None) for own in rows.inputs["spectra"])
        return ragged([belief.probabilities() for belief in beliefs])

    def listen(self, recording: Recording, age_months: float | None = None) -> Belief:
        heard = hear(self.networks, partial(read_spectra, recording), frame_count(recording.duration))
        return named(*heard, self.naming, age_months)

    def state(self) -> tuple[Arrays, dict[str, Any]]:
        networks = weights_of(nn.ModuleList(self.networks))
        facts = {"networks": len(self.networks), "calibration": self.calibration}
        return prefixed("networks", networks) | prefixed("naming", weights_of(self.naming)), facts

    def restore(self, arrays: Arrays, facts: dict[str, Any]) -> None:
        self.networks, self.naming = [Network() for _ in range(facts["networks"])], Naming()
        load_weights(nn.ModuleList(self.networks), under("networks", arrays))
        load_weights(self.naming, under("naming", arrays))
        self.calibration = Calibration(*facts["calibration"])


@cache
def shipped() -> Shipped:
    return Shipped.load(SHIPPED, Target(), {})


def named(states: np.ndarray, pieces: Pieces, naming: Naming, age_months: float | None) -> Belief:
    child, voice = expit(naming.odds(pieces, age_months)).T
    return Belief(states, pieces, child, voice, *np.zeros((2, len(child))))
