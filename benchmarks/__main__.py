"""Times vocalmark as users run it, on fresh synthetic inputs. Leave the machine otherwise idle."""

import argparse
import os
import platform
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import scale, segmenting

BENCHMARKS = {
    each.__name__: each for each in (scale.demo, scale.many_clips, scale.long_recordings, segmenting.segment)
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)}; default: all")
names = parser.parse_args().names or BENCHMARKS
if unknown := set(names) - BENCHMARKS.keys():
    parser.error(f"no such benchmark: {', '.join(unknown)}")
print(f"{platform.machine()}, {os.cpu_count()} cores\n\n| work | found | target | |\n|---|---|---|---|")
met = True
for name in names:
    with TemporaryDirectory() as work:
        for row in BENCHMARKS[name](Path(work)):
            print(row, flush=True)
            met &= row.met
sys.exit(not met)
