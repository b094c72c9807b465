"""The `vocalmark` command. Each command imports what it needs only once it runs, so that --help is quick."""

import logging
import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from vocalmark.engine.garbage import collect_garbage_seldom
from vocalmark.errors import UserError, describe

app = typer.Typer(
    help=(
        "From recordings of children to segments, features, models and a report. For research, not diagnosis."
    ),
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
Project = Annotated[Path, Argument(metavar="DIR", help="The project's folder, which holds its config.yaml.")]
Speakers = Annotated[
    list[str] | None,
    Option(
        "--speaker",
        metavar="LABEL=WHO",
        help="What an annotation's label means, as in SPK_01=child. Repeatable.",
    ),
]
Answers = Annotated[
    Path | None, Option(metavar="FILE", help="Who is heard in single stretches: the questions, filled in.")
]


class Example(StrEnum):
    demo = "demo"
    asdspeech = "asdspeech"


@app.command("init")
def _init(
    directory: Project,
    example: Annotated[Example | None, Option(help="A project that runs as it is.")] = None,
    source: Annotated[
        Path | None,
        Option(
            "--from",
            metavar="FOLDER",
            help="Draft the sheet from these recordings. For asdspeech: a copy of the authors' files.",
        ),
    ] = None,
) -> None:
    """Write a commented project to start from. Nothing is overwritten."""
    from vocalmark.cli.init import init_project

    print(*init_project(directory, example and example.value, source), sep="\n")


@app.command("check")
def _check(directory: Project) -> None:
    """List every problem in a project, or sum up its cohort and the work ahead."""
    from vocalmark.cli.check import check_project

    print(*check_project(directory), sep="\n")


@app.command("run", context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def _run(context: typer.Context, directory: Project) -> None:
    """Run a project. Options after DIR go to Snakemake: --profile slurm, --cores 4, -n."""
    from vocalmark.cli.run import run_snakemake

    run_snakemake(directory, context.args)


@app.command("segment")
def _segment(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Audio or video files, or folders.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where the annotations, measures and questions go.")],
    answers: Answers = None,
    age: Annotated[float | None, Option(metavar="MONTHS", help="The child's age, for all the files.")] = None,
    model: Annotated[
        str | None, Option(metavar="BUNDLE", help="A segmenter of your own, in place of the shipped one.")
    ] = None,
    adapt: Annotated[
        Path | None, Option(metavar="ANNOTATION", help="Labels for about 30 s of the first recording.")
    ] = None,
    kinds: Annotated[
        Path | None, Option(metavar="BUNDLE", help="A bundle that tells speech from nonverbal sounds.")
    ] = None,
    encoder: Annotated[
        str | None,
        Option(
            metavar="FOLDER", help="Where the encoder of --model or --kinds lies, if it came from a folder."
        ),
    ] = None,
    speakers: Speakers = None,
    track: Annotated[int | None, Option(metavar="N", help="Which sound track of a video, from 1.")] = None,
    channel: Annotated[
        int | None, Option(metavar="N", help="One channel, from 1, in place of the mix.")
    ] = None,
) -> None:
    """Find when the child and the adult vocalize."""
    from vocalmark.cli.segment import segment_files
    from vocalmark.cli.segmenting import Options, bundle_of

    options = Options(bundle_of(model), adapt, kinds, encoder, _mapping(speakers), track, channel, age)
    print(*segment_files(paths, out, options, answers), sep="\n")


@app.command("predict")
def _predict(
    sheet: Annotated[Path, Argument(help="A sheet of the recordings to score.")],
    model: Annotated[Path, Option(metavar="BUNDLE", help="A folder from results/models.")],
    out: Annotated[Path, Option(metavar="FILE.csv", help="The table to write.")],
    segmenter: Annotated[
        str | None,
        Option(
            metavar="BUNDLE",
            help="Segments all that no annotation covers; `default` is the shipped one, and `none` segments "
            "nothing. Left out, the shipped one segments the rows with no annotation.",
        ),
    ] = None,
    answers: Answers = None,
    speakers: Speakers = None,
    encoder: Annotated[
        list[Path] | None,
        Option(metavar="FOLDER", help="Where a bundle's encoder lies, if it came from a folder. Repeatable."),
    ] = None,
) -> None:
    """Score new recordings with a bundle."""
    from vocalmark.cli.predict import predict_to_file

    said = predict_to_file(sheet, model, out, segmenter, _mapping(speakers), encoder or (), answers)
    print(*said, sep="\n")


def _mapping(pairs: list[str] | None) -> dict[str, str]:
    mapping = {}
    for pair in pairs or ():
        label, _, who = pair.rpartition("=")
        if not label or who not in ("child", "adult", "other", "ignore", "reviewed"):
            raise UserError(
                f"--speaker {pair}: give LABEL=child, LABEL=adult, LABEL=other, LABEL=ignore or "
                "LABEL=reviewed."
            )
        mapping[label] = who
    return mapping


def main() -> None:
    collect_garbage_seldom()
    # By default, torch's waiting threads spin for so long that on a busy machine they starve the working one.
    os.environ.setdefault("GOMP_SPINCOUNT", "20000")
    log = logging.getLogger("vocalmark")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    try:
        app()
    except UserError as error:
        sys.exit(describe(error))
    except OSError as error:
        sys.exit(
            f"Error: {error.filename or 'a file'}: {error.strerror or error}. Check the path, its "
            "permissions and the free space."
        )
