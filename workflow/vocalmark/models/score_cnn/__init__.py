"""The convolutional network of ASDSpeech, on 100 x 49 matrices of prosodic features."""

from vocalmark.models.spec import Input, ModelSpec, Settings


def _seconds_per_row(settings: Settings) -> float:
    searches = settings["members"] if settings["search_each"] else 1
    epochs = min(settings["epochs"], 6 * settings["patience"])
    return 0.003 * (settings["members"] * epochs + searches * settings["draws"] * 6)


MODELS = {
    "score_cnn": ModelSpec(
        "vocalmark.models.score_cnn.ensemble:ScoreCnn",
        inputs=lambda settings: {"matrices": Input("prosody_matrices")},
        methods="the ASDSpeech convolutional network on matrices of prosodic features, as the mean of "
        "{members} "
        "models (each trained on one of 5 matrices and 4 of {folds} folds of the training children), "
        "after a random "
        "search by concordance correlation over {draws} draws of batch size, learning rate and epochs (at "
        "most "
        "{epochs}, patience {patience}), in which poor draws were stopped early",
        paper={
            "members": 25,
            "folds": 5,
            "draws": 100,
            "search_each": True,
            "epochs": 2000,
            "patience": 20,
            "batch_sizes": [8, 16, 32, 64],
            "learning_rates": [1e-5, 1e-4, 1e-3, 1e-2, 1e-1],
        },
        quick={
            "members": 5,
            "draws": 3,
            "search_each": False,
            "epochs": 20,
            "patience": 6,
            "batch_sizes": [8, 16],
            "learning_rates": [1e-4, 3e-4, 1e-3],
        },
        rows="recording",
        torch=True,
        memory_mb=3500,  # the 100 draws of a search are alive side by side
        scores_validation=False,
        seconds_per_row=_seconds_per_row,
    )
}
