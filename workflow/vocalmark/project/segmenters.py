"""The bundles that segment a corpus: the shipped one, other ready ones, or those that a study makes."""

import os
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from vocalmark import layout
from vocalmark.bundle.folder import Bundle
from vocalmark.config.schema import NO_SEGMENTER
from vocalmark.corpus.inventory import Inventory
from vocalmark.errors import UserError
from vocalmark.segmenter import DIARIZATION, SHIPPED
from vocalmark.study.studies import StudyPlan

USES = {"segmenter": DIARIZATION, "kinds": "kind"}  # the target that each key asks for


def bundles_of(corpus: Inventory, folder: Path) -> dict[str, Path]:
    """The shipped one only if it has work."""
    config = corpus.config
    if config.segmenter == NO_SEGMENTER or (config.shipped and not corpus.segmented):
        return {}
    named = {key: folder / Path(path).expanduser() for key in USES if (path := getattr(config, key))}
    return named | {"segmenter": SHIPPED} if config.shipped else named


def waits_for_a_study(corpus: Inventory, folder: Path, root: Path, studies: Collection[str]) -> bool:
    places = (made_here(path, root) for path in bundles_of(corpus, folder).values())
    return any(place and place[0] in studies for place in places)


def made_here(path: Path, root: Path) -> tuple[str, ...]:
    """The study, task and model, if the path is where this project publishes a bundle."""
    parts = Path(os.path.relpath(path, root)).parts
    return parts[2:] if len(parts) == 5 and parts[:2] == Path(layout.BUNDLE).parts[:2] else ()


def check_bundle(
    key: str,
    path: Path,
    root: Path,
    studies: Mapping[str, StudyPlan],
    encoders: list[Path],
    waits: Callable[[Inventory], bool],
) -> None:
    place = made_here(path, root)
    if not place or place[0] not in studies:
        Bundle.open(path).require(USES[key], f"`{key}`").with_encoders(encoders)
        return
    study, task, model = studies[place[0]], place[1], place[2]
    if (
        model not in study.models.get(task, {})
        or study.tasks[task].target.name != USES[key]
        or study.models[task][model].borrowed_from
    ):
        raise UserError(
            f"the study '{study.name}' makes no bundle {path} with the target '{USES[key]}'. Correct the "
            "task or the model."
        )
    for members in (members for task in study.tasks.values() for members in task.members):
        if waits(members.corpus):
            raise UserError(
                f"the study '{study.name}' makes this bundle from the corpus '{members.corpus.name}', which "
                "itself waits for a bundle of this project. List the annotated recordings as a corpus of "
                "their own, and train on that."
            )
