"""nkululeko with eGeMAPS and an SVM, in an environment of its own, which is made on first use."""

import configparser
import os
import secrets
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import polars as pl

from benchmarks.timing import CHECKOUT, Cost, timed

ENVIRONMENT = CHECKOUT / ".venv-nkululeko"
REQUIREMENTS = ("nkululeko==1.14.1", "torch==2.13.0")


@cache
def _python() -> Path:
    python, installed = ENVIRONMENT / "bin" / "python", ENVIRONMENT / "installed"
    if not installed.exists():
        subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *REQUIREMENTS], check=True)
        # The first import compiles code, which no user waits for twice.
        subprocess.run([python, "-c", "import nkululeko.nkululeko"], check=True)
        installed.touch()
    return python


def experiment(folder: Path, train: pl.DataFrame, test: pl.DataFrame) -> Cost:
    """From the files of these rows of a sheet to its report."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return _run(folder, _table(folder, "train", train, "train") | _table(folder, "test", test, "test"))


def predict(folder: Path, rows: pl.DataFrame) -> tuple[Cost, pl.Series]:
    """The classes that the experiment in `folder` gives to these rows, by way of a further test set."""
    name = f"new{secrets.token_hex(4)}"  # it keeps features by their table's name
    cost = _run(folder, _table(folder, name, rows, "test") | {"tests": str([name])})
    return cost, pl.read_csv(next(folder.rglob(f"*{name}*_predictions.csv")))["predicted"]


def _table(folder: Path, name: str, rows: pl.DataFrame, role: str) -> dict[str, str]:
    rows.select(file="audio", speaker="participant", who="speaker").write_csv(folder / f"{name}.csv")
    return {name: str(folder / f"{name}.csv"), f"{name}.type": "csv", f"{name}.split_strategy": role}


def _run(folder: Path, tables: dict[str, str]) -> Cost:
    config = configparser.ConfigParser()
    config.read_dict(
        {
            "EXP": {"root": str(folder), "name": "who"},
            "DATA": {"databases": "['train', 'test']", "target": "who", "labels": "['adult', 'child']"}
            | tables,
            "FEATS": {"type": "['os']", "scale": "standard"},
            "MODEL": {"type": "svm", "n_jobs": str(os.cpu_count()), "class_weight": "True"},
        }
    )
    with (folder / "who.ini").open("w") as file:
        config.write(file)
    return timed(_python(), "-m", "nkululeko.nkululeko", "--config", "who.ini", cwd=folder)
