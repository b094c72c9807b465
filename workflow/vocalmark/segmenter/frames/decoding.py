"""From the network's states and the voices' evidence to each speaker's probability."""

import math

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit

from vocalmark.segmenter.frames.voices import CHUNK, Voices
from vocalmark.segmenter.grid import LEVEL

SILENT = -75.0  # dB from the level of speech
SMOOTHING = 1.5  # frames
SWITCH_IN_SPEECH, SWITCH_IN_PAUSE = 0.001, 0.2  # chance per frame that the other speaker takes over
NETWORK_WEIGHT, VOICE_WEIGHT = 0.5, 2.0  # of their log-odds for a chunk
NONVERBAL_ODDS = 0.6  # log-odds per frame that a nonverbal sound is the child's
STRONGEST = 2.0  # log-odds that one frame can give
NONVERBAL_BOOST = 3.0  # a cry is the child's, even under the adult's speech, once its chance is 1 in 6


def decode(features: np.ndarray, states: np.ndarray, voices: Voices) -> np.ndarray:
    """Probabilities [frame, (child, adult, nonverbal)] from the five `states` that the network gives."""
    states = gaussian_filter1d(states.astype(float), SMOOTHING, axis=0)
    _, child, adult, both, nonverbal = (states * (features[:, [LEVEL]] > SILENT)).T
    voiced = child + adult + both
    odds = np.clip(np.log((child + 1e-4) / (adult + 1e-4)), -5, 5)
    verdict = voices.judge(features, voiced - both - nonverbal > 0.6, odds)
    spoken = NETWORK_WEIGHT * odds / CHUNK
    if verdict:
        spoken += np.clip(VOICE_WEIGHT * verdict.evidence, -STRONGEST, STRONGEST) * (1 - both)
    evidence = voiced * ((1 - nonverbal) * spoken + nonverbal * NONVERBAL_ODDS)
    childs = expit(_follow(evidence, SWITCH_IN_SPEECH + SWITCH_IN_PAUSE * (1 - voiced) ** 2))
    if verdict:
        # Doubt about which voice is which changes no decision, but is there for a person to see.
        childs = 0.5 + (childs - 0.5) * max(2 * verdict.certainty - 1, 0.1)
    # A product would let doubt about who speaks hide that someone does.
    likelier = np.minimum(voiced, np.maximum(childs, 1 - childs))
    other = np.maximum(both, np.minimum(voiced, 1 - np.maximum(childs, 1 - childs)))
    child, adult = np.where(childs > 0.5, [likelier, other], [other, likelier])
    child = np.maximum(child, np.minimum(nonverbal * NONVERBAL_BOOST, 1))
    return np.column_stack([child, adult, np.minimum(nonverbal, child)]).astype(np.float32)


def _follow(evidence: np.ndarray, switch: np.ndarray) -> np.ndarray:
    """Each frame's log-odds given all the frames, in a hidden Markov chain of two speakers."""

    def forward(evidence: np.ndarray, switch: np.ndarray) -> np.ndarray:
        odds, path = 0.0, []
        for seen, chance in zip(evidence.tolist(), switch.tolist(), strict=True):
            ratio = math.exp(odds)
            odds = seen + math.log((ratio * (1 - chance) + chance) / (ratio * chance + 1 - chance))
            path.append(odds)
        return np.array(path)

    return forward(evidence, switch) + forward(evidence[::-1], switch[::-1])[::-1] - evidence
