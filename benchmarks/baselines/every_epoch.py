"""Some steps of a layer head's training with its frozen Whisper encoder in the loop. Prints what they cost.

The encoder is as shallow as vocalmark's, and a batch is padded to its longest utterance, not to 30 s.
"""

import sys
import time

import polars as pl
import soundfile
import torch
from torch import nn
from transformers import WhisperFeatureExtractor, WhisperModel

from vocalmark.models.catalogue import MODELS

SETTINGS = {**MODELS["layers_whisper"].paper, **MODELS["layers_whisper"].quick}
RATE, FRAME = 16_000, 320

if __name__ == "__main__":
    utterances, steps = pl.read_parquet(sys.argv[1]), int(sys.argv[2])
    prepare = WhisperFeatureExtractor.from_pretrained(SETTINGS["encoder"])
    encoder = WhisperModel.from_pretrained(SETTINGS["encoder"], encoder_layers=SETTINGS["depth"]).encoder
    positions, mix = encoder.embed_positions.weight, nn.Parameter(torch.zeros(SETTINGS["depth"] + 1))
    per_frame = nn.Sequential()
    for width in (encoder.config.d_model, 256, 256):
        per_frame.extend([nn.Linear(width, 256), nn.ReLU(), nn.Dropout(SETTINGS["dropout"])])
    head = nn.Sequential(nn.Linear(256, 256), nn.ReLU(), nn.Linear(256, 2))
    optimizer = torch.optim.Adam([mix, *per_frame.parameters(), *head.parameters()])

    wall, cpu = time.perf_counter(), time.process_time()
    for _ in range(steps):
        batch = utterances.sample(SETTINGS["batch_size"], with_replacement=True)
        clips = [
            soundfile.read(audio, start=round(start * RATE), stop=round(end * RATE), dtype="float32")[0]
            for audio, start, end in batch.select("audio", "start", "end").rows()
        ]
        frames = torch.tensor([-(-len(clip) // FRAME) for clip in clips])
        longest = int(frames.max())
        spectra = prepare(clips, sampling_rate=RATE, max_length=longest * FRAME, return_tensors="pt")
        encoder.embed_positions = nn.Embedding.from_pretrained(positions[:longest])
        encoder.config.max_source_positions = longest
        with torch.no_grad():
            states = torch.stack(encoder(spectra.input_features, output_hidden_states=True).hidden_states, -1)
        real = (torch.arange(longest) < frames[:, None])[..., None]
        pooled = (per_frame(states @ mix.softmax(0)) * real).sum(1) / frames[:, None]
        optimizer.zero_grad()
        nn.functional.cross_entropy(head(pooled), (batch["truth"] == "child").to_torch().long()).backward()
        optimizer.step()
    print(time.perf_counter() - wall, time.process_time() - cpu)
