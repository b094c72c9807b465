"""The jobs that turn a study's fits into its tables and bundles."""

from collections.abc import Mapping
from typing import Any

from vocalmark import layout
from vocalmark.labels import DIARIZATION, as_covariate
from vocalmark.plan.audit_jobs import AuditJobs
from vocalmark.plan.corpus_jobs import voiced
from vocalmark.plan.fit_jobs import FitJobs
from vocalmark.plan.jobs import Cost, Job, outputs_of


def add_study(fits: FitJobs, audits: AuditJobs, outline: Mapping[str, Any]) -> None:
    study, jobs, wildcards = fits.study, fits.jobs, {"study": fits.study.name}
    designs = {name: fits.design(task) for name, task in study.tasks.items()}
    cut = [job for task in study.tasks.values() for job in fits.cut(task)]
    jobs.add("split_table", layout.SPLITS, wildcards, {"designs": designs}, cut)
    scores = {name: _score(fits, audits, name) for name in study.config.tasks}
    spec = {"scores": [job.outputs[1] for job in scores.values()]}
    jobs.add("study_tables", layout.STUDY_TABLES, wildcards, spec, scores.values())
    for task in outline["tasks"]:
        for model in task["models"]:
            if not study.models[study.parts(task["name"])[0].name][model["name"]].borrowed_from:
                about = {key: outline[key] for key in ("synthetic", "budget", "citation")} | {
                    "method": outline["splits"]["method"]
                }
                _bundle(
                    fits,
                    task["name"],
                    model["name"],
                    scores[task["name"]],
                    about | {"unit": task["unit"], **model},
                )


def _score(fits: FitJobs, audits: AuditJobs, name: str) -> Job:
    study, parts = fits.study, fits.study.parts(name)
    models = study.model_names(name)
    fitted = {model: [fits.of(part, study.models[part.name][model]) for part in parts] for model in models}
    columns = sorted({column for columns in study.subgroups for column in columns})
    tested = [members for members in parts[0].members if members.use != "pretrain"]
    audit, needs = audits.plan(parts, models)
    spec = {
        "task": name,
        "designs": [fits.design(part) for part in parts],
        "models": models,
        "fits": {model: [outputs_of(jobs) for jobs in per_part] for model, per_part in fitted.items()},
        "unit": parts[0].unit,
        "subgroups": study.subgroups,
        "columns": columns,
        "values": {
            m.corpus.name: {
                e.row.recording: [as_covariate(c, e.row.values.get(c)) for c in columns] for e in m.entries
            }
            for m in tested
        },
        "permutations": study.config.permutations,
        "prevalence": study.config.prevalence,
        "audit": audit,
    }
    needs += fits.cut(parts[0])
    needs += [job for per_part in fitted.values() for jobs in per_part for job in jobs]
    rows = sum(
        voiced(entry, parts[0].selection["speakers"])[0] for members in tested for entry in members.entries
    )
    size = rows * len(models) * max(study.config.splits.repeats, len(study.dealt.runs) / 5)
    return fits.jobs.add(
        "score_frames" if parts[0].type == DIARIZATION else "score",
        [layout.PREDICTIONS, layout.SCORES],
        {"study": study.name, "task": name},
        spec,
        needs,
        cost=Cost(3 + size / 2000, 1500 + size / 200),
    )


def _bundle(fits: FitJobs, name: str, model: str, score: Job, about: dict[str, Any]) -> None:
    study, parts = fits.study, fits.study.parts(name)
    kept = {part.name: fits.kept(part, study.models[part.name][model]) for part in parts}
    wildcards = {"study": study.name, "task": name, "model": model}
    spec = {
        "manifest": wildcards | {"synthetic": about["synthetic"], "ready_made": parts[0].ready_made},
        "parts": {part: folder for part, (_, folder) in kept.items()},
        "sum": name in study.sums,
        "scores": score.outputs[1],
        "about": about | {"holds_rows": study.models[parts[0].name][model].spec.holds_rows},
    }
    fits.jobs.add(
        "publish", layout.BUNDLE, wildcards, spec, [score, *(job for job, _ in kept.values())], cost=Cost(1)
    )
