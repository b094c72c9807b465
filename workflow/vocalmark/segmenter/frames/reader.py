"""Computing the segmenter's features: level, pitch salience, log-mel bands and early encoder states."""

import math
from functools import lru_cache
from itertools import islice

import numpy as np
import torch

from vocalmark.corpus.audio import wav
from vocalmark.corpus.audio.wav import RATE
from vocalmark.corpus.recording import Recording
from vocalmark.features.encoders.whisper import Whisper
from vocalmark.intervals import as_spans
from vocalmark.segmenter.grid import ENCODED, FRAME_RATE, blocks, frame_count, label_frames

STEP = RATE // FRAME_RATE  # samples of a frame
BATCH = 8 * ENCODED  # frames that are computed together
RAISED = 60 * FRAME_RATE
USUAL_LEVEL = 0.1  # RMS to which a recording's loud moments are brought
LOUD = 97  # percentile of its tenths of a second that counts as loud
# Where people seldom speak, that percentile is noise. A higher one then sets the level.
LOUDEST, HEADROOM = 99.7, 4.0
HIGHEST_GAIN = 300.0
STRONGEST_BAND = 1.0  # log10 of a mel band's power at that level
PITCHES = np.geomspace(70, 800, 64)  # Hz
PITCH_WINDOW, PITCH_FFT = 768, 1024  # samples
PITCH_BINS = 257  # up to 4 kHz
ENVELOPE_BINS = 33  # about 500 Hz


def usual_gain(recording: Recording) -> float:
    """The factor that makes features independent of how loud a recording was made."""
    assert recording.audio is not None
    size = RATE // 10
    powers = [np.empty(0)]
    for block in wav.blocks(recording.audio):
        tenths = np.pad(block, (0, -len(block) % size)).reshape(-1, size)
        powers.append(np.where(recording.clicked(tenths), np.nan, np.square(tenths).mean(axis=1)))
    power = np.concatenate(powers)
    if not (power > 0).any():
        return 1.0
    power[np.isnan(power)] = power[power > 0].min()  # a click counts as the pause that it hides
    loud, loudest = np.sqrt(np.percentile(power[power > 0], [LOUD, LOUDEST]))
    return float(min(USUAL_LEVEL / max(loud, loudest / HEADROOM), HIGHEST_GAIN))


class FrameReader:
    def __init__(self, encoder: str, depth: int) -> None:
        self.whisper = Whisper(encoder, depth, "fast")
        self.device = self.whisper.device
        self.width = 1 + len(PITCHES) + self.whisper.bands + depth * self.whisper.width
        bins = np.arange(PITCH_BINS)
        hertz = bins[:, None] * RATE / PITCH_FFT
        near = np.abs(bins[:, None] - bins) <= ENVELOPE_BINS // 2
        self.envelope = self._tensor(near / near.sum(axis=0))
        self.combs = self._tensor(np.cos(2 * np.pi * hertz / PITCHES) * np.exp(-hertz / 1500) / 10)

    def whole(self, recording: Recording) -> np.ndarray:
        """The features [frame, width], block by block as `segment` computes them."""
        gain, parts = usual_gain(recording), blocks(frame_count(recording.duration))
        return np.concatenate([self.between(recording, first, stop, gain) for first, stop in parts])

    def between(self, recording: Recording, first: int, stop: int, gain: float) -> np.ndarray:
        """The features [frame, width] from frame `first` up to `stop`."""
        features = np.empty((stop - first, self.width), np.float16)
        for start in range(first, stop, BATCH):
            count = min(BATCH, stop - start)
            samples = recording.samples(start / FRAME_RATE, (start + count) / FRAME_RATE) * gain
            features[start - first :][:count] = self._encode(
                np.pad(samples, (0, count * STEP - len(samples)))
            )
        return features

    def remixed(self, recording: Recording, seconds: float, seed: int = 0) -> np.ndarray:
        """The features of new scenes from the annotated turns, with their labels as three last columns."""
        from vocalmark.segmenter.frames.remix import SCENE, scenes

        rows = [np.empty((0, self.width + 3), np.float16)]
        made = scenes(recording, usual_gain(recording), seed)
        for samples, segments in islice(made, math.ceil(seconds * RATE / SCENE)):
            labels = label_frames(segments, as_spans([0, SCENE / RATE]), SCENE // STEP)
            rows.append(np.hstack([self._encode(samples), labels]))
        return np.concatenate(rows)

    def raised(self, recording: Recording) -> np.ndarray:
        """The same for up to RAISED frames of the adult's turns at a higher pitch."""
        from vocalmark.segmenter.frames.remix import raised_adult

        sounds, labels = [np.empty(0)], [np.empty((0, 3), np.int8)]
        for samples, segments in raised_adult(recording, usual_gain(recording)):
            count = len(samples) // STEP
            sounds.append(samples[: count * STEP])
            labels.append(label_frames(segments, as_spans([0, count / FRAME_RATE]), count))
            if sum(map(len, labels)) >= RAISED:
                break
        return np.hstack([self._encode(np.concatenate(sounds)), np.concatenate(labels)])

    @torch.inference_mode()
    def _encode(self, samples: np.ndarray) -> np.ndarray:
        """The features of a whole number of frames."""
        if not (count := len(samples) // STEP):
            return np.empty((0, self.width), np.float16)
        # The last window is filled with the sound before it: a sudden dead silence would disturb the encoder.
        filled = np.pad(samples, (0, -len(samples) % (ENCODED * STEP)), "symmetric")
        windows = self._tensor(filled).view(-1, ENCODED * STEP)
        power = windows.view(-1, ENCODED, STEP).var(dim=2, keepdim=True)
        level = 10 * (power / USUAL_LEVEL**2 + 1e-8).log10()
        log_mel = self.whisper.log_mel(windows, STRONGEST_BAND)
        states = self.whisper(log_mel.unbind(), placed=False)[1:]
        bands = (log_mel[:, ::2] + log_mel[:, 1::2]) / 2
        parts = [*(part.flatten(0, 1) for part in (level, self._salience(windows), bands)), *states]
        return torch.cat([part.half() for part in parts], dim=1)[:count].cpu().numpy()

    def _salience(self, windows: torch.Tensor) -> torch.Tensor:
        """How well the spectrum's ripple fits each pitch's harmonics. Two voices give two peaks."""
        taper = torch.hann_window(PITCH_WINDOW, device=self.device)
        spectra = torch.stft(windows, PITCH_FFT, STEP, PITCH_WINDOW, taper, return_complex=True)
        spectra = spectra.transpose(1, 2)[:, :ENCODED, :PITCH_BINS]
        compressed = (spectra.real.square() + spectra.imag.square() + 1e-6).sqrt().sqrt()
        return (compressed / (compressed @ self.envelope) - 1) @ self.combs

    def _tensor(self, values: np.ndarray) -> torch.Tensor:
        return torch.as_tensor(values, dtype=torch.float32, device=self.device)


@lru_cache(maxsize=1)
def reader(encoder: str, depth: int) -> FrameReader:
    return FrameReader(encoder, depth)
