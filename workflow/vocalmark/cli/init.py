"""`vocalmark init`: a config to start from, and a sheet to fill in."""

import json
import os
import shlex
from pathlib import Path

from vocalmark import layout
from vocalmark.errors import UserError
from vocalmark.files import atomic

STARTERS = Path(__file__).with_name("starters")
HEADER = "recording,participant,audio,annotation,diagnosis,sex,age_months\n"
MOST_LISTED = 10


def init_project(folder: Path, example: str | None, source: Path | None) -> list[str]:
    config, sheet, name = folder / "config.yaml", folder / "recordings.csv", shlex.quote(str(folder))
    if os.path.lexists(config):
        raise UserError(f"{config} exists already, and is left as it is. Choose another folder.")
    if source and example == "demo":
        raise UserError(f"--from {source}: the demo makes its own recordings. Leave it out.")
    if source and not source.is_dir():
        raise UserError(f"--from {source}: there is no such folder. Correct it.")
    text = (
        layout.workflow_root() / "config.yaml"
        if example == "demo"
        else STARTERS / f"{example or 'project'}.yaml"
    ).read_text(encoding="utf-8")
    said = [f"Next: vocalmark run {name}"]
    if example and source:
        text = text.replace(
            "asdspeech: {}", f"asdspeech: {{folder: {json.dumps(str(source.resolve()), ensure_ascii=False)}}}"
        )
    elif not example:
        said = [*_start_sheet(sheet, source), f"Next: vocalmark check {name}"]
    _write(config, text)
    return [f"Wrote {config}.", *said]


def _start_sheet(sheet: Path, source: Path | None) -> list[str]:
    if source is None:
        if os.path.lexists(sheet):
            return [f"Kept {sheet} as the sheet."]
        _write(sheet, HEADER)
        return [f"Wrote {sheet}. Add a row for each recording."]
    from vocalmark.cli.draft import draft_sheet

    draft = draft_sheet(source, sheet)
    said = [
        f"Wrote {sheet}, with {len(draft.recordings)} recordings, {len(draft.paired)} of them with an "
        "annotation."
    ]
    if bare := len(draft.recordings) - len(draft.paired):
        said.append(
            f"A run will find who vocalizes when in the {bare} without one, with the shipped segmenter."
        )
    for files, why in (
        (draft.closed, "Folders that could not be opened, and are left out"),
        (draft.unpaired, "Possible annotations that are in no row"),
        (draft.ignored, "Files that are neither media nor annotations"),
    ):
        if files:
            more = ", ..." if len(files) > MOST_LISTED else ""
            names = ", ".join(str(path.relative_to(source.resolve())) for path in files[:MOST_LISTED])
            said.append(f"{why} ({len(files)}): {names}{more}")
    return [
        *said,
        "Fill in `participant`, the same id for all of a child's recordings, and the labels to predict.",
    ]


def _write(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8")
