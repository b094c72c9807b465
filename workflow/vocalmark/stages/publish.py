"""A kept model as a bundle under results/models, with its model card."""

import shutil
from pathlib import Path
from typing import Any

import polars as pl

from vocalmark.card import model_card
from vocalmark.files import atomic, read_json
from vocalmark.manifest import MANIFEST, PARTS, write_manifest


def run(spec: dict[str, Any], output: Path) -> None:
    model, scores = spec["manifest"]["model"], Path(spec["scores"])
    statistics = pl.read_parquet(scores / "statistics.parquet").filter(
        model=model, subset="all", unit=spec["about"]["unit"]
    )
    audit = pl.read_parquet(scores / "audit.parquet").filter(model=model)
    # The widest, where several corpora were tested.
    reach = statistics.filter(statistic="prediction_interval")["value"].max()
    with atomic(output) as bundle:
        parts = []
        for task, fitted in spec["parts"].items():
            folder = shutil.copytree(fitted, bundle / PARTS / task if spec["sum"] else bundle)
            parts.append(read_json(folder / MANIFEST) | spec["manifest"] | {"task": task})
            write_manifest(folder, parts[-1])
        manifest = parts[0]
        if spec["sum"]:
            scales = [part["target"]["scale"] for part in parts]
            scale = [sum(ends) for ends in zip(*scales, strict=True)] if all(scales) else None
            target = {
                "name": " + ".join(part["target"]["name"] for part in parts),
                "classes": [],
                "scale": scale,
            }
            manifest = spec["manifest"] | {"target": target, "sum": list(spec["parts"])}
        write_manifest(
            bundle,
            manifest
            | {
                "prediction_interval": reach,
                "flagged": audit.filter(status="flagged")["check"].unique().sort().to_list(),
            },
        )
        card = model_card(manifest, parts, spec["about"], statistics.to_dicts(), audit.to_dicts())
        (bundle / "README.md").write_text(card, encoding="utf-8")
