"""The ASDSpeech search and ensemble, with each draw trained until it stops early. Prints the mean test r."""

import copy
import sys
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import torch
import yaml
from scipy.io import loadmat
from torch import nn
from torch.nn.functional import mse_loss

from vocalmark.models.catalogue import MODELS


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.convolutions = nn.Sequential(
            nn.Conv1d(49, 256, 3), nn.ReLU(), nn.MaxPool1d(3), nn.Conv1d(256, 256, 3), nn.ReLU()
        )
        self.dense = nn.Sequential(
            *(nn.Linear(256, 1024), nn.ReLU(), nn.Dropout(), nn.Linear(1024, 512), nn.ReLU(), nn.Dropout()),
            *(
                nn.Linear(512, 256),
                nn.ReLU(),
                nn.Linear(256, 128),
                nn.ReLU(),
                nn.Flatten(),
                nn.Linear(3840, 1),
            ),
        )
        for name, values in self.named_parameters():
            (nn.init.zeros_ if "bias" in name else nn.init.xavier_uniform_)(values)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.dense(self.convolutions(x.mT).mT)[:, 0]


def fit(
    x: torch.Tensor, y: torch.Tensor, held: np.ndarray, size: int, rate: float, settings: dict[str, Any]
) -> tuple[float, Network]:
    """The network at its best epoch, after its concordance on the `held` rows."""
    network, errors = Network(), []
    optimizer = torch.optim.RMSprop(network.parameters(), rate, alpha=0.9, eps=1e-7)
    for epoch in range(settings["epochs"]):
        network.train()
        for batch in torch.tensor(np.random.permutation(np.flatnonzero(~held))).split(size):
            optimizer.zero_grad()
            mse_loss(network(x[batch]), y[batch]).backward()
            optimizer.step()
        with torch.no_grad():
            guess = network.eval()(x[held])
        errors.append(mse_loss(guess, y[held]).nan_to_num(np.inf).item())
        if np.argmin(errors) == epoch:
            best, chosen = copy.deepcopy(network), guess
        elif epoch - np.argmin(errors) >= settings["patience"]:
            break
    covariance = torch.stack([chosen, y[held]]).cov(correction=0)
    concordance = 2 * covariance[0, 1] / (covariance.trace() + (chosen.mean() - y[held].mean()) ** 2)
    return concordance.nan_to_num(-1).item(), best


if __name__ == "__main__":
    project = Path(sys.argv[1])
    (study,) = yaml.safe_load((project / "config.yaml").read_text())["studies"].values()
    sheet = pl.read_csv(project / "recordings.csv")
    settings = {**MODELS["score_cnn"].paper, **study["settings"]["score_cnn"]}
    pairs = [(size, rate) for size in settings["batch_sizes"] for rate in settings["learning_rates"]]
    x = torch.tensor(np.array([np.stack(loadmat(f)["features"][:, 0]) for f in sheet["features"]])).float()
    test, scores = (sheet["split"] == "test").to_numpy(), []
    x = (x - x[~test].mean((0, 1, 2))) / x[~test].std((0, 1, 2))
    folds = np.random.permutation((~test).sum()) % settings["folds"]
    for task in study["tasks"].values():
        y, guesses = sheet[task["target"]].to_torch().float(), []
        for member in range(settings["members"]):
            draws = (pairs[n] for n in np.random.choice(len(pairs), settings["draws"], replace=False))
            data = x[~test, member % 5], y[~test] / y[~test].max(), folds == member % settings["folds"]
            _, network = max((fit(*data, *draw, settings) for draw in draws), key=lambda found: found[0])
            with torch.no_grad():
                guesses.append(network(x[test, member % 5]))
        scores.append(np.corrcoef(torch.stack(guesses).mean(0), y[test])[0, 1])
    print(np.mean(scores))
