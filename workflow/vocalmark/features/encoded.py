"""The states of frozen pretrained speech encoders: every layer, the last one, or one vector per example."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vocalmark.encoders.checkpoints import CONFIG
from vocalmark.features.base import FeatureSet
from vocalmark.files import read_json
from vocalmark.recording import Example

FRAMES_PER_HOUR = 50 * 3600
LARGEST_HALF = float(np.finfo(np.float16).max)


class Family(NamedTuple):
    default: str
    speed: float  # of the default: seconds of audio per second on one core
    sizes: dict[str, tuple[int, int]]  # blocks and width, by a word in a checkpoint's name
    keys: tuple[str, str]  # the same two in its config
    citation: str


_SIZES = {"base": (12, 768), "large": (24, 1024), "300m": (24, 1024), "1b": (48, 1280), "2b": (48, 1920)}
_KEYS = ("num_hidden_layers", "hidden_size")
FAMILIES = {
    "wav2vec2": Family(
        "facebook/wav2vec2-base-960h",
        9.0,
        _SIZES,
        _KEYS,
        "Baevski, Zhou, Mohamed and Auli (2020). wav2vec 2.0: a framework for self-supervised learning of "
        "speech representations.",
    ),
    "wavlm": Family(
        "microsoft/wavlm-base-plus",
        9.0,
        _SIZES,
        _KEYS,
        "Chen et al. (2022). WavLM: large-scale self-supervised pre-training for full stack speech "
        "processing.",
    ),
    "whisper": Family(
        "openai/whisper-base.en",
        40.0,
        {"base": (6, 512), "tiny": (4, 384), "small": (12, 768), "medium": (24, 1024), "large": (32, 1280)},
        ("encoder_layers", "d_model"),
        "Radford et al. (2023). Robust speech recognition via large-scale weak supervision.",
    ),
}


def _sequences(family: str, last: bool, examples: Iterable[Example], encoder: str) -> Iterator[np.ndarray]:
    from vocalmark.encoders.frozen import hidden_states

    clips = (example.samples() for example in examples)
    for states in hidden_states(clips, family, encoder, slice(-1 if last else None, None)):
        yield (states[:, 0] if last else states).clamp_(-LARGEST_HALF, LARGEST_HALF).half().numpy()


def _vectors(examples: Iterable[Example], encoder: str, depth: int) -> Iterator[np.ndarray]:
    from vocalmark.encoders.frozen import early_means

    for means in early_means((example.samples() for example in examples), encoder, depth):
        yield means.flatten().numpy()


def _columns(settings: Mapping[str, Any], length: int) -> list[str]:
    layers = settings["depth"] + 1
    return [f"whisper_layer{layer}_{unit}" for layer in range(layers) for unit in range(length // layers)]


def _size(family: str, encoder: str) -> tuple[int, int]:
    """Blocks and width. A hub name is not fetched while planning, so it is judged by its words."""
    known, config = FAMILIES[family], Path(encoder) / CONFIG
    blocks, width = next((size for word, size in known.sizes.items() if word in encoder), known.sizes["base"])
    stated = read_json(config) if config.is_file() else {}
    return stated.get(known.keys[0], blocks), stated.get(known.keys[1], width)


def _megabytes_per_hour(family: str, last: bool, settings: Mapping[str, Any]) -> float:
    blocks, width = _size(family, settings["encoder"])
    return FRAMES_PER_HOUR * (1 if last else blocks + 1) * width * 2 / 1e6


def _sequence_set(family: str, last: bool) -> FeatureSet:
    return FeatureSet(
        extract=partial(_sequences, family, last),
        methods=f"Every 20 ms of each example was described by {'the last layer' if last else 'all layers'} "
        "of the frozen encoder {encoder}, which heard that example alone and unpadded.",
        speed=FAMILIES[family].speed,
        sequence=True,
        settings={"encoder": FAMILIES[family].default},
        gpu=True,
        megabytes_per_hour=partial(_megabytes_per_hour, family, last),
        citations=(FAMILIES[family].citation,),
    )


FEATURES = {
    "whisper": FeatureSet(
        extract=_vectors,
        methods="Each example was described by the mean over time of the convolutions' output and of the "
        "first {depth} blocks of the frozen encoder {encoder}.",
        speed=150.0,
        columns=_columns,
        settings={"encoder": "openai/whisper-tiny", "depth": 2},
        gpu=True,
        # At one example a second.
        megabytes_per_hour=lambda s: 3600 * (s["depth"] + 1) * _size("whisper", s["encoder"])[1] * 4 / 1e6,
        citations=(FAMILIES["whisper"].citation,),
    ),
    **{f"{family}_layers": _sequence_set(family, last=False) for family in FAMILIES},
    **{f"{family}_last": _sequence_set(family, last=True) for family in FAMILIES},
}
