"""A project with awkward labels. The real code outlines it and scores its predictions, which are made up."""

import csv
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
import soundfile
import yaml

from vocalmark import layout
from vocalmark.evaluation.predictions import Predictions
from vocalmark.evaluation.statistics import Method, all_statistics, describe, differences
from vocalmark.evaluation.subsets import groupings
from vocalmark.evaluation.tables import AUDIT, COMPARISONS, STATISTICS
from vocalmark.features.prosody.summary import COLUMNS
from vocalmark.files import write_json
from vocalmark.layout import Output
from vocalmark.models.base import Target
from vocalmark.project.project import Project
from vocalmark.segmenter.fitting import AGREEING
from vocalmark.stages.publish import Publish
from vocalmark.stages.report import Report
from vocalmark.study.held_out import HeldOut
from vocalmark.tables.export import write_parquet

CLASSES = ["<script>alert(1)</script>", "=1+1"]
LEVELS = ["$x^$", "<img src=x onerror=alert(1)>", "W" * 90]
CHILDREN = [f"kid_{letter}zq" for letter in "abcdefghijkl"]
LEFT_OUT, TIER, LONE = "Ottoline", "Wilhelmina", "Zebedee"
REASONS = [f"{LEFT_OUT.upper()} cried; see KID-AZQ", "broken file /mnt/ward 7/take.wav, <b>twice</b>", "=2+2"]
ANALYSES = [
    "feature_correlations",
    "stability",
    "anova",
    "tsne",
    "f0_histogram",
    "rater_agreement",
    "adaptation",
]
NO_P = "No p: refitting would take too long."
STUDIES = {
    "scores": {
        "preset": "severity",
        "corpus": "clinic",
        "tasks": {"sa": {"target": "ados_sa"}},
        "models": ["linear_egemaps", "auto"],
        "splits": {"method": "kfold", "count": 3, "repeats": 2},
    },
    "groups": {
        "corpus": "clinic",
        "tasks": {"group": {"target": "group", "positive": CLASSES[1]}, "who": {"target": "diarization"}},
        "models": ["svm_egemaps", "linear_egemaps", "frames"],
        "subgroups": ["room"],
        "splits": {"method": "nested", "m": 2, "k": 2, "test_share": 0.3},
    },
}


def write(frame, pattern, **names):
    write_parquet(pl.DataFrame(frame), Path(pattern.format(**names)))


def published():
    """The made-up tables, each its own original."""
    source = Output("made_up", layout.RESULTS)
    names = [name for name in ("corpora", "studies", "provenance.json") if (source / name).exists()]
    return [Publish(source, name, str(source / name)) for name in names]


def write_report(outline):
    Report(outline, published(), templates="").run(Path(layout.RESULTS))


def make_project(folder):
    rng = np.random.default_rng(0)
    sheet = _sheet(folder, rng)
    config = {
        "corpora": {"clinic": {"recordings": "sheet.csv", "speakers": {TIER: "ignore"}}},
        "studies": STUDIES,
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    project = Project(folder, folder / "config.yaml")
    project.check()
    outline = project.outline
    write_corpus("clinic", sheet, rng)
    for study in outline["studies"]:
        _write_study(study, sheet, rng)
    outline["studies"][0]["analyses"] = ANALYSES
    outline["studies"][1]["analyses"] = ["stability"]  # which has no table
    _write_analyses(rng)
    return outline


def _sheet(folder, rng):
    soundfile.write(folder / "take.wav", rng.normal(0, 0.1, 32000), 16000)
    (folder / "take.txt").write_text(f"0.1\t0.6\tchild\n0.7\t0.9\t{TIER}\n1.0\t1.9\tadult\n")
    rows = [
        {
            "recording": f"tape-{child}-{visit}",
            "participant": child,
            "audio": str(folder / "take.wav"),
            "annotation": "take.txt",
            "exclude": "",
            "visit": visit,
            "sex": "fm"[number // 2 % 2],
            "age_months": 40.0 + 3 * number,
            "ados_sa": float(rng.integers(23)),
            "group": CLASSES[number % 2],
            "room": LEVELS[number % 3] if number else LONE,
            "synthetic": "yes",
        }
        for (number, child), visit in product(enumerate(CHILDREN), ["T1", "T2"])
    ]
    excluded = [
        rows[0] | {"recording": f"{LEFT_OUT}{number}", "participant": LEFT_OUT, "exclude": reason}
        for number, reason in enumerate(REASONS)
    ]
    with (folder / "sheet.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows + excluded)
    return pl.DataFrame(rows).drop("annotation", "exclude")


def write_corpus(name, sheet, rng, seconds=60.0, segments=20):
    """The first half of each recording is annotated. The first recording alone is clipped."""
    count, ids = len(sheet), sheet["recording"]
    quality = {"clipped": 0.02 * (np.arange(count) == 0), "snr_db": rng.uniform(15, 40, count)}
    facts = sheet.with_columns(duration=seconds, covered_duration=seconds, bandwidth_hz=7800.0, **quality)
    write(facts, layout.RECORDINGS, corpus=name)
    counts = {key: rng.integers(10, 40, count) for key in ("child_vocalizations", *AGREEING)}
    write({"recording": ids, **counts, "status": "ok", "doubt": 0.01}, layout.MEASURES, corpus=name)
    start = np.tile(np.arange(segments) * seconds / segments, count)
    spans = pl.DataFrame({"recording": ids[np.repeat(np.arange(count), segments)], "start": start})
    spans = spans.with_columns(
        end=start + rng.uniform(0.1, 0.9, len(start)) * seconds / segments,
        speaker=pl.Series(["child", "adult"])[rng.integers(2, size=len(start))],
        source=pl.Series(["annotation", "automatic"])[(start >= seconds / 2).astype(int)],
    )
    write(spans, layout.SEGMENTS, corpus=name)
    record = {
        "config": {"corpora": {name: {"recordings": str(Path.cwd() / "sheet.csv")}}},
        "versions": {"vocalmark": "1.2.3", "polars": pl.__version__},
        "code": "0123456789abcdef",
        "encoders": {
            str(Path.cwd()): f"{Path.cwd()}@feed",
            "openai/whisper-tiny": "openai/whisper-tiny@beef",
        },
        "bundles": {name: {}},
        "inputs": {name: {recording: {"sha256": "00"} for recording in ids}},
    }
    write_json(Path(layout.PROVENANCE), record)


def _write_study(study, sheet, rng):
    statistics, audit = [], []
    for task in study["tasks"]:
        names = {"study": study["name"], "task": task["name"]}
        rows = _diarization(names, rng) if task["type"] == "diarization" else _task(study, task, sheet, rng)
        statistics += [row | {"task": task["name"], "corpus": "clinic"} for row in rows]
    write(pl.DataFrame(statistics, schema=STATISTICS), layout.STATISTICS, study=study["name"])
    findings = {
        ("sa", "auto"): {"chance": "passed", "covariates": "passed", "site": "not_run"},
        ("sa", "linear_egemaps"): {"chance": "flagged"},
        ("group", "svm_egemaps"): {"chance": "passed", "background": "flagged", "covariates": "flagged"},
    }
    for (task, model), checks in findings.items():
        message = f"A finding about {LEVELS[1]}, in a sentence that is as long as most of them are."
        message += f" Too small to judge: room={LONE} (1)." * (task == "group")
        place = {
            "task": task,
            "model": model,
            "corpus": "clinic",
            "message": message,
            "detail": f"{CHILDREN[0]} = {CHILDREN[1]}",
        }
        audit += [place | {"check": check, "status": status} for check, status in checks.items()]
    write(pl.DataFrame(audit, schema=AUDIT), layout.AUDIT, study=study["name"])


def _task(study, task, sheet, rng):
    """Two runs of two examples per recording. The model that is not headlined scores best."""
    target, folder = (
        Target(tuple(task["classes"])),
        layout.SCORES.format(study=study["name"], task=task["name"]),
    )
    recording, run = np.tile(np.repeat(np.arange(len(sheet)), 2), 2), np.repeat([0, 1], 2 * len(sheet))
    child, labels = np.arange(len(sheet)) // 2, sheet[task["target"]]
    truth = (labels == target.classes[1] if target.classes else labels).to_numpy().astype(float)[recording]
    groups = list(groupings(study["subgroups"], sheet.to_dict(as_series=False), child))
    nested = study["splits"].method == "nested"
    place = sheet[recording].select("recording", "participant", corpus=pl.lit("clinic"), fold=0)
    place = place.with_columns(repeat=run * (not nested), split=run * nested)
    start = pl.Series(np.arange(len(run)) % 2, dtype=pl.Float64)
    place = place.with_columns(role=pl.lit("test"), start=start, end=start + 1, y=truth)
    held_out, found = {}, {}
    for model in (model["name"] for model in task["models"]):
        noise = rng.normal(0, 0.3 if model == "linear_egemaps" else 1.5, len(run))
        chance = 1 / (1 + np.exp(1 - 2 * truth + noise))
        output = np.column_stack([1 - chance, chance]) if target.classes else truth + 4 * noise
        outputs = {f"output_{n}": values for n, values in enumerate(output.reshape(len(run), -1).T)}
        held_out[model] = HeldOut(SimpleNamespace(target=target), place.with_columns(**outputs), None)
        predictions = Predictions(target, run, child[recording], child[recording], recording, truth, output)
        found[model] = predictions.per("recording")
        for row in all_statistics(predictions, groups, Method(20, 0), "recording"):
            yield (
                row
                | {"model": model}
                | ({"p": None, "note": NO_P} if model == "svm_egemaps" and row.get("p") else {})
            )
        for row in describe(found[model], Method(0, 0)):
            yield row | {"model": model, "subset": "validation", "unit": "recording", "note": None}
        further = {"model": model, "subset": "all", "unit": "recording", "n_participants": 12, "value": 0.4}
        yield further | {
            "statistic": "ppv" if target.classes else "retest_icc",
            "note": "At a prevalence of 2%." * len(target.classes[1:]),
        }
    for path, per_recording in ((layout.PREDICTIONS, False), (f"{folder}/recordings.parquet", True)):
        table = pl.concat(own.public(model, per_recording) for model, own in held_out.items())
        write(table, path, study=study["name"], task=task["name"])
    place = {"task": task["name"], "corpus": "clinic", **dict(zip(("model", "against"), found, strict=True))}
    compared = [row | place | {"unit": "recording"} for row in differences(*found.values(), 0)]
    write(pl.DataFrame(compared, schema=COMPARISONS), f"{folder}/comparisons.parquet")
    gain = {"baseline": 0.7, "baseline_p": 0.01, "gain": 0.1, "low": -0.1, "high": 0.3}
    write([place | {"check": "background", "statistic": "uar"} | gain], f"{folder}/baselines.parquet")
    if target.classes:
        bins = product(target.classes, [0.1, 0.4, 0.6, 0.9])
        write(
            [place | {"class": name, "predicted": p, "observed": p**2, "n": 6} for name, p in bins],
            f"{folder}/calibration.parquet",
        )


def _diarization(names, rng):
    place = {"model": "frames", "corpus": "clinic"}
    rows = [
        place
        | {
            "measure": measure,
            "annotated": true,
            "automatic": true + rng.normal(0, 4),
            "r": 0.9,
            "ccc": 0.8,
            "bias": -1.5,
        }
        for measure in AGREEING
        for true in rng.uniform(5, 40, 8)
    ]
    write(rows, layout.SCORES + "/agreement.parquet", **names)
    for statistic in (
        "identification_error",
        "detection_error",
        "f1_child",
        "f1_adult",
        "f1_overlap",
        "recall_cry",
    ):
        values = {"value": 0.17, "low": 0.12, "high": 0.21, "sd": 0.02, "n_participants": 8}
        yield place | values | {"subset": "all", "unit": "recording", "statistic": statistic}


def _write_analyses(rng):
    tested = {"low": 0.01, "high": 0.04, "p": 0.003}
    visits = {"task": "sa", "first_visit": "T1", "second_visit": LEVELS[0], "r": 0.8, "n_participants": 12}
    talk = [("child", "speech"), ("child", "nonverbal"), ("adult", "all")]
    tables = {
        "feature_correlations": [
            {
                "task": "sa",
                "feature": name,
                "r": r,
                "p": 0.5 - abs(r),
                "p_corrected": 0.52 - abs(r),
                "n_participants": 12,
            }
            for name, r in zip(COLUMNS, [float("nan"), *rng.uniform(-0.5, 0.5, 48)], strict=True)
        ],
        "stability": [
            visits | tested | {"first": x, "second": x + rng.normal()} for x in rng.uniform(0, 20, 12)
        ],
        "anova": [
            {
                "speaker": who,
                "kind": kind,
                "measure": measure,
                "level": level,
                "value": value,
                "f": 4.2,
                "p": 0.02,
            }
            for (who, kind), measure, level in product(talk, ["count", "mean_duration"], LEVELS)
            for value in rng.gamma(3, size=8)
        ],
        "tsne": [
            {"task": "sa", "model": "auto", "x": x + 3 * number, "y": y, "label": name}
            for number, name in enumerate(CLASSES)
            for x, y in rng.normal(size=(600, 2))
        ],
        "f0_histogram": [
            {
                "corpus": "clinic",
                "speaker": who,
                "low": low,
                "high": low + 20.0,
                "count": int(500 * np.exp(-(((low - f0) / 60) ** 2))),
            }
            for (who, f0), low in product([("child", 320), ("adult", 190)], np.arange(60.0, 600, 20))
        ],
        "rater_agreement": [
            {
                "corpus": "clinic",
                "statistic": "cohen_kappa",
                "raters": "1 and 2",
                "value": 0.81,
                "n_windows": 1200,
                "n_recordings": 4,
            }
        ],
        "adaptation": [
            {
                "task": "sa",
                "corpus": "clinic",
                "model": "siamese_adapted",
                "against": "siamese",
                "statistic": name,
            }
            | {
                "mean": 0.9,
                "sd": 0.02,
                "mean_against": 0.87,
                "sd_against": 0.03,
                "test": "wilcoxon",
                "test_statistic": 12.0,
            }
            | {"shapiro_p": 0.01, "p_bonferroni": 0.021, "n_runs": 20, **tested}
            for name in ("balanced_accuracy", "mcc")
        ],
    }
    for name, rows in tables.items():
        write(rows, layout.ANALYSIS, study="scores", analysis=name)
