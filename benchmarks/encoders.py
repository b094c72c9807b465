"""CPU time of the frozen encoders beside stock transformers, on utterances of about 1 s.

Run `python -m benchmarks.encoders`. Each round has fresh audio, and both sides take their turn on it.
Stock wav2vec 2.0 gets one clip at a time, which is the only way to have a clip's own values from it.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
import torch
from transformers import AutoFeatureExtractor, AutoModel

from vocalmark.audio.wav import RATE
from vocalmark.encoders.checkpoints import locate, pin
from vocalmark.encoders.families import ALL_BLOCKS, FAMILIES
from vocalmark.encoders.frozen import hidden_states

TARGETS = {"whisper": 15.0, "wav2vec2": 1.4}  # times as fast
TOLERANCE = 1e-3  # of a layer's largest value
Encoder = Callable[[list[np.ndarray]], list[torch.Tensor]]


def utterances(count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Buzzes of 0.5 to 1.5 s in noise. No encoder's time depends on what is said."""
    times = [np.arange(int(seconds * RATE)) / RATE for seconds in rng.uniform(0.5, 1.5, count)]
    return [
        (0.2 * (t * rng.uniform(120, 400) % 1 - 0.5) + rng.normal(0, 0.01, len(t))).astype("f4")
        for t in times
    ]


def stock(family: str, pinned: str) -> Encoder:
    prepare = AutoFeatureExtractor.from_pretrained(locate(pinned))
    model = AutoModel.from_pretrained(locate(pinned)).eval()
    encoder = model.encoder if family == "whisper" else model

    @torch.inference_mode()
    def encode(clip: np.ndarray) -> torch.Tensor:
        inputs = prepare(clip, sampling_rate=RATE, return_tensors="pt")
        return torch.stack(encoder(**inputs, output_hidden_states=True).hidden_states, 2)[0]

    return lambda clips: [encode(clip) for clip in clips]


def timed(encoder: Encoder, clips: list[np.ndarray]) -> tuple[float, list[torch.Tensor]]:
    start = time.process_time()
    states = encoder(clips)
    return time.process_time() - start, states


def compare(family: str, count: int, rounds: int) -> bool:
    pinned, rng = pin(FAMILIES[family].default), np.random.default_rng()
    sides: list[Encoder] = [
        stock(family, pinned),
        lambda clips: list(hidden_states(clips, family, pinned, slice(None), ALL_BLOCKS, "fast")),
    ]
    for side in sides:
        side(utterances(1, rng))  # loads the weights
    ratios, speeds, difference = [], [], 0.0
    for _ in range(rounds):
        clips = utterances(count, rng)
        (slow, expected), (fast, found) = (timed(side, clips) for side in sides)
        ratios.append(slow / fast)
        speeds.append(sum(map(len, clips)) / RATE / fast)
        if family != "whisper":  # whose stock values also depend on the 29 s of padding
            for ours, theirs in zip(found, expected, strict=True):
                error = (ours - theirs).abs().amax((0, 2)) / theirs.abs().amax((0, 2))
                difference = max(difference, error.max().item())
    ratio = statistics.median(ratios)
    print(
        f"{FAMILIES[family].default}: {ratio:.2f} times as fast ({min(ratios):.2f} to {max(ratios):.2f}; "
        f"target {TARGETS[family]:g}), {statistics.median(speeds):.0f} times real time"
        + (f", largest difference {difference:.0e}" if family != "whisper" else "")
    )
    return ratio >= TARGETS[family] and difference < TOLERANCE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, default=24, help="per round")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    torch.set_num_threads(1)
    met = [compare(family, options.clips, options.rounds) for family in TARGETS]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
