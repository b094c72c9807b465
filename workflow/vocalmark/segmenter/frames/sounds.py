"""Made-up rooms, microphones, noises and cries, for the segmenter's training scenes."""

import numpy as np

from vocalmark.corpus.audio.wav import RATE

GAIN = 8.0  # dB, either way


def decibels(gain: float | np.ndarray) -> np.ndarray:
    return 10 ** (np.asarray(gain) / 20)


def _colour(hertz: np.ndarray, spread: float, rng: np.random.Generator) -> np.ndarray:
    """A smooth random frequency response, with about `spread` dB between its bands."""
    return decibels(np.interp(np.log(hertz + 1), np.log(np.geomspace(60, 8000, 8)), rng.normal(0, spread, 8)))


def degrade(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The same sound in another room, among other noises, through another microphone."""
    from scipy import fft

    size = len(samples) + RATE * 2  # room for the echo
    hertz = fft.rfftfreq(size, 1 / RATE)
    level = np.percentile(np.abs(samples[::16]), 95)
    if level > 0:
        for _ in range(rng.poisson(1.0)):
            other = (knock if rng.random() < 0.8 else beep)(rng) * level * decibels(rng.uniform(-15, 6))
            at = rng.integers(len(samples) - len(other))
            samples[at : at + len(other)] += other
    spectrum = fft.rfft(samples, size)
    if rng.random() < 0.4:
        echo = rng.standard_normal(RATE) * decibels(-60 * np.arange(RATE) / RATE / rng.uniform(0.15, 0.7))
        echo *= decibels(rng.uniform(-12, 3)) / np.linalg.norm(echo)
        echo[0] = 1
        spectrum *= fft.rfft((echo / np.linalg.norm(echo)).astype(np.float32), size)
    if rng.random() < 0.5:
        noise = rng.standard_normal(2 * len(hertz), np.float32).view(np.complex64)
        noise *= _colour(hertz, 5, rng) * (hertz + 50) ** -rng.uniform(0, 1)
        spectrum += noise * (size / 2**0.5 / np.linalg.norm(noise) * level * decibels(-rng.uniform(15, 40)))
    spectrum *= _colour(hertz, 3, rng) * decibels(rng.uniform(-GAIN, GAIN))
    if rng.random() < 0.25:
        spectrum /= 1 + (hertz / rng.uniform(3200, 7000)) ** 24
    if rng.random() < 0.2:
        spectrum /= 1 + (rng.uniform(100, 350) / (hertz + 1)) ** 4
    return fft.irfft(spectrum, size)[: len(samples)]


def knock(rng: np.random.Generator) -> np.ndarray:
    """A struck or rustled object: noise and a few unrelated resonances that die away."""
    times = np.arange(round(rng.uniform(0.1, 1.5) * RATE)) / RATE
    ringing = np.sin(2 * np.pi * np.exp(rng.uniform(5, 8.8, (4, 1))) * times).mean(axis=0)
    hiss = np.convolve(rng.standard_normal(len(times)), np.hanning(rng.integers(3, 30)), "same")
    share = rng.random()
    return (share * 2 * ringing + (1 - share) * hiss / hiss.std()) * np.exp(-5 * times / times[-1])


def beep(rng: np.random.Generator) -> np.ndarray:
    """A steady tone, as of a toy, so that not every high held note counts as a cry."""
    angle = 2 * np.pi * np.exp(rng.uniform(5.3, 7.6)) * np.arange(round(rng.uniform(0.2, 5) * RATE)) / RATE
    return np.sin(angle) + rng.choice([0, 0.3]) * np.sin(3 * angle)


def cry(rng: np.random.Generator) -> np.ndarray:
    """A long, high, arching and unsteady tone with harmonics, as in an infant's cry. Its RMS is 1."""
    phase = np.linspace(0, 1, round(rng.uniform(0.4, 2.0) * RATE))

    def drift(points: int | np.integer, spread: float) -> np.ndarray:
        return np.exp(np.interp(phase, np.linspace(0, 1, points), rng.normal(0, spread, points)))

    arch = np.sin(np.pi * phase).clip(0) ** rng.uniform(0.15, 0.6)
    pitch = rng.uniform(350, 600) * (0.8 + 0.2 * arch) * drift(rng.integers(3, 12), 0.08)
    pitch *= drift(200, rng.uniform(0, 0.05))
    angle, tone = np.cumsum(2 * np.pi * pitch / RATE).astype(np.float32), np.zeros(len(phase))
    formants = np.array([1100, 2900, 4600]) * rng.uniform(0.75, 1.35, 3)  # Hz
    heights, tilt = decibels(rng.uniform(0, 22, 3)), rng.uniform(0.3, 1.8)
    for number in range(1, int(RATE / 2 / pitch.max()) + 1):
        resonance = 1 + heights @ (1 / (1 + ((number * pitch.mean() - formants) / 300) ** 2))
        tone += resonance * number**-tilt * drift(5, 0.5) * np.sin(number * angle)
    breath = np.convolve(
        rng.normal(0, rng.uniform(0, 0.2), len(tone)), np.hanning(rng.integers(3, 9)), "same"
    )
    sound = (tone / tone.std() + breath) * arch * drift(rng.integers(4, 20), 0.5)
    return sound / sound.std()
