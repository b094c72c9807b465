"""A Siamese network on MFCCs: it learns an embedding from triplets, and classifies by distance in it."""

from dataclasses import replace

from vocalmark.models.spec import Input, ModelSpec

_PLAIN = ModelSpec(
    "vocalmark.models.siamese.model:Siamese",
    inputs=lambda settings: {"mfcc": Input("mfcc", {"seconds": settings["seconds"]})},
    methods="a Siamese network of dilated convolutions with squeeze-and-excitation on MFCCs, trained with a "
    "triplet loss (margin {margin}) on class-balanced batches of 20 random triplets, for at most {epochs} "
    "epochs of {steps} batches (patience {patience}), which classifies by L2 distance to embedded training "
    "examples",
    paper={
        "seconds": 1.0,
        "channels": 16,
        "dimensions": 32,
        "margin": 0.3,
        "learning_rate": 3e-3,
        "steps": 200,
        "epochs": 30,
        "patience": 6,
    },
    quick={"epochs": 8, "patience": 4},
    suits=("classification",),
    torch=True,
    holds_rows=True,
    seconds_per_fit=lambda settings: 0.005 * settings["epochs"] * settings["steps"],
)

MODELS = {
    "siamese": _PLAIN,
    "siamese_adapted": replace(
        _PLAIN,
        methods=f"{_PLAIN.methods}; 2, 4 or 6 triplets of each batch were anchored on up to 30 labelled "
        "examples of the tested corpus, which were removed from its test set",
        adapts=True,
    ),
}
