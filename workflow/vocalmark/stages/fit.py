"""Fits one model to one task in some runs. Each gets a folder, with its predictions and any kept model."""

import logging
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from vocalmark.files import atomic
from vocalmark.progress import progress
from vocalmark.stages.dataset import Dataset
from vocalmark.stages.fitter import Fitter

log = logging.getLogger(__name__)


def run(spec: dict[str, Any], output: Path) -> None:
    each_run(spec, Fitter(spec, Dataset.read(spec["design"])).fit_run, output)


def each_run(spec: dict[str, Any], work: Callable[[Any, Path], None], output: Path) -> None:
    """Finished runs wait in the job's scratch folder, where a job that is started again finds them."""
    done = Path(spec["scratch"]) / "done"
    waiting = [number for number in spec["runs"] if not (done / str(number)).exists()]
    if len(waiting) < len(spec["runs"]):
        log.info("resuming, with %d of %d fits done", len(spec["runs"]) - len(waiting), len(spec["runs"]))
    for number in progress(waiting, "fits"):
        with atomic(done / str(number)) as folder:
            folder.mkdir()
            work(number, folder)
    with atomic(output) as folder:
        shutil.copytree(done, folder, ignore=shutil.ignore_patterns(".*"), copy_function=shutil.copyfile)
