"""nkululeko with eGeMAPS and an SVM, in an environment of its own, which is made on first use."""

import configparser
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import polars as pl

from benchmarks.timing import CHECKOUT, CORES, Cost, timed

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
    return _run(folder, {"train": train, "test": test})


def tested(folder: Path) -> pl.DataFrame:
    """`truth` and `predicted` for the test rows of the experiment in `folder`."""
    return pl.read_csv(next(folder.rglob("pred_*.csv"))).select("truth", "predicted")


def predict(folder: Path, rows: pl.DataFrame) -> Cost:
    """That experiment's model on these rows. Given as a further test set, they get all cores."""
    for kept in folder.glob("who/store/*new*"):
        kept.unlink()
    return _run(folder, {"new": rows}, tests="['new']")


def _run(folder: Path, tables: dict[str, pl.DataFrame], **data: str) -> Cost:
    for name, rows in tables.items():
        rows.select(file="audio", speaker="participant", who="speaker").write_csv(folder / f"{name}.csv")
    for name, role in (("train", "train"), ("test", "test"), ("new", "test")):
        data |= {name: str(folder / f"{name}.csv"), f"{name}.type": "csv", f"{name}.split_strategy": role}
    config = configparser.ConfigParser()
    config.read_dict(
        {
            "EXP": {"root": str(folder), "name": "who"},
            "DATA": {
                "databases": "['train', 'test']",
                "target": "who",
                "labels": "['adult', 'child']",
                **data,
            },
            "FEATS": {"type": "['os']", "scale": "standard"},
            "MODEL": {"type": "svm", "n_jobs": str(CORES), "class_weight": "True"},
        }
    )
    with (folder / "who.ini").open("w") as file:
        config.write(file)
    return timed(_python(), "-m", "nkululeko.nkululeko", "--config", "who.ini", cwd=folder)
