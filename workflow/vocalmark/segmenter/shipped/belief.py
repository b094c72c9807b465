"""What is believed of a recording's pieces, and the chances for each frame that follow from it."""

from typing import NamedTuple

import numpy as np

from vocalmark.intervals import contains
from vocalmark.segmenter.shipped.pieces import BOTH, CRY, VOICE, YOUNG, Pieces

UNDER_HALF = 0.49


class Belief(NamedTuple):
    states: np.ndarray  # the network's chances [frame, 4]
    pieces: Pieces
    child: np.ndarray  # for each piece, the chance that its voice is a child's
    voice: np.ndarray  # that it is a voice
    other: np.ndarray  # that it is neither the child's nor an adult's, which only a listener can say
    both: np.ndarray  # that the child and an adult are heard all through it, likewise

    def probabilities(self) -> np.ndarray:
        """[frame, (child, adult, nonverbal, other)]"""
        count = len(self.states)
        child, voice, other = (
            self.states[:, YOUNG],
            np.minimum(self.states[:, VOICE], UNDER_HALF),
            np.zeros(count),
        )
        both = self.states[:, BOTH]
        if len(self.child):
            own, inside = self.pieces.nearest(count), contains(self.pieces.spans, np.arange(count))
            child, other = self.child[own], self.other[own] * inside
            both = np.maximum(both, (self.both * (self.both > 0.5))[own])  # a guess at first, and no doubt
            voice = np.where(inside, np.minimum(self.states[:, VOICE].clip(0.51), self.voice[own]), voice)
        other, voice = np.minimum(other, voice), np.minimum(voice, 1 - other)
        # A product would let doubt about who speaks hide that someone does.
        likelier, lesser = np.maximum(child, 1 - child), np.minimum(child, 1 - child)
        first, second = (
            np.minimum(voice, likelier),
            np.minimum(voice, np.maximum(lesser, both)),
        )
        child, adult = np.where(child > 0.5, [first, second], [second, first])
        return np.column_stack([child, adult, np.minimum(self.states[:, CRY], child), other]).astype(
            np.float32
        )
