"""Praat's pitch and formants over whole recordings, a process for each. Prints what they cost."""

import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import parselmouth


def analyse(path: str) -> None:
    sound = parselmouth.Sound(path)
    sound.to_pitch_ac(time_step=0.01, pitch_floor=60, pitch_ceiling=1600)
    sound.to_formant_burg(time_step=0.01, window_length=0.04)


if __name__ == "__main__":
    started = time.perf_counter()
    with ProcessPoolExecutor(len(sys.argv) - 1) as pool:
        list(pool.map(analyse, sys.argv[1:]))
    print(time.perf_counter() - started, os.times().children_user + os.times().children_system)
