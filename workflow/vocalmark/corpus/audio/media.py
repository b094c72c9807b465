"""Any audio or video file, to 16 kHz mono on the file's own time line."""

import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from vocalmark.corpus.audio import clicks, lossless, mixing, offset, timecode, tracks
from vocalmark.corpus.audio.source import (
    SHORTFALL,
    MediaInfo,
    Source,
    check_duration,
    cut_short,
    no_such_track,
    resampled,
)
from vocalmark.corpus.audio.wav import RATE
from vocalmark.errors import UserError
from vocalmark.files import atomic

__all__ = ["Decoded", "MediaInfo", "decode", "excerpts", "probe"]

MIN_RATE, MAX_RATE = 4_000, 768_000  # Hz
MAX_CHANNELS = 64
BLOCK = 1 << 17  # samples of all channels together; small enough for the processor's cache
GLANCE = 60.0  # s of sound by which `probe` compares tracks


@dataclass(frozen=True)
class Decoded:
    duration: float  # s
    peak: float  # largest absolute sample written, clicks aside
    clipped: float  # share of the source's samples at full scale
    gain: float = 1.0  # by which the sound was multiplied to fit 16 bits


def probe(path: Path, channel: int | None = None, track: int | None = None) -> MediaInfo:
    """What the file holds, from its headers, its end and its first sound."""
    with _chosen(path, channel, track, GLANCE) as source:
        rate, coded = source.info.rate, False
        size = round(timecode.JUDGED * rate)
        for block in _blocks(source, channel, size):
            for samples in (own for own in block.T if own.min() != own.max()):
                # The last block may be too short to tell.
                if not (timecode.is_timecode(samples, rate) or (coded and len(samples) < size)):
                    return source.info
                coded = True
        raise (_timecode if coded else _silent)(path, channel)


def decode(path: Path, target: Path, channel: int | None = None, track: int | None = None) -> Decoded:
    """Write one channel, counted from 1, or the mix of all, as 16 kHz mono 16-bit WAV."""
    with _chosen(path, channel, track, np.inf) as source, atomic(target) as partial:
        if target.exists() and target.samefile(path):
            raise UserError(f"{path}: the decoded sound would replace its own source. Choose another folder.")
        # Nearly every file needs no more than the plain mean at its own level, and so is read only once.
        channels = 1 if channel else source.info.channels
        plain = np.full(channels, 1 / channels)
        written = _Conversion(path, source, channel, plain, 1.0).write(partial)
        if written.levels.only_timecode():
            raise _timecode(path, channel)
        if not np.array_equal(weights := written.levels.weights(), plain):
            written = _Conversion(path, source, channel, weights, 1.0).write(partial)
        if written.peak == 0:
            raise _silent(path, channel)
        rms = float(np.sqrt(max(weights @ written.levels.covariance() @ weights, 0)))
        if (gain := mixing.gain(written.peak, rms)) < 1 or (gain > 1 and not written.exact):
            written = _Conversion(path, source, channel, weights, gain).write(partial)
        clipped = written.clipped / (written.read * channels)
        peak = min(round(written.peak * 32_768) / 32_768, 1.0)
        return Decoded(written.frames / RATE, peak, clipped, written.gain)


class _Conversion:
    """One pass over a file, and what it showed."""

    def __init__(
        self, path: Path, source: Source, channel: int | None, weights: np.ndarray, gain: float
    ) -> None:
        self.path, self.source, self.channel, self.gain = path, source, channel, gain
        self.weights = (weights * gain).astype(np.float32)
        self.levels = mixing.Levels(len(weights), source.info.rate)
        self.read = self.frames = self.clipped = 0
        self.peak = 0.0  # before rounding and clipping, clicks aside
        self.exact = True  # no sample needed rounding

    def write(self, target: Path) -> "_Conversion":
        rate, peaks = self.source.info.rate, []
        with soundfile.SoundFile(os.fsencode(target), "w", RATE, 1, "PCM_16", format="WAV") as output:
            for samples in resampled(offset.removed(self._mixed(), rate), rate, RATE):
                self.frames += len(samples)
                starts = np.arange(0, len(samples), round(clicks.FRAME * RATE))
                peaks.append(np.maximum.reduceat(np.abs(samples), starts))
                scaled = samples * 32_768
                rounded = np.rint(scaled)
                self.exact = self.exact and np.array_equal(scaled, rounded)
                output.buffer_write(rounded.clip(-32_768, 32_767).astype(np.int16), "int16")
                check_duration(self.path, self.frames / RATE)
        duration = self.source.info.duration
        if not self.frames or self.frames / RATE < duration - SHORTFALL:
            raise cut_short(self.path, f"its sound breaks off at {self.frames / RATE:g} of {duration:g} s")
        self.peak = clicks.peak(np.concatenate(peaks))
        return self

    def _mixed(self) -> Iterator[np.ndarray]:
        info = self.source.info
        # Floats have room above full scale, so there only a sample right at it is clipped.
        ceiling = 1.0 if info.codec.startswith(("float", "double", "pcm_f")) else np.inf
        for block in _blocks(self.source, self.channel, max(BLOCK // info.channels, info.rate)):
            peak = max(block.max(), -block.min())
            if not np.isfinite(peak):
                raise cut_short(self.path, "some of its samples are not numbers")
            if peak >= mixing.FULL_SCALE:
                sizes = np.abs(block[:, self.weights != 0])
                self.clipped += int(np.count_nonzero((sizes >= mixing.FULL_SCALE) & (sizes <= ceiling)))
            self.read += len(block)
            self.levels.add(block)
            yield block[:, 0] * self.weights[0] if len(self.weights) == 1 else block @ self.weights


def _blocks(source: Source, channel: int | None, frames: int) -> Iterator[np.ndarray]:
    for block in source.blocks(frames):
        yield block[:, channel - 1 : channel] if channel else block


def excerpts(
    path: Path, channel: int | None, track: int | None, spans: np.ndarray, rate: int
) -> list[np.ndarray]:
    """The samples of each span at this rate, with nothing between decoded. Of a mix, its loudest side."""
    import soxr

    with _chosen(path, channel, track, GLANCE) as source:
        blocks = list(source.excerpts(spans))
    sides = (
        block[:, channel - 1 if channel else block.var(axis=0).argmax() if len(block) else 0]
        for block in blocks
    )
    return [soxr.resample(side.copy(), source.info.rate, rate) for side in sides]


def _silent(path: Path, channel: int | None) -> UserError:
    what = f"channel {channel} is" if channel else "the sound is"
    return UserError(
        f"{path}: {what} silent: all its samples are the same. Check the export, or leave the file out."
    )


def _timecode(path: Path, channel: int | None) -> UserError:
    return UserError(
        f"{path}: {f'channel {channel}' if channel else 'its sound'} holds timecode (LTC), not voices. "
        "Correct `channel` or `track`, or give the file that the microphone was recorded to."
    )


@contextmanager
def _chosen(path: Path, channel: int | None, track: int | None, seconds: float) -> Iterator[Source]:
    """The track that is asked for, or else the only one with a sound of its own in so many seconds."""
    with ExitStack() as stack:
        source = stack.enter_context(_open(path, track))
        if track is None and len(source.tracks) > 1:
            sources = {source.tracks[0]: source}
            for number in source.tracks[1:]:
                sources[number] = stack.enter_context(_open(path, number))
            source = sources[tracks.choose(path, sources, seconds)]
        yield _checked(path, source, channel)


@contextmanager
def _open(path: Path, track: int | None) -> Iterator[Source]:
    """The libraries get an open file, and never a name, which FFmpeg might take for an address."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UserError(f"{path}: this is not a file. Name the recording itself.")
        file = path.open("rb", buffering=0)
    except FileNotFoundError:
        raise UserError(f"{path}: the file does not exist. Check the path.") from None
    except OSError as error:
        raise UserError(f"{path}: cannot be opened ({error.strerror}). Check the path.") from None
    with file:
        if not status.st_size:
            raise UserError(f"{path}: the file is empty (0 bytes). Copy it again from the original.")
        head = file.read(12)
        chunked = head[:4] in (b"RIFF", b"RF64", b"BW64", b"FORM") and head[8:] in (b"WAVE", b"AIFF", b"AIFC")
        measured = not chunked or lossless.has_true_length(path, file, status.st_size)
        if measured and (chunked or head[:4] == b"fLaC") and (sound := lossless.open_sound(file)):
            with sound:
                if track not in (None, 1):
                    raise no_such_track(path, track, 1)
                yield lossless.LosslessFile(path, sound, status.st_size)
        else:
            from vocalmark.corpus.audio.container import ContainerFile

            yield ContainerFile(path, file, {} if measured else {"ignore_length": "1"}, track)


def _checked(path: Path, source: Source, channel: int | None) -> Source:
    info = source.info
    check_duration(path, info.duration)
    if not info.duration:
        raise UserError(f"{path}: the file is empty: it has a header but no sound. Export it again.")
    if not MIN_RATE <= info.rate <= MAX_RATE or info.channels > MAX_CHANNELS:
        raise UserError(
            f"{path}: it has {info.channels} channels at {info.rate:,} Hz; the limits are "
            f"{MAX_CHANNELS} channels and {MIN_RATE:,} to {MAX_RATE:,} Hz. Export it again."
        )
    if channel is not None and not 1 <= channel <= info.channels:
        raise UserError(
            f"{path}: channel {channel} is asked for, but the file has {info.channels}, counted from 1. "
            "Correct `channel`, or leave it empty to mix all."
        )
    return source
