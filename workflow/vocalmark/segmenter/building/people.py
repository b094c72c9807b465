"""People for simulated conversations: the pool's speakers with other sizes, pitches and ways of talking.

Sound that is played faster has the formants of a smaller body. So the pool's schoolchildren, and some of its
women, become toddlers, and no corpus stands for an age. Pitch is changed apart from that, in children and
adults alike.
"""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
import soxr

from vocalmark.corpus.audio.wav import RATE
from vocalmark.segmenter.building.pitch import Melody, repitched
from vocalmark.segmenter.building.pool import Pool, Speaker
from vocalmark.segmenter.frames.remix import lower_formants

Range = tuple[float, float]
# For each kind of person: its share, whose voice it takes, and the factor on the formants.
CHILDREN = {
    "child": (0.44, "child", (0.96, 1.09)),
    "younger": (0.24, "child", (1.08, 1.34)),
    "shrunk": (0.17, "woman", (1.25, 1.52)),
    "infant": (0.15, "infant", (0.82, 1.1)),
}
ADULTS = {"woman": (0.84, "woman", (0.93, 1.06)), "man": (0.16, "man", (0.95, 1.18))}
SMALLNESS = {"infant": 0.5, "child": 0.2, "woman": 0.0, "man": -0.16}  # log of formants over a woman's
YEARLY = 0.015  # of it, that a child loses after the age of six
HIGHEST = {"man": 0.9, "woman": 0.65}  # log of the most by which the pitch is raised; a child's is the least
FADE = RATE // 60  # samples, where a piece is cut


def between(rng: np.random.Generator, low: float, high: float) -> float:
    """Evenly on a log scale."""
    return math.exp(rng.uniform(math.log(low), math.log(high)))


@dataclass(frozen=True, eq=False)
class Person:
    speaker: Speaker
    child: bool
    scale: float = 1.0  # of the formants
    pitch: float | None = None  # Hz; none for the speaker's own
    lively: float = 0.0  # share of turns that are raised in pitch, of which some are sung

    @property
    def smallness(self) -> float:
        grown = YEARLY * ((self.speaker.years or 6) - 6) * (self.speaker.group == "child")
        return math.log(self.scale) + SMALLNESS[self.speaker.group] - grown

    def say(self, seconds: float, rng: np.random.Generator) -> np.ndarray:
        """A turn of at most about this length."""
        piece = self.speaker.pieces[rng.integers(len(self.speaker.pieces))]
        sung, high = rng.random() < self.lively * 0.35, rng.random() < self.lively
        rise = rng.uniform(0, HIGHEST.get(self.speaker.group, 0.45)) * (high or (sung and rng.random() < 0.5))
        # The larynx rises with the pitch, and the formants with it.
        scale = self.scale * math.exp(rise * rng.uniform(0, 0.2) + self.lively * rng.normal(0, 0.04))
        own = self.speaker.pitch * scale
        pitch = (self.pitch or self.speaker.pitch * self.scale) * math.exp(rise)
        changed = sung or high or self.pitch is not None or rng.random() < self.lively / 2
        resampled = changed and not sung and rng.random() < 0.25  # leaves other traces than `repitched`
        stretch = scale * between(rng, *((1.1, 2.2) if sung else (0.6, 1.3)))
        faster = pitch / own if resampled else 1.0
        length = round(seconds * RATE * scale * (faster if resampled or not changed else 1 / stretch))
        spare = max(len(piece.samples) - length, 0)
        first = int(rng.choice([0, spare, int(rng.integers(spare + 1))]))
        samples = piece.samples[first : first + length]
        if changed and not resampled:
            melody = _melody(pitch / scale * math.exp(rng.normal(0, 0.06)), sung, rng)
            samples = repitched(samples, piece.pulses - first, melody, stretch, rng)
        samples = soxr.resample(samples, RATE * scale * faster, RATE, "MQ")
        if resampled:
            samples = lower_formants(samples, faster).astype(np.float32)
        ramp = np.minimum(np.arange(1, len(samples) + 1, dtype=np.float32) / FADE, 1)
        return samples * (ramp if first else 1) * (ramp[::-1] if first < spare else 1)


class People:
    def __init__(self, pool: Pool) -> None:
        self.groups = {name: [each for each in pool.speakers if each.group == name] for name in SMALLNESS}
        # Where a source has children, its adults alone differ from them in nothing but age.
        self.fair = fair = {speaker.source for speaker in self.groups["child"]}
        self.shares = {}
        for name, speakers in self.groups.items():
            weights, totals = [min(speaker.seconds, 40) ** 0.75 for speaker in speakers], Counter[str]()
            for speaker, weight in zip(speakers, weights, strict=True):
                totals[speaker.source] += weight
            evened = (
                np.array([(1 + (s.source in fair)) / totals[s.source] ** 0.6 for s in speakers]) * weights
            )
            self.shares[name] = evened / evened.sum()

    def speaker(self, group: str, rng: np.random.Generator) -> Speaker:
        return self.groups[group][rng.choice(len(self.groups[group]), p=self.shares[group])]

    def plain(self, role: str, rng: np.random.Generator) -> Person:
        """Unchanged, and recorded as the children were. Such adults are the hardest to tell from children."""
        group = role if role != "adult" else "woman" if rng.random() < 0.75 else "man"
        fair = [each for each in self.groups[group] if each.source in self.fair]
        return Person(fair[rng.integers(len(fair))] if fair else self.speaker(group, rng), role == "child")

    def draw(self, child: bool, rng: np.random.Generator) -> Person:
        kinds = list((CHILDREN if child else ADULTS).values())
        _, group, scales = kinds[rng.choice(len(kinds), p=[share for share, *_ in kinds])]
        person = Person(self.speaker(group, rng), child, between(rng, *scales))
        if child:
            usual = 255 * math.exp(1.1 * (person.smallness - 0.18) + rng.normal(0, 0.1))
        else:
            usual = between(rng, *((170, 260) if group == "woman" else (100, 170)))
        pitch = usual if rng.random() < 0.28 else None
        return Person(person.speaker, child, person.scale, pitch, rng.uniform(0.05, 0.4 if child else 0.65))


def _melody(hertz: float, sung: bool, rng: np.random.Generator) -> Melody:
    changes = np.cumsum(rng.uniform(0.15, 0.6, 60))  # s
    notes, sweeps = rng.integers(-4, 5, 61) * math.log(2) / 12, rng.normal(0, rng.uniform(0, 0.2), 60)
    widening, vibrato = between(rng, 0.4, 2.2) - 1, rng.uniform(0, 0.02)

    def melody(times: np.ndarray, old: np.ndarray) -> np.ndarray:
        old = old.clip(-0.4, 0.4)
        course = np.convolve(np.pad(old, 4, "edge"), np.ones(9) / 9, "valid")  # without the voice's jitter
        if sung:
            new = notes[np.searchsorted(changes, times)] + vibrato * np.sin(35 * times) - 0.8 * course
        else:
            new = np.interp(times, changes - 0.3, sweeps) + widening * course
        return math.log(hertz) + old + new

    return melody
