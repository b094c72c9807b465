"""Builds the shipped segmenter anew, with fixed seeds: about 75 minutes on two cores."""

import argparse
import logging
import sys
from pathlib import Path

from vocalmark.errors import UserError

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m vocalmark.segmenter.building", description=__doc__)
    parser.add_argument("pool", type=Path, help="the folder with pool.csv, its sounds and rooms/")
    parser.add_argument("out", type=Path, help="the bundle to write")
    parser.add_argument("--steps", type=int, help="batches of training; fewer for a trial")
    parser.add_argument("--visits", type=int, help="simulated visits of each kind, for each network")
    given = parser.parse_args()
    logging.basicConfig(format="%(message)s", level=logging.INFO)
    from vocalmark.segmenter.building.build import STEPS, VISITS, build

    try:
        build(given.pool, given.out, given.steps or STEPS, given.visits or VISITS)
    except UserError as error:
        sys.exit(str(error))
