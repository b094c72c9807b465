"""All the jobs of a project, stage by stage."""

from itertools import chain

from vocalmark.bundle.card import About
from vocalmark.features.encoders.checkpoints import pin, portable
from vocalmark.features.encoders.folders import named_in
from vocalmark.models.spec import Input
from vocalmark.project.project import Project, tables_of
from vocalmark.project.segmenters import bundles_of, made_here
from vocalmark.report.outline import StudyOutline
from vocalmark.stages.analyse import plan_analysis
from vocalmark.stages.audit import plan_audit
from vocalmark.stages.bundle import plan_bundle
from vocalmark.stages.corpora import CorpusJobs, plan_corpus
from vocalmark.stages.extract import plan_features
from vocalmark.stages.fit import plan_kept
from vocalmark.stages.job import Jobs
from vocalmark.stages.provenance import plan_provenance, plan_record
from vocalmark.stages.report import plan_report
from vocalmark.stages.score import plan_score
from vocalmark.stages.segment import plan_bundle_use
from vocalmark.stages.splits import StudyJobs, plan_splits
from vocalmark.stages.study_tables import plan_study_tables
from vocalmark.study.models import describe_input


def plan_project(project: Project) -> Jobs:
    project.check()
    jobs, folders = (
        project.jobs,
        {str(folder.resolve()) for folder in named_in(project.config, project.folder)},
    )
    jobs.encoders = {portable(pin(folder)): folder for folder in sorted(folders)}
    corpora: dict[str, CorpusJobs] = {}
    studies = {name: StudyJobs(jobs, study, corpora) for name, study in project.studies.items()}
    # A segmenter may be trained on the corpora that wait for none.
    for name, corpus in sorted(project.corpora.items(), key=lambda item: project.waits(item[1])):
        bundles = {}
        for key, path in bundles_of(corpus, project.folder).items():
            if (place := made_here(path, project.root)) and (maker := studies.get(place[0])):
                bundles[key] = plan_kept(maker, maker.plan.tasks[place[1]], place[2])
            else:
                bundles[key] = plan_bundle_use(jobs, path)
        source = project.sources[name].output if name in project.sources else None
        corpora[name] = plan_corpus(jobs, corpus, source, bundles)
        for table in tables_of(corpus):
            plan_features(corpora[name], describe_input(Input(table)))
    for study, outline in zip(studies.values(), project.outline["studies"], strict=True):
        _plan_study(study, outline)
    plan_provenance(jobs, plan_record(project.config, project.studies), corpora)
    plan_report(jobs, project.outline)
    return jobs


def _plan_study(study: StudyJobs, outline: StudyOutline) -> None:
    plan, scores, audits = study.plan, [], []
    plan_splits(study)
    for task in outline["tasks"]:
        scores.append(plan_score(study, task["name"]))
        audits.append(plan_audit(study, task["name"]))
        for model in task["models"]:
            if not (own := plan.models[plan.parts(task["name"])[0].name][model["name"]]).borrowed_from:
                about = About(
                    study=plan.name,
                    task=task["name"],
                    model=own.name,
                    synthetic=outline["synthetic"],
                    ready_made=task["ready_made"],
                    budget=outline["budget"],
                    splits=outline["splits"].method,
                    unit=task["unit"],
                    methods=[model["methods"], *model["cited"]],
                    citations=[*chain(model["own_citations"], *model["cited"].values()), outline["citation"]],
                    holds_rows=own.spec.holds_rows,
                )
                plan_bundle(study, about, scores[-1], audits[-1])
    plan_study_tables(study.jobs, plan.name, scores, audits)
    for name in outline["analyses"]:
        plan_analysis(study, name)
