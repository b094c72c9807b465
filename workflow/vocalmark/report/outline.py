"""The project in plain data, for the report and for `vocalmark check`. It holds no id and no path."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, TypedDict

from vocalmark.config.presets import load_preset, with_preset
from vocalmark.config.schema import Splits, Study
from vocalmark.corpus.inventory import Inventory
from vocalmark.features.catalogue import FEATURES
from vocalmark.features.encoders.checkpoints import is_local
from vocalmark.features.encoders.families import ALL_BLOCKS
from vocalmark.models.catalogue import MODELS
from vocalmark.models.spec import ALL_STEPS
from vocalmark.report.masking import Mask
from vocalmark.study.models import ModelPlan
from vocalmark.study.sample import Selection
from vocalmark.study.studies import StudyPlan

METHOD_KEYS = ("tasks", "models", "examples", "splits", "settings", "grid")
LOCAL_FOLDER = "a local folder"


class CorpusOutline(TypedDict):
    name: str
    synthetic: bool
    recordings: int
    participants: int
    children: int
    seconds: float
    annotated: int  # rows with an annotation, among which are the next three
    unchecked: int  # mostly automatic segments that came back from review
    corrected: int  # the same, where a person has made or reviewed most
    completed: int  # by the segmenter
    clips: int
    ready_made: int
    segmented: int
    shipped: bool  # else the segmenter is the lab's own
    kinds: bool  # a model gave the automatic segments their kinds
    answers: list[int]  # how many each segmented recording has, of those with any
    excluded: dict[str, int]
    skipped_annotation_rows: dict[str, int]
    columns: list[str]


class ModelOutline(TypedDict):
    name: str
    methods: str
    own_citations: list[str]
    settings: str
    cited: dict[str, list[str]]  # a sentence on each of its feature sets, with that one's citations
    pooled: bool
    adapts: bool
    grid: list[str]


class ShareOutline(TypedDict):
    name: str
    use: str
    recordings: int
    participants: int
    unscored: int  # of the recordings, those that have only answers
    left_out: dict[str, int]


class TaskOutline(TypedDict):
    name: str
    type: str
    target: str
    sum: list[str]
    classes: list[str]
    unit: str
    selection: Selection
    ready_made: bool
    models: list[ModelOutline]
    corpora: list[ShareOutline]


class StudyOutline(TypedDict):
    name: str
    preset: str | None
    corpus: str
    test_corpora: list[str]
    splits: Splits
    budget: str
    permutations: int
    seed: int
    synthetic: bool
    balanced_on: list[str]
    subgroups: list[list[str]]
    citation: str
    departures: list[str]
    changed: list[str]
    shrunk: list[str]
    analyses: list[str]
    notes: list[str]
    tasks: list[TaskOutline]


class Outline(TypedDict):
    corpora: list[CorpusOutline]
    studies: list[StudyOutline]


def outline_corpus(corpus: Inventory) -> CorpusOutline:
    entries, segmented = corpus.entries.values(), corpus.segmented.values()
    settled = corpus.entries.keys() - corpus.segmented.keys() - set(corpus.unchecked)
    return {
        "name": corpus.name,
        "synthetic": corpus.synthetic,
        "recordings": len(entries),
        "participants": len(corpus.participants),
        "children": len({entry.row.participant for entry in entries if entry.row.speaker in (None, "child")}),
        "seconds": round(sum(entry.duration for entry in entries), 3),
        "annotated": sum(bool(entry.row.annotation) for entry in entries),
        "unchecked": len(corpus.unchecked),
        "corrected": sum(
            any(s.source == "automatic" for s in corpus.entries[name].labels.segments) for name in settled
        ),
        "completed": sum(bool(entry.row.annotation) for entry in segmented),
        "clips": sum(bool(entry.row.speaker) for entry in entries),
        "ready_made": sum(bool(entry.row.features) for entry in entries),
        "segmented": len(segmented),
        "shipped": corpus.config.shipped,
        "kinds": bool(corpus.config.kinds),
        "answers": sorted(len(entry.labels.answers) for entry in segmented if entry.labels.answers),
        "excluded": _reworded(corpus.excluded, _mask(corpus)) if corpus.excluded else {},
        # A tier or a label is often a person's name.
        "skipped_annotation_rows": _reworded(
            corpus.skipped, lambda reason: re.sub(r"(?s)(?<= )'.*'", "[label]", reason)
        ),
        "columns": sorted(corpus.sheet.columns),
    }


def _mask(corpus: Inventory) -> Mask:
    rows = corpus.sheet.rows
    files = (path.stem for row in rows for path in (row.audio, row.features, row.annotation) if path)
    return Mask([*(name for row in rows for name in (row.recording, row.participant)), *files])


def _reworded(counts: Mapping[str, int], reword: Callable[[str], str]) -> dict[str, int]:
    found: Counter[str] = Counter()
    for reason, count in counts.items():
        found[reword(reason)] += count
    return dict(sorted(found.items()))


def outline_study(study: StudyPlan) -> StudyOutline:
    config, preset = study.config, load_preset(study.config.preset)
    tasks: list[TaskOutline] = []
    for name in config.tasks:
        parts = study.parts(name)
        task = parts[0]
        tasks.append(
            {
                "name": name,
                "type": task.type.name,
                "target": " + ".join(part.target.name for part in parts),
                "sum": study.sums.get(name, []),
                "classes": list(task.target.classes),
                "unit": task.unit,
                "selection": task.selection,
                "ready_made": task.ready_made,
                "models": [_model(study.models[task.name][model]) for model in study.model_names(name)],
                "corpora": [
                    {
                        "name": members.corpus.name,
                        "use": members.use,
                        "recordings": len(members.labels),
                        "participants": len(members.participants),
                        "unscored": len(members.unscored),
                        "left_out": dict(sorted(members.left_out.items())),
                    }
                    for members in task.members
                ],
            }
        )
    return {
        "name": study.name,
        "preset": config.preset,
        "corpus": config.corpus,
        "test_corpora": config.test_corpora,
        "splits": config.splits,
        "budget": config.budget,
        "permutations": config.permutations,
        "seed": config.seed,
        "synthetic": any(
            members.corpus.synthetic for task in study.tasks.values() for members in task.members
        ),
        "balanced_on": study.dealt.balanced,
        "subgroups": study.subgroups,
        "citation": preset.citation,
        "departures": [text for text in preset.departures if _concerns(text, study)],
        "changed": _changed(config),
        "shrunk": _shrunk(study),
        "analyses": list(dict.fromkeys(config.analyses)),
        "notes": study.notes,
        "tasks": tasks,
    }


def _concerns(departure: str, study: StudyPlan) -> bool:
    """A departure that names models holds only where one of them ran."""
    named = set(re.findall(r"\w+", departure)) & {
        name for name in MODELS if "_" in name or name in ("blstm", "gru", "siamese")
    }
    return not named or any(named & models.keys() for models in study.models.values())


def _changed(config: Study) -> list[str]:
    """The keys in which the study differs from its preset."""
    published = with_preset(Study.model_validate(config.model_dump(include={"corpus", "preset", "budget"})))
    return [key for key in METHOD_KEYS if config.preset and getattr(config, key) != getattr(published, key)]


def _shrunk(study: StudyPlan) -> list[str]:
    """The models, and the study's keys, that the quick budget changed."""
    if study.config.budget != "quick":
        return []
    models = (model for own in study.models.values() for model in own.values())
    keys = (
        f"the preset's {key}"
        for key in load_preset(study.config.preset).quick
        if key not in _changed(study.config)
    )
    return [*dict.fromkeys(model.name for model in models if model.spec.quick), *keys]


def _model(model: ModelPlan) -> ModelOutline:
    sets = [(FEATURES[how.features], how.settings) for how in model.reading.inputs.values()]
    searched = {key: f"one of {_words(values)}" for key, values in model.grid.items()}
    settings = {key: _words(value) for key, value in model.settings.items()} | searched
    described = {in_words(features.methods, own): list(features.citations) for features, own in sets}
    return {
        "name": model.name,
        "methods": in_words(model.spec.methods, settings),
        "own_citations": list(model.spec.citations),
        "settings": "; ".join(f"{key}: {value}" for key, value in settings.items()),
        "cited": described,
        "pooled": any(how.pooled for how in model.reading.inputs.values()),
        "adapts": model.spec.adapts,
        "grid": list(model.grid),
    }


def in_words(methods: str, settings: Mapping[str, Any]) -> str:
    """{blocks} and {batches} put `depth` and `steps` in words, as these can be so high as to be no limit."""
    words = {key: _words(value) for key, value in settings.items()}
    depth, steps = words.get("depth"), words.get("steps")
    return methods.format(
        **words,
        blocks="all its blocks" if depth == str(ALL_BLOCKS) else f"up to {depth} blocks",
        batches="in batches" if steps == str(ALL_STEPS) else f"of at most {steps} batches",
    )


def _words(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_words, value))
    if isinstance(value, str) and is_local(value):
        return LOCAL_FOLDER
    return f"{value:g}" if isinstance(value, float) else str(value)
