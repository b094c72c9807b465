"""Whether p values and intervals mean what they say, on simulated cohorts with many rows per child.

They go through the pipeline's own splits, fits, shuffles and statistics; only the features are made up.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from vocalmark.config.schema import Splits
from vocalmark.evaluation.audit import result_of
from vocalmark.evaluation.statistics import Method, Row
from vocalmark.files import write_json
from vocalmark.ingest import to_json
from vocalmark.models.base import Rows, Training
from vocalmark.models.catalogue import MODELS
from vocalmark.recording import Recording
from vocalmark.splits import TEST, Units, make_runs
from vocalmark.stages.dataset import Dataset, Part
from vocalmark.stages.fitted import Fitted
from vocalmark.stages.fitter import Fitter

CHILDREN, ROWS_EACH, FEATURES = 40, 5, 20


def draw(rng: np.random.Generator, children: int, classify: bool, effect: float) -> Rows:
    """Each child has a voice of its own, which its rows share: what makes splits by row leak."""
    y = np.arange(children) % 2 if classify else rng.normal(size=children)
    voice = rng.normal(size=(children, FEATURES))
    voice[:, :5] += effect * (2 * y - 1 if classify else y)[:, None]
    child = np.arange(children).repeat(ROWS_EACH)
    return Rows({"x": voice[child] + 0.5 * rng.normal(size=(len(child), FEATURES))}, child, y[child])


def study(seed: int, classify: bool, effect: float, repeats: int, permutations: int) -> tuple[Row, float]:
    """The study's headline result, and what its fitted models score on 2,000 new children."""
    rng = np.random.default_rng([seed, classify])
    rows = draw(rng, CHILDREN, classify, effect)
    y = rows.y[::ROWS_EACH]
    runs = make_runs(
        Units(y) if classify else Units(np.zeros(CHILDREN, int), [y]), Splits(repeats=repeats), seed
    )

    class Simulated(Fitter):
        def inputs(self, part: Part) -> Rows:
            return Rows(rows.inputs, np.arange(len(rows)))

    with TemporaryDirectory() as folder:
        names = [f"{number:04}" for number in range(len(rows))]
        write_json(Path(folder, "cut.json"), [to_json(Recording(name, None, 0.0)) for name in names])
        members = [
            [name, str(child), child, label]
            for name, child, label in zip(names, rows.child.tolist(), rows.y.tolist(), strict=True)
        ]
        design: dict[str, Any] = {
            "target": {"name": "y", "classes": ["a", "b"] if classify else [], "scale": None},
            "selection": {
                "cut": {"cut": "recordings"},
                "speakers": [],
                "overlaps": True,
                "predict": "recording",
            },
            "corpora": [
                {
                    "name": "own",
                    "use": "own",
                    "cut": [f"{folder}/cut.json"],
                    "recordings": members,
                    "visits": [0] * len(members),
                }
            ],
            "runs": [run._asdict() | {"roles": "".join(map(str, run.roles))} for run in runs],
            "method": "kfold",
            "adapts": False,
            "seed": seed,
        }
        spec = dict.fromkeys(("settings", "encoders", "grid", "validates", "pretrains", "adapts"), ()) | {
            "kept": None
        }
        spec |= {
            "settings": {},
            "reading": {"per_recording": True},
            "implementation": MODELS["auto"].implementation,
        }
        fitter = Simulated(spec | {"scratch": folder, "permutations": permutations}, Dataset(design))
        for number in range(len(runs)):
            Path(folder, str(number)).mkdir()
            fitter.fit_run(number, Path(folder, str(number)))
        result = result_of(Fitted.read(design, [folder]).predictions(["own"]), Method(permutations, seed))
    new, scores = draw(rng, 2000, classify, effect), []
    for run in runs[:5] if effect else ():
        model = fitter.kind(fitter.target, {})
        model.fit(Training(rows.take(np.flatnonzero(run.roles[rows.child] != TEST)), rows))
        output = model.predict(new)
        scores.append(
            (output.argmax(axis=1) == new.y).mean() if classify else np.corrcoef(output, new.y)[0, 1]
        )
    return result, float(np.mean(scores or [np.nan]))


def rejections(cohorts: int, classify: bool, repeats: int = 1, permutations: int = 199) -> float:
    return float(
        np.mean(
            [study(seed, classify, 0.0, repeats, permutations)[0]["p"] <= 0.05 for seed in range(cohorts)]
        )
    )


def coverage(cohorts: int, classify: bool, effect: float = 0.6) -> float:
    studies = (study(seed, classify, effect, 1, 0) for seed in range(cohorts))
    return float(np.mean([result["low"] <= truth <= result["high"] for result, truth in studies]))


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 300
    print(f"{count} cohorts of {CHILDREN} children with {ROWS_EACH} rows each, 5-fold, `auto`")
    for classes in (True, False):
        rejected = ", ".join(f"{rejections(count, classes, repeats):.1%}" for repeats in (1, 3))
        covered = ", ".join(f"{coverage(count, classes, effect=effect):.1%}" for effect in (0.3, 0.6, 1.0))
        print(f"{'UAR' if classes else 'r'}: a null is rejected in {rejected} (1 and 3 repeats)", flush=True)
        print(f"  intervals cover a weak, a middling and a strong effect in {covered}", flush=True)
