"""Times vocalmark as users run it, beside the alternatives. Leave the machine otherwise idle."""

import argparse
import platform
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import clips, growth, language_sample, permutations, prosody, scale, searches, segmenting
from benchmarks.timing import CORES
from benchmarks.trial import HEADER, Trial

SIZES = {"small": 1, "large": 10}
SIDE_BY_SIDE = (
    clips.clips,
    prosody.prosody,
    language_sample.language_sample,
    segmenting.segment,
    searches.score_cnn,
    searches.siamese,
    permutations.permutations,
    growth.one_more,
)
OF_ONE_SIZE = (
    clips.clip_errors,
    searches.siamese_errors,
    segmenting.segment_memory,
    scale.demo,
    scale.many_clips,
    scale.long_recordings,
)
BENCHMARKS = {each.__name__: each for each in (*SIDE_BY_SIDE, *OF_ONE_SIZE)}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)}; default: all")
parser.add_argument("--size", choices=SIZES, help="default: both")
parser.add_argument("--rounds", type=int, default=3, help="turns of each side, at most (default: 3)")
parser.add_argument("--clips", type=Path, metavar="SHEET", help="real clips of children and adults")
parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the inputs and results there")
options = parser.parse_args()
if unknown := set(options.names) - BENCHMARKS.keys():
    parser.error(f"no such benchmark: {', '.join(unknown)}")
if options.keep:
    if options.keep.exists():
        parser.error(f"--keep {options.keep}: it exists already")
    options.keep.mkdir(parents=True)

print(f"{platform.machine()}, {CORES} cores. Each cost is wall time, CPU time and peak memory.\n")
print(HEADER)
met = True
for name in options.names or BENCHMARKS:
    sizes = [options.size] if options.size else list(SIZES)
    for size in sizes if BENCHMARKS[name] in SIDE_BY_SIDE else ["large"]:
        with TemporaryDirectory() as scratch:
            folder = (options.keep or Path(scratch)).resolve() / f"{name}-{size}"
            folder.mkdir()
            for row in BENCHMARKS[name](Trial(folder, SIZES[size], options.rounds, options.clips)):
                print(row, flush=True)
                met &= row.met is None or bool(row.met)
sys.exit(not met)
