"""vocalmark's own segmenter: who vocalizes in every 20 ms. This file is what it declares to the planner."""

from pathlib import Path

from vocalmark.models.spec import Input, ModelSpec, Settings, TaskType

DIARIZATION = "diarization"
SHIPPED = Path(__file__).parent / "shipped" / "bundle"  # the bundle that segments where no other is named


def _inputs(settings: Settings) -> dict[str, Input]:
    encoder = {name: settings[name] for name in ("encoder", "depth")}
    return {
        "frames": Input("frames", encoder),
        "remixed": Input("frames_remixed", encoder | {"copies": settings["copies"]}),
        "raised": Input("frames_raised", encoder),
    }


MODELS = {
    "frames": ModelSpec(
        implementation="vocalmark.segmenter.frames.model:Frames",
        inputs=_inputs,
        methods="A two-layer bidirectional LSTM of width {width} was trained for {epochs} epochs to tell "
        "silence, child, adult, overlap and the child's nonverbal sounds every 20 ms. Within each recording, "
        "speech was then clustered into two voices without labels, and each voice was named as a whole.",
        paper={
            "encoder": "openai/whisper-tiny",
            "depth": 2,  # blocks of the encoder
            "copies": 4,  # length of the remixes, in lengths of the annotation
            "width": 128,
            "epochs": 100,  # each a sample of at most 40 minutes
            "learning_rate": 0.004,
        },
        quick={"copies": 3, "width": 96, "epochs": 30},
        rows="recording",
        suits=(DIARIZATION,),
        torch=True,
        validates=False,
        scores_validation=False,
        seconds_per_row=lambda settings: settings["epochs"] / 10,
    ),
    "shipped": ModelSpec(
        implementation="vocalmark.segmenter.shipped.model:Shipped",
        inputs=lambda settings: {"spectra": Input("spectra")},
        methods="The two convolutional networks of vocalmark's shipped segmenter were tuned for up to "
        "{epochs} epochs on the training children's annotations and answers. The weights with the least "
        "error on the validation children were kept, which may be the untuned ones.",
        paper={"epochs": 20, "learning_rate": 0.0002},  # an epoch is a sample of 12 minutes
        quick={"epochs": 3},
        rows="recording",
        suits=(DIARIZATION,),
        torch=True,
        seconds_per_row=lambda settings: settings["epochs"] / 2,
        seconds_per_fit=lambda settings: settings["epochs"] * 15.0,
    ),
}

TASK_TYPES = [
    TaskType(
        DIARIZATION,
        "finds when the child and the adult vocalize",
        (
            *("identification_error", "detection_error", "f1_child", "f1_adult"),
            *("f1_overlap", "f1_nonverbal", "recall_cry", "recall_speech"),
        ),
        ("identification_error", "detection_error", "f1_child", "f1_adult"),
        ("identification_error", "detection_error"),
        figures="vocalmark.segmenter.agreement:blocks",
        fitter="vocalmark.segmenter.fitting:FrameFitter",
        scores="vocalmark.segmenter.scores:write_scores",
        timed=True,
        answers="vocalmark.segmenter.answering:Answerer",
        examples="the annotated spans of the recordings",
        methods=(
            "Segments were scored on annotated spans, with overlaps and no collar",
            "Bredin (2017). pyannote.metrics: a toolkit for reproducible evaluation, diagnostic, and error "
            "analysis of speaker diarization systems.",
        ),
    )
]
