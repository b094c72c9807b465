"""After a run: dropping what a newer result has replaced, and naming what the config no longer makes."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from vocalmark import layout
from vocalmark.files import PARTIAL, remove
from vocalmark.plan.jobs import Job

# Every result that has a folder or file of its own, from the widest to the narrowest.
_PLACES = ("corpora/*", "features/*/*", "studies/*", "studies/*/*", "studies/*/analyses/*", "models/*/*/*")


def drop_superseded(jobs: Iterable[Job]) -> None:
    """In each cache folder that the plan uses, delete what it does not.

    The folders of a study or a model that is only commented out are left alone.
    """
    wanted: set[Path] = set()
    folders: set[tuple[Path, bool]] = set()
    for job in jobs:
        outputs = [Path(output) for output in job.outputs]
        if job.stage == "decode":
            audio = _audio(job)
            outputs += [*audio, *(path.with_suffix(".json") for path in audio)]
        wanted.update(outputs)
        folders.update((path.parent, job.stamp is None and job.stage != "download") for path in outputs)
    remove(Path(layout.RESUME).parent)  # every job is done, so these belong to jobs that no longer exist
    for folder, keyed in folders:
        for path in folder.iterdir() if folder.is_dir() else ():
            if path.name.startswith(PARTIAL) or (keyed and path not in wanted):
                remove(path)


def left_over(jobs: Iterable[Job]) -> Iterator[Path]:
    """Results that no job of this plan makes. They may be all that is left of long work, so they are kept."""
    outputs = [Path(output) for job in jobs if job.stamp for output in job.outputs]
    made = {*outputs, *(parent for output in outputs for parent in output.parents)}
    found: set[Path] = set()
    for place in _PLACES:
        for path in sorted(Path(layout.RESULTS).glob(place)):
            if path not in made and not found.intersection(path.parents):
                found.add(path)
                yield path


def forget_lost_audio(jobs: Iterable[Job]) -> None:
    """Decoded files outlive their batch, unseen by Snakemake. Where one is gone, redo its job."""
    for job in (job for job in jobs if job.stage == "decode" and Path(job.output).exists()):
        if not all(path.exists() for path in _audio(job)):
            Path(job.output).unlink()


def _audio(job: Job) -> list[Path]:
    return [Path(row["audio"]) for row in job.spec["recordings"].values() if row["audio"]]
