"""One stock pass of wav2vec 2.0 base over the start of a file, in 10 s chunks. Prints what they cost."""

import sys
import time

import soundfile
import torch
from transformers import AutoFeatureExtractor, AutoModel

CHECKPOINT = "facebook/wav2vec2-base-960h"

if __name__ == "__main__":
    prepare, model = (
        AutoFeatureExtractor.from_pretrained(CHECKPOINT),
        AutoModel.from_pretrained(CHECKPOINT).eval(),
    )
    wall, cpu = time.perf_counter(), time.process_time()
    with torch.inference_mode():
        for chunk in soundfile.blocks(
            sys.argv[1], 160_000, frames=16_000 * int(sys.argv[2]), dtype="float32"
        ):
            model(**prepare(chunk, sampling_rate=16_000, return_tensors="pt"))
    print(time.perf_counter() - wall, time.process_time() - cpu)
