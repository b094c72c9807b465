"""The jobs of one study: splits, fits, scores, analyses and bundles."""

import math
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

import numpy as np

from vocalmark import layout
from vocalmark.plan.corpus_jobs import CorpusJobs, Request, download_jobs, voiced
from vocalmark.plan.jobs import Cost, Job, Jobs, outputs_of
from vocalmark.plan.models import ModelPlan
from vocalmark.plan.splitting import CROSS_VALIDATED, unit_numbers
from vocalmark.plan.studies import StudyPlan
from vocalmark.plan.tasks import Members, TaskPlan

ONE_JOB = 120.0  # s; a model whose fits take less in all gets one job


class StudyJobs:
    def __init__(self, jobs: Jobs, study: StudyPlan, corpora: Mapping[str, CorpusJobs]) -> None:
        self.jobs, self.study, self.corpora, self.config = jobs, study, corpora, study.config
        self.cross_validated = self.config.splits.method in CROSS_VALIDATED
        self._designs: dict[str, str] = {}
        self._fits: dict[tuple[str, str], list[Job]] = {}
        for name, task in study.tasks.items():
            for model in study.models[name].values():
                for corpus, _, request in self._requests(task, model):
                    corpus.ask(request, task.selection["speakers"])

    def _requests(self, task: TaskPlan, model: ModelPlan) -> Iterator[tuple[CorpusJobs, str, Request]]:
        for members in task.members:
            if members.use != "pretrain" or model.spec.pretrains:
                for key, how in model.reading["inputs"].items():
                    yield self.corpora[members.corpus.name], key, Request.of(how, task.selection["cut"])

    def _cut(self, task: TaskPlan) -> list[Job]:
        return [job for members in task.members for job in self.corpora[members.corpus.name].cut]

    def design(self, task: TaskPlan) -> str:
        """All that decides which rows a fit sees, shared by the task's models."""
        if task.name not in self._designs:
            dealt, splits = self.study.dealt, self.config.splits
            design = {
                "target": task.target,
                "selection": task.selection,
                "corpora": [self._members(task, members) for members in task.members],
                "runs": [run._asdict() | {"roles": _digits(run.roles)} for run in dealt.runs],
                "final": {"repeat": 0, "split": len(dealt.runs), "fold": 0, "roles": _digits(dealt.final)},
                "method": splits.method,
                "test_examples": splits.test_examples,
                "adapts": any(model.spec.adapts for model in self.study.models[task.name].values()),
                "seed": self.config.seed,
            }
            self._designs[task.name] = self.jobs.share(design)
        return self._designs[task.name]

    def _members(self, task: TaskPlan, members: Members) -> dict[str, Any]:
        units = (
            self.study.dealt.unit_of
            if members.use == "own"
            else unit_numbers(members.entries, self.config.splits.group)
        )
        # A child's recordings go in the order of its visits, which is how shuffles pair them.
        rows = sorted(
            (entry.row for entry in members.entries),
            key=lambda row: (row.participant, str(row.values.get("visit"))),
        )
        return {
            "name": members.corpus.name,
            "use": members.use,
            "target": members.target,
            "cut": outputs_of(self.corpora[members.corpus.name].cut),
            "recordings": [
                [
                    row.recording,
                    row.participant,
                    units[row.recording],
                    0 if task.of_examples else members.labels[row.recording][0],
                ]
                for row in rows
            ],
        }

    def fits(self, task: TaskPlan, model: ModelPlan) -> list[Job]:
        """The last one saves the model that is kept."""
        if (task.name, model.name) not in self._fits:
            self._fits[task.name, model.name] = self._plan_fits(task, model)
        return self._fits[task.name, model.name]

    def kept_run(self, model: ModelPlan) -> int | str:
        return "final" if self.cross_validated and not model.spec.adapts else 0

    def _plan_fits(self, task: TaskPlan, model: ModelPlan) -> list[Job]:
        features: dict[str, dict[str, list[str]]] = {members.corpus.name: {} for members in task.members}
        extracted = []
        for corpus, key, request in self._requests(task, model):
            extracted += corpus.extracted(request)
            features[corpus.corpus.name][key] = outputs_of(corpus.extracted(request))
        encoders = download_jobs(
            self.jobs, model.settings, *(how["settings"] for how in model.reading["inputs"].values())
        )
        validates = model.spec.validates or bool(model.grid)
        refits = model.spec.refits and self.cross_validated and not model.grid
        spec = {
            "where": f"study '{self.study.name}', task '{task.name}', model '{model.name}'",
            "design": self.design(task),
            "implementation": model.spec.implementation,
            "settings": model.settings,
            "grid": model.grid,
            "reading": model.reading,
            "features": features,
            "encoders": {name: job.output for name, job in encoders.items()},
            "validates": validates,
            "scores_validation": model.spec.scores_validation and task.type != "diarization",
            "pretrains": model.spec.pretrains,
            "adapts": model.spec.adapts,
            "permutations": self.config.permutations if refits else 0,
            "kept": self.kept_run(model),
        }
        rows = len(task.own.labels)
        if not model.reading["per_recording"]:
            rows = int(
                sum(
                    voiced(entry, task.selection["speakers"])[task.selection["cut"]["cut"] != "utterances"]
                    for entry in task.own.entries
                )
            )
        elif task.type == "diarization":
            rows = int(sum(entry.duration for entry in task.own.entries) / 60)
        seconds = rows * model.spec.seconds_per_row(model.settings) * math.prod(map(len, model.grid.values()))
        mapped = any(how["sequence"] for how in model.reading["inputs"].values())
        memory = model.spec.memory_mb + min(
            sum(job.cost.disk_mb for job in extracted) * 12, 8000 if mapped else math.inf
        )
        return [
            self.jobs.add(
                "fit_frames" if task.type == "diarization" else "fit",
                layout.TRAINED if model.spec.torch else layout.FITTED,
                {"study": self.study.name, "task": task.name, "model": model.name},
                spec | {"runs": runs},
                [*self._cut(task), *extracted, *encoders.values()],
                code=[model.spec.implementation.partition(":")[0]],
                cost=Cost(3 + seconds * len(runs), memory, fits=len(runs)),
            )
            for runs in self._share_out(model, seconds)
        ]

    def _share_out(self, model: ModelPlan, seconds: float) -> list[list[int | str]]:
        """The runs of each job: all in one, or an outer split to each."""
        runs, nested = self.study.dealt.runs, self.config.splits.method == "nested"
        by_split = groupby(range(len(runs)), lambda number: runs[number].split if nested else number)
        groups: list[list[int | str]] = [list(numbers) for _, numbers in by_split]
        groups = [*groups, ["final"]] if self.kept_run(model) == "final" else groups[::-1]
        if seconds * len(runs) < (ONE_JOB / 8 if model.spec.torch else ONE_JOB):
            return [[number for group in groups for number in group]]
        return groups

    def kept(self, task: TaskPlan, model: ModelPlan) -> tuple[Job, str]:
        job = self.fits(task, model)[-1]
        return job, f"{job.output}/{self.kept_run(model)}/model"

    def parts(self, name: str) -> list[TaskPlan]:
        return [self.study.tasks[part] for part in self.study.sums.get(name, [name])]

    def model_names(self, name: str) -> list[str]:
        return [
            model
            for model in self.config.models
            if all(model in self.study.models[part.name] for part in self.parts(name))
        ]

    def score(self, name: str) -> Job:
        parts = self.parts(name)
        fits = {
            model: [self.fits(part, self.study.models[part.name][model]) for part in parts]
            for model in self.model_names(name)
        }
        columns = sorted({column for columns in self.study.subgroups for column in columns})
        tested = [members for members in parts[0].members if members.use != "pretrain"]
        spec = {
            "task": name,
            "designs": [self.design(part) for part in parts],
            "fits": {model: [outputs_of(jobs) for jobs in per_part] for model, per_part in fits.items()},
            "models": list(fits),
            "unit": parts[0].unit,
            "subgroups": self.study.subgroups,
            "values": {
                m.corpus.name: {e.row.recording: [e.row.values.get(c) for c in columns] for e in m.entries}
                for m in tested
            },
            "columns": columns,
            "permutations": self.config.permutations,
        }
        needs = [job for per_part in fits.values() for jobs in per_part for job in jobs]
        rows = sum(
            voiced(entry, parts[0].selection["speakers"])[0]
            for members in tested
            for entry in members.entries
        )
        size = rows * len(fits) * self.config.splits.repeats
        outputs, wildcards = [layout.PREDICTIONS, layout.SCORES], {"study": self.study.name, "task": name}
        stage = "score_frames" if parts[0].type == "diarization" else "score"
        return self.jobs.add(
            stage, outputs, wildcards, spec, needs, cost=Cost(5 + size / 2000, 1500 + size / 200)
        )

    def add_all(self) -> None:
        wildcards, tasks = {"study": self.study.name}, self.study.tasks
        designs = {name: self.design(task) for name, task in tasks.items()}
        cut = [job for task in tasks.values() for job in self._cut(task)]
        self.jobs.add("split_table", layout.SPLITS, wildcards, {"designs": designs}, cut)
        scores = {name: self.score(name) for name in self.config.tasks}
        spec = {"scores": [job.outputs[1] for job in scores.values()]}
        self.jobs.add(
            "study_tables", [layout.STATISTICS, layout.STATISTICS_CSV], wildcards, spec, scores.values()
        )
        for name, score in scores.items():
            for model in self.model_names(name):
                self._bundle(name, model, score)

    def _bundle(self, name: str, model: str, score: Job) -> None:
        kept = {part.name: self.kept(part, self.study.models[part.name][model]) for part in self.parts(name)}
        spec = {
            "manifest": {"study": self.study.name, "task": name, "model": model},
            "parts": {part: folder for part, (_, folder) in kept.items()},
            "sum": name in self.study.sums,
            "synthetic": self.study.corpus.synthetic,
            "ready_made": self.parts(name)[0].ready_made,
        }
        self.jobs.add(
            "publish",
            layout.BUNDLE,
            spec["manifest"],
            spec,
            [score, *(job for job, _ in kept.values())],
            cost=Cost(1),
        )  # type: ignore[arg-type]


def _digits(roles: np.ndarray) -> str:
    return "".join(map(str, roles.tolist()))
