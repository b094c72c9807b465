"""After a whole run: dropping what the cache no longer needs, and naming what the config no longer makes."""

from collections.abc import Collection, Iterator
from pathlib import Path

from vocalmark import layout
from vocalmark.files import PARTIAL, remove
from vocalmark.project.project import Project

BY_BATCH = ("decode", "segment", "cut", "survey", "extract", "encode")
OF_A_CORPUS = (*BY_BATCH, "segment_tables", "corpus_tables", "feature_table")
OF_0_2_0 = ("audio", "encoders", "resume", "stamps")
# Every result that has a folder or file of its own, from the widest to the narrowest.
_PLACES = (
    "replaced",
    "sources/*",
    "corpora/*",
    "corpora/*/review.csv",
    "features/*",
    "features/*/*",
    "studies/*",
    "studies/*/*",
    "studies/*/analyses/*",
    "models/*/*/*",
)


def tidy(project: Project) -> Iterator[str]:
    """The fits of a study or model that is only commented out stay. No sound outlives its row."""
    wanted, cache = {Path(output.path) for output in project.jobs.by_output}, Path(layout.CACHE)
    places = {path.parent for path in wanted if path.is_relative_to(cache)} - {
        cache / "download" / "encoders"
    }
    superseded = {path for place in places for path in place.glob("*")} - wanted
    superseded |= {cache / name for name in OF_0_2_0}
    changed = {path.parent.name for path in superseded if path.parent.parent.name == "decode"}
    gone = set()
    for corpus in (path for rule in OF_A_CORPUS for path in (cache / rule).glob("*")):
        if corpus.name not in project.corpora:
            superseded.add(corpus)
            gone.add(corpus.name)
        elif corpus.name in changed and corpus not in places:  # features that nothing asks for now
            superseded |= set(corpus.glob("*")) - places
    partial = {each for folder in {path.parent for path in wanted} for each in folder.glob(f"{PARTIAL}*")}
    rows = (row for corpus in project.corpora.values() for row in corpus.sheet.rows)
    named = {path for row in rows for path in (row.audio, row.features, row.annotation, *row.raters) if path}
    folders = {folder.resolve() for folder in {path.parent for path in named}}
    held = {*named, *folders, *(parent for folder in folders for parent in folder.parents)}
    read = {path for path in Path(layout.STATE).glob("inventory/*") if path.stem not in project.corpora}
    for path in (path for path in superseded | partial | read if path.resolve() not in held):
        remove(path)
    yield from (
        f"The corpus {name} has left the config, so its cached sound and features were deleted."
        for name in sorted(gone)
    )
    studies = {path.name for rule in ("splits", "fit", "train") for path in (cache / rule).glob("*")}
    yield from (
        f"{cache}/*/{name} holds the fits of a study that has left the config."
        for name in sorted(studies - project.studies.keys())
    )
    for path in _left_over([Path(job.output.path) for job in project.jobs.results()]):
        keep = " Keep it: a sheet names files in it." * (path.resolve() in held)
        yield f"{path} is from an earlier config, and is no longer kept up to date.{keep}"


def _left_over(results: Collection[Path]) -> Iterator[Path]:
    """They may be all that is left of long work, or hold a user's own files, so they are kept."""
    made = {*results, *(parent for result in results for parent in result.parents)}
    found: set[Path] = set()
    for path in (each for place in _PLACES for each in sorted(Path(layout.RESULTS).glob(place))):
        ours = (layout.PUBLISHED / path.relative_to(layout.RESULTS)).exists() or path.is_dir()
        if ours and path not in made and not found.intersection(path.parents):
            found.add(path)
            yield path
