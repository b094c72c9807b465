"""Where a simulated conversation is held: the room, what else is heard in it, and the microphone."""

from dataclasses import dataclass, replace

import numpy as np
import soxr
from scipy import fft

from vocalmark.corpus.audio.wav import RATE
from vocalmark.segmenter.building.people import between
from vocalmark.segmenter.building.pool import Pool, Sound
from vocalmark.segmenter.frames.sounds import beep, decibels, knock

ECHO = RATE * 3 // 4  # samples
DIRECT = 48  # samples of a response that come before its first echo
HOUSEHOLD = 10 * RATE  # samples
ROOMS, SPOTS = 80, 8  # that are made ready; spots in each


def level(samples: np.ndarray) -> float:
    return float(samples.std()) + 1e-7


def colour(size: int, spread: float, rng: np.random.Generator) -> np.ndarray:
    """A random frequency response for `size` samples, with about `spread` dB between its bands."""
    fine = np.linspace(0, 1, 28)
    gains = np.interp(fine, np.linspace(0, 1, 9), rng.normal(0, spread, 9)) + rng.normal(0, spread / 3, 28)
    hertz = fft.rfftfreq(size, 1 / RATE)
    return np.interp(hertz, np.geomspace(120, 8060, 28) - 60, decibels(gains)).astype(np.float32)


def hiss(size: int, rng: np.random.Generator) -> np.ndarray:
    """Steady noise of any colour, of level 1."""
    hertz = fft.rfftfreq(length := fft.next_fast_len(size, real=True), 1 / RATE).astype(np.float32)
    spectrum = rng.standard_normal(2 * len(hertz), np.float32).view(np.complex64)
    samples = fft.irfft(spectrum * colour(length, 4, rng) * (hertz + 50) ** -rng.uniform(0, 1.1), length)
    return samples[:size] / level(samples)


def tune(rng: np.random.Generator) -> np.ndarray:
    """A toy's or an instrument's melody, in the range of a child's voice."""
    lengths = (rng.choice([1, 1, 2, 3], 8) * between(rng, 0.1, 0.45) * RATE).astype(int)
    times = np.arange(lengths.sum(), dtype=np.float32) / RATE
    notes = between(rng, 180, 900) * 2 ** (rng.integers(-5, 8, 8) / 12)
    hertz = notes.repeat(lengths) * (1 + rng.choice([0, 0, 0.008, 0.02]) * np.sin(35 * times))
    angle = (np.cumsum(2 * np.pi * hertz / RATE) % (2 * np.pi)).astype(np.float32)
    numbers = np.arange(1, min(rng.integers(1, 16), RATE // 2 // notes.max()) + 1, rng.choice([1, 1, 2]))
    heights = numbers ** -rng.uniform(0.3, 2) * decibels(rng.normal(0, rng.uniform(0, 6), len(numbers)))
    samples = heights.astype(np.float32) @ np.sin(numbers.astype(np.float32)[:, None] * angle)
    phase, held = (
        np.concatenate([np.linspace(0, 1, n, dtype=np.float32) for n in lengths]),
        rng.uniform(0.6, 1.1),
    )
    attack, decay = between(rng, 0.01, 0.4), rng.choice([0, between(rng, 0.5, 5)])
    return samples * (np.minimum(phase, held - phase) / attack).clip(0, 1) * np.exp(-decay * phase)


@dataclass(frozen=True)
class Place:
    spots: list[np.ndarray]  # the room's responses, from near to far; none where it has no echo
    noise: float  # dB from the level of speech
    colouring: float  # dB
    band: tuple[float, float]  # Hz that the microphone passes
    busy: float  # other sounds a second
    bed: np.ndarray | None  # music or a noise that goes on


class Places:
    def __init__(self, pool: Pool, rng: np.random.Generator) -> None:
        self.pool = pool
        self.rooms = [self._room(rng) for _ in range(ROOMS)]
        self.halls = [self._hall(rng) for _ in range(ROOMS // 2)]
        self.households = [self._household(rng) for _ in range(ROOMS)]
        self.lasting = [sound for sound in (*pool.noises, *pool.music) if len(sound.samples) > 3 * RATE]

    def draw(self, rng: np.random.Generator) -> Place:
        top = rng.choice([rng.uniform(3300, 4200), rng.uniform(5000, 7600), 7900], p=[0.28, 0.22, 0.5])
        return Place(
            self.rooms[rng.integers(ROOMS)] if rng.random() < 0.8 else [],
            -rng.uniform(4, 38) if rng.random() < 0.9 else -rng.uniform(38, 80),
            between(rng, 1, 5.5),
            (rng.uniform(80, 400) if rng.random() < 0.35 else 20, top),
            between(rng, 0.04, 0.4),
            _any(self.lasting, rng) if self.lasting and rng.random() < 0.35 else None,
        )

    def harder(self, place: Place, rng: np.random.Generator) -> Place:
        """Perhaps with the whole echo of a real room, and with a background that is never still."""
        spots = self.halls[rng.integers(len(self.halls))] if rng.random() < 0.3 else place.spots
        bed = self.households[rng.integers(len(self.households))] if rng.random() < 0.4 else place.bed
        return replace(place, spots=spots, bed=bed)

    def sound(self, rng: np.random.Generator) -> np.ndarray:
        """One that is no voice: a toy, an animal, some music, a change in the background."""
        kind = rng.choice(6, p=[0.46, 0.2, 0.14, 0.08, 0.04, 0.08])
        if kind > 1:
            return (tune, knock, beep, lambda rng: hiss(rng.integers(RATE // 4, 3 * RATE), rng))[kind - 2](
                rng
            )
        samples = _any(self.pool.music if kind else self.pool.noises, rng)
        first = rng.integers(max(len(samples) - 4 * RATE, 0) + 1)
        return soxr.resample(samples[first : first + 4 * RATE], RATE * between(rng, 0.7, 1.4), RATE, "LQ")

    def _household(self, rng: np.random.Generator) -> np.ndarray:
        """Small noises one after another, through a wall or from across a room."""
        samples = np.zeros(HOUSEHOLD, np.float32)
        longest = max((_any(self.pool.noises, rng) for _ in range(40)), key=len)
        for _ in range(round(between(rng, 0.7, 6) * HOUSEHOLD / RATE)):
            sound = knock(rng) if rng.random() < 0.3 else _any(self.pool.noises, rng)
            sound = sound[rng.integers(len(sound) // 2 + 1) :][: round(between(rng, 0.05, 1) * RATE)]
            own = samples[rng.integers(HOUSEHOLD) :][: len(sound)]
            own += (sound * np.linspace(1, 0, len(sound)) / level(sound) * decibels(rng.normal(0, 6)))[
                : len(own)
            ]
        spectrum = fft.rfft(samples) * fft.rfft(self.rooms[rng.integers(ROOMS)][-1], HOUSEHOLD)
        samples = fft.irfft(spectrum / (1 + fft.rfftfreq(HOUSEHOLD, 1 / RATE) / between(rng, 200, 8000)))
        steady = np.resize(np.roll(longest, rng.integers(len(longest))), HOUSEHOLD) / level(longest)
        return (samples / level(samples) + steady * between(rng, 0.2, 5)).astype(np.float32)

    def _hall(self, rng: np.random.Generator) -> list[np.ndarray]:
        real, size = _any(self.pool.rooms, rng), between(rng, 0.8, 1.25)
        spots = [soxr.resample(real, RATE * size * between(rng, 0.98, 1.02), RATE) for _ in range(SPOTS)]
        spots = [spot[max(np.abs(spot).argmax() - DIRECT, 0) :][:ECHO] for spot in spots]
        return [spot / np.linalg.norm(spot) for spot in spots]

    def _room(self, rng: np.random.Generator) -> list[np.ndarray]:
        real, made_up = _any(self.pool.rooms, rng), rng.random() < 0.5
        size, lasts, nearest = between(rng, 0.7, 1.4), between(rng, 0.15, 1.1), rng.uniform(-18, 2)
        spots = []
        for echo in np.sort(rng.uniform(nearest, nearest + 10, SPOTS)):  # dB from the direct sound
            if made_up:
                response = rng.standard_normal(ECHO) * decibels(-60 * np.arange(ECHO) / RATE / lasts)
            else:
                response = soxr.resample(real, RATE * size * between(rng, 0.93, 1.07), RATE)
                response = np.pad(response[np.abs(response).argmax() :], (0, ECHO))[:ECHO]
            response[:DIRECT] = 0
            response *= decibels(echo) / (np.linalg.norm(response) + 1e-9)
            response[DIRECT // 2] = 1
            response = fft.irfft(fft.rfft(response) * colour(ECHO, 1.3, rng))[: ECHO - DIRECT]
            spots.append((response / np.linalg.norm(response)).astype(np.float32))
        return spots


def recorded(samples: np.ndarray, place: Place, rng: np.random.Generator) -> np.ndarray:
    """With the place's background, through its microphone. Speech comes in at a level of 1."""
    count, size = len(samples), fft.next_fast_len(len(samples), real=True)
    background = hiss(count, rng) * np.float32(decibels(place.noise))
    if rng.random() < 0.3:  # it swells and fades
        swell = decibels(rng.normal(0, rng.uniform(1, 5), int(count / RATE * between(rng, 1, 15)) + 2))
        background *= np.interp(np.linspace(0, len(swell) - 1, count), np.arange(len(swell)), swell)
    if place.bed is not None:
        bed = np.resize(np.roll(place.bed, -rng.integers(len(place.bed)))[:count], count)
        background += bed * np.float32(decibels(-rng.uniform(6, 32)) / level(place.bed))
    for first in rng.integers(count, size=rng.poisson(count / RATE) * (rng.random() < 0.15)):
        background[first : first + round(between(rng, 0.03, 0.5) * RATE)] *= 0.01  # a codec drops it
    samples = samples + background
    hertz, (low, top) = fft.rfftfreq(size, 1 / RATE).astype(np.float32), place.band
    passed = 1 / (1 + (low / (hertz + 1)) ** 4) / (1 + np.minimum(hertz / np.float32(top), 2) ** 50)
    samples = fft.irfft(fft.rfft(samples, size) * colour(size, place.colouring, rng) * passed, size)[:count]
    samples *= between(rng, 0.003, 0.2)
    return np.round(samples.clip(-1, 1) * 2**15) / 2**15


def _any(sounds: list[Sound], rng: np.random.Generator) -> np.ndarray:
    return sounds[rng.integers(len(sounds))].samples
