"""A GRU with dense layers on ComParE functionals."""

from dataclasses import replace

from vocalmark.models.rebalancing import METHODS
from vocalmark.models.spec import ALL_STEPS, Input, ModelSpec, Settings

CITATION = (
    "Al Futaisi, Schuller, Ringeval and Pantic (2025). The Noor Project: fair transformer transfer learning "
    "for autism spectrum disorder recognition from speech."
)
_NETWORK = (
    "a GRU and {layers} dense layers of {width} units on the 6,373 standardised ComParE 2016 functionals, "
    "read as one step (dropout {dropout}; resampling: {resampling}; Adam at {learning_rate} with L2 penalty "
    "{weight_decay}; up to {epochs} epochs {batches} of {batch_size}; patience {patience})"
)
_PAPER = {
    "width": 1024,
    "layers": 5,
    "dropout": 0.3,
    "resampling": "repeat",
    "learning_rate": 1e-3,
    "weight_decay": 1e-4,
    "batch_size": 128,
    "epochs": 100,
    "steps": ALL_STEPS,
    "patience": 10,
}
_QUICK = {"width": 128, "batch_size": 32, "epochs": 12, "steps": 100, "patience": 4}


def _seconds_per_row(settings: Settings) -> float:
    epochs = min(settings["epochs"], 2 * settings["patience"]) + settings.get("pretrain_epochs", 0)
    return 4e-6 * settings["width"] * epochs


_GRU = ModelSpec(
    "vocalmark.models.gru.model:Gru",
    inputs=lambda settings: {"compare": Input("compare")},
    methods=_NETWORK,
    paper=_PAPER,
    quick=_QUICK,
    choices={"resampling": METHODS},
    torch=True,
    memory_mb=3000,
    seconds_per_row=_seconds_per_row,
    citations=(CITATION,),
)

MODELS = {
    "gru": _GRU,
    "gru_pretrained": replace(
        _GRU,
        implementation="vocalmark.models.gru.model:PretrainedGru",
        methods=_NETWORK + ", first trained on a second corpus for {pretrain_epochs} epochs and then given a "
        "new output layer",
        paper=_PAPER | {"pretrain_epochs": 10},
        quick=_QUICK | {"pretrain_epochs": 2},
        pretrains=True,
    ),
}
