"""Simulated conversations: who takes which turn, from how far, and what else is heard."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import soxr
from scipy.signal import fftconvolve

from vocalmark.corpus.audio.wav import RATE
from vocalmark.corpus.segments import Segment
from vocalmark.intervals import merge
from vocalmark.segmenter.building.people import People, Person, between
from vocalmark.segmenter.building.places import SPOTS, Place, Places, hiss, level, recorded
from vocalmark.segmenter.building.pool import Pool
from vocalmark.segmenter.frames.sounds import decibels

LONGEST_PAUSE = 0.3  # s, within one segment


class Turn(NamedTuple):
    start: float
    end: float
    person: Person


class Scene(NamedTuple):
    samples: np.ndarray
    turns: list[Turn]

    @property
    def segments(self) -> list[Segment]:
        spans: dict[tuple[str, str], list[tuple[float, float]]] = {}
        for start, end, person in self.turns:
            kind = "nonverbal" if person.speaker.group == "infant" else "speech"
            spans.setdefault(("child" if person.child else "adult", kind), []).append((start, end))
        return sorted(
            Segment(start, end, *who)
            for who, own in spans.items()
            for start, end in merge(own, LONGEST_PAUSE).tolist()
        )


@dataclass(frozen=True)
class Talk:
    """How a conversation goes."""

    shares: Sequence[float]  # of the turns, by person
    lengths: tuple[float, float] = (0.4, 5.0)  # s that a turn may take, if its piece is that long
    pause: float = 0.8  # s, on average
    overlaps: float = 0.1  # share of turns that start before the last has ended
    wander: float = 3.0  # dB between turns
    fall: float = 0.0  # dB that everything loses halfway


class Stage:
    def __init__(self, pool: Pool, seed: int) -> None:
        self.people, self.places = People(pool), Places(pool, np.random.default_rng(seed))

    def play(
        self, people: Sequence[Person], talk: Talk, place: Place, seconds: float, rng: np.random.Generator
    ) -> Scene:
        samples = np.zeros(round(seconds * RATE), np.float32)
        turns: list[Turn] = []

        def add(sound: np.ndarray, start: float, gain: float) -> None:
            sound = (sound * (decibels(gain) / level(sound))).astype(np.float32)
            if place.spots:
                sound = fftconvolve(sound, place.spots[rng.integers(SPOTS)])
            first = round(start * RATE)
            heard = sound[max(-first, 0) : max(len(samples) - first, 0)]
            samples[max(first, 0) :][: len(heard)] += heard

        now, last, gains = rng.uniform(-0.6, 0.6), -1, rng.normal(0, talk.wander, len(people))
        while people and now < seconds - 0.2:
            chances = np.array(talk.shares) * np.where(np.arange(len(people)) == last, 0.4, 1)
            who = int(rng.choice(len(people), p=chances / chances.sum()))
            sound = _odd(people[who], people[who].say(between(rng, *talk.lengths), rng), rng)
            if turns and who != last and rng.random() < talk.overlaps:
                now = max(turns[-1].end - rng.uniform(0, 1), turns[-1].start)
            gain = gains[who] + rng.normal(0, talk.wander)
            add(sound, now, gain)
            if place.noise < -25 and rng.random() < 0.1:  # a noise gate opens, or clips were joined
                add(hiss(len(sound) + RATE // 5, rng), now - rng.uniform(0, 0.2), gain - rng.uniform(6, 25))
            if (end := now + len(sound) / RATE) > 0:
                turns.append(Turn(max(now, 0), min(end, seconds), people[who]))
            now, last = max([end, *(turn.end for turn in turns[-2:])]) + rng.exponential(talk.pause), who
        for _ in range(rng.poisson(place.busy * seconds) + 2 * (not people)):
            add(self.places.sound(rng), rng.uniform(-0.5, seconds - 0.3), rng.uniform(-20, 3))
        samples = recorded(samples, place, rng)
        samples[len(samples) // 2 :] *= decibels(-talk.fall)
        return Scene(samples, turns)


def _odd(person: Person, sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Most of the pool's cries end at 4 kHz. To hide that, some get more, and other voices less."""
    if person.speaker.group == "infant" and rng.random() < 0.5:
        return sound + np.convolve(np.abs(sound), [1, -3, 3, -1], "same") * between(rng, 0.03, 0.3)
    if person.lively and rng.random() < 0.06:
        return soxr.resample(soxr.resample(sound, RATE, RATE // 2), RATE // 2, RATE)
    return sound
