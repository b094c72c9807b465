"""The project in plain data, for the report and for `vocalmark check`. It holds no id and no path."""

from collections import Counter
from pathlib import Path
from typing import Any

from vocalmark.config.presets import load_preset
from vocalmark.features.catalogue import FEATURES
from vocalmark.plan.inventory import Inventory
from vocalmark.plan.models import ModelPlan
from vocalmark.plan.studies import StudyPlan


def outline_corpus(corpus: Inventory) -> dict[str, Any]:
    entries = corpus.entries.values()
    return {
        "name": corpus.name,
        "synthetic": corpus.synthetic,
        "recordings": len(entries),
        "participants": len(corpus.participants),
        "seconds": round(sum(entry.duration for entry in entries), 3),
        "annotated": sum(bool(entry.row.annotation) for entry in entries),
        "clips": sum(bool(entry.row.speaker) for entry in entries),
        "ready_made": sum(bool(entry.row.features) for entry in entries),
        "segmenter": bool(corpus.config.segmenter),
        "excluded": corpus.excluded,
        "skipped_annotation_rows": dict(
            sorted(sum((Counter(entry.skipped) for entry in entries), Counter()).items())
        ),
        "columns": sorted(corpus.sheet.columns),
    }


def outline_study(study: StudyPlan) -> dict[str, Any]:
    config, preset = study.config, load_preset(study.config.preset)
    tasks = []
    for name in config.tasks:
        parts = [study.tasks[part] for part in study.sums.get(name, [name])]
        task = parts[0]
        tasks.append(
            {
                "name": name,
                "type": task.type,
                "target": " + ".join(part.target["name"] for part in parts),
                "sum": study.sums.get(name, []),
                "classes": task.target["classes"],
                "unit": task.unit,
                "selection": task.selection,
                "models": [
                    _model(model)
                    for key, model in study.models[task.name].items()
                    if all(key in study.models[p.name] for p in parts)
                ],
                "corpora": [
                    {
                        "name": members.corpus.name,
                        "use": members.use,
                        "recordings": len(members.labels),
                        "participants": len(members.participants),
                        "left_out": dict(sorted(members.left_out.items())),
                    }
                    for members in task.members
                ],
            }
        )
    return {
        "name": study.name,
        **config.model_dump(
            mode="json",
            include={"preset", "corpus", "test_corpora", "splits", "budget", "permutations", "seed"},
        ),
        "synthetic": any(
            members.corpus.synthetic for task in study.tasks.values() for members in task.members
        ),
        "balanced_on": study.dealt.balanced,
        "subgroups": study.subgroups,
        "citation": preset.citation,
        "departures": preset.departures,
        "analyses": preset.analyses,
        "notes": study.notes,
        "tasks": tasks,
    }


def _model(model: ModelPlan) -> dict[str, Any]:
    sets = [(FEATURES[how["features"]], how["settings"]) for how in model.reading["inputs"].values()]
    searched = {key: f"one of {_words(values)}" for key, values in model.grid.items()}
    return {
        "name": model.name,
        "methods": model.spec.methods.format(
            **{key: _words(value) for key, value in model.settings.items()} | searched
        ),
        "features": [
            features.methods.format(**{key: _words(value) for key, value in own.items()})
            for features, own in sets
        ],
        "pooled": any(how["pooled"] for how in model.reading["inputs"].values()),
        "grid": model.grid,
        "citations": list(
            dict.fromkeys([*model.spec.citations, *(c for features, _ in sets for c in features.citations)])
        ),
    }


def _words(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_words, value))
    if isinstance(value, str) and Path(value).is_absolute():
        return Path(value).name
    return f"{value:g}" if isinstance(value, float) else str(value)
