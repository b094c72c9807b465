"""What a frozen encoder makes of a stream of clips, in the order that they came."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np
import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from vocalmark.encoders.clips import LONGEST, Pass, encode_clips
from vocalmark.encoders.dense import use_onednn
from vocalmark.encoders.depth import cut_at
from vocalmark.encoders.packing import Packing
from vocalmark.encoders.wav2vec2 import Wav2Vec2
from vocalmark.encoders.whisper import HOP, Whisper

SORTED_TOGETHER = 4 * LONGEST  # samples that are read ahead, to find clips of like length
CPU_PASS = LONGEST // 2  # samples; a CPU gains nothing from a larger pass
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


def hidden_states(
    clips: Iterable[np.ndarray],
    family: str,
    pinned: str,
    layers: slice = slice(None),
    depth: int | None = None,
) -> Iterator[torch.Tensor]:
    """[frame, layer, width], numbered as transformers does: layer 0 enters the first block.

    No more than `depth` blocks are run.
    """
    if family == "whisper":
        depth = cut_at(pinned, "encoder_layers", depth)
    encoder = _load(family, pinned, depth)

    def encode(batch: list[torch.Tensor]) -> tuple[torch.Tensor, list[int]]:
        if isinstance(encoder, Whisper):
            padded, packing = _whisper_states(encoder, batch)
            states = [packing.packed(state) for state in padded]
            if depth is None:
                states[-1] = encoder.encoder.layer_norm(states[-1])
        else:
            states, packing = encoder(batch)
        return torch.stack(states[layers], 1), packing.lengths

    return _stream(encode, clips)


def early_means(clips: Iterable[np.ndarray], pinned: str, depth: int) -> Iterator[torch.Tensor]:
    """[layer, width]: the mean over time of Whisper's states up to block `depth`."""
    encoder = _load("whisper", pinned, depth)
    assert isinstance(encoder, Whisper)

    def encode(batch: list[torch.Tensor]) -> tuple[torch.Tensor, list[int]]:
        padded, packing = _whisper_states(encoder, batch)
        # The position table would stay in the mean, where it tells nothing but the clip's length.
        positions = encoder.positions(max(packing.lengths))
        return torch.stack([packing.packed(state - positions) for state in padded], 1), packing.lengths

    return (frames.mean(0) for frames in _stream(encode, clips))


@lru_cache(maxsize=2)
def _load(family: str, pinned: str, depth: int | None) -> Whisper | Wav2Vec2:
    encoder = Whisper(pinned, depth) if family == "whisper" else Wav2Vec2.pretrained(pinned, family, depth)
    use_onednn(encoder)
    return encoder.to(DEVICE).eval()


def _stream(encode: Pass, clips: Iterable[np.ndarray]) -> Iterator[torch.Tensor]:
    gpu = DEVICE.type == "cuda"
    for ahead in _read_ahead(clips):
        samples = torch.from_numpy(np.concatenate(ahead)).to(DEVICE).split([len(clip) for clip in ahead])
        with torch.no_grad(), torch.autocast(DEVICE.type, enabled=gpu):
            found = encode_clips(encode, samples, SORTED_TOGETHER if gpu else CPU_PASS)
        yield from (frames.float().cpu() for frames in found)


def _read_ahead(clips: Iterable[np.ndarray]) -> Iterator[list[np.ndarray]]:
    ahead, samples = [], 0
    for clip in clips:
        ahead.append(clip)
        samples += len(clip)
        if samples >= SORTED_TOGETHER:
            yield ahead
            ahead, samples = [], 0
    if ahead:
        yield ahead


def _whisper_states(encoder: Whisper, clips: list[torch.Tensor]) -> tuple[list[torch.Tensor], Packing]:
    """Padded states. Each clip is filled up to a whole frame, and has its own spectrum."""
    packing = Packing([max(-(-len(clip) // (2 * HOP)), 1) for clip in clips], DEVICE)
    with torch.autocast(DEVICE.type, enabled=False):  # quiet bins are too small for 16 bits
        spectra = [
            encoder.log_mel(functional.pad(clip, (0, 2 * HOP * frames - len(clip)))[None])[0].T
            for clip, frames in zip(clips, packing.lengths, strict=True)
        ]
    return encoder(pad_sequence(spectra, batch_first=True).transpose(1, 2), packing.real.sum(1)), packing
