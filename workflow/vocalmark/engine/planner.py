"""The plan in the process that schedules a run: made from the project, and handed on to the compute nodes."""

import atexit
import os
import pickle
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vocalmark import layout
from vocalmark.engine.bridge import PLAN, Plan
from vocalmark.engine.cluster import Queue, local_queues, slurm_queues
from vocalmark.engine.display import DISPLAY
from vocalmark.engine.running import FAILURES, NOTES, told
from vocalmark.engine.tidying import tidy
from vocalmark.engine.workers import WORKERS
from vocalmark.errors import UserError, describe
from vocalmark.files import atomic, remove, sha256, write_json
from vocalmark.project import summary
from vocalmark.project.planning import plan_project
from vocalmark.project.project import Project
from vocalmark.stages.job import ON_A_GPU, Job
from vocalmark.stages.provenance import plan_record
from vocalmark.stages.publish import Withdraw

MOST_NOTES = 10


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        print(describe(error), file=sys.stderr)
        raise SystemExit(1) from None


def _say(lines: Iterable[str]) -> None:
    print(*lines, sep="\n", file=sys.stderr, flush=True)


def _config_file(workflow: Any) -> Path:
    given = workflow.config_settings
    if given.config or len(given.configfiles) > 1:
        raise UserError(
            "A project has one config file, and nothing is merged with it. Edit it in place of `--config`."
        )
    return Path(*given.configfiles or ["config.yaml"])


class Planner(Plan):
    def __init__(self, workflow: Any, checkpoints: Any, config: Mapping[str, Any]) -> None:
        self.workflow, self.checkpoints, self.started = workflow, checkpoints, False
        self.module = Path(workflow.snakefile) != Path(workflow.main_snakefile)
        self._forced: dict[Job, bool] = {}
        with _plain_errors():
            self.project = Project(
                Path.cwd(),
                (
                    Path(config.get("vocalmark", "config.yaml")) if self.module else _config_file(workflow)
                ).absolute(),
            )
            if awaited := self.project.pending("fetch"):
                self.project.check(without=awaited)
            else:
                plan_project(self.project)
        self.awaited = awaited
        super().__init__(self.project.jobs.by_output, {})
        if self.project.jobs.ahead():
            WORKERS.warm_up(2)

    def _await_sheets(self) -> None:
        """Until a rule has fetched its corpus, this raises the exception by which Snakemake waits for it."""
        if self.awaited:
            for corpus in self.project.pending("fetch"):
                self.checkpoints.fetch.get(result=self.project.sources[corpus].name)
            with _plain_errors():
                plan_project(self.project)
            self.awaited, self.names = frozenset(), {job.name: job for job in self.jobs.values()}
            if self.started:
                DISPLAY.expect(Counter(job.rule for job in self.project.jobs.ahead()))
                self._hand_on()

    def job(self, wildcards: Any) -> Job:
        if (name := wildcards.get("key") or wildcards.result) not in self.names:
            self._await_sheets()
        with _plain_errors():
            if name not in self.names:
                raise UserError(
                    f"The project's config makes no file {name}. Run with no target to make all that it does."
                )
        return self.names[name]

    def results(self, wildcards: Any) -> list[str]:
        self._await_sheets()
        if self.workflow.executor_plugin and not self._ahead():  # a run, and not --summary or the like
            atexit.unregister(_say)  # Snakemake calls no hook where nothing is to be done
            if not self.started and (lines := self._left_to_do()):
                atexit.register(_say, lines)
            return [str(self.project.config_file)]  # which spares Snakemake a graph of finished jobs
        return [each.path for job in self.project.jobs.results() for each in (job.output, job.marker) if each]

    def published(self) -> str:
        """Wider, to tell of a mistyped target, unless another workflow's rules may need such a name."""
        return super().published() if self.module and not self.awaited else layout.NAMES

    def settled(self, job: Job) -> bool:
        return job.is_done() and not self._is_forced(job)

    def _is_forced(self, job: Job) -> bool:
        """By an option of Snakemake's, on itself or on any job before it. Or its result has lost a file."""
        if job not in self._forced:
            settings, own = self.workflow.dag_settings, {job.rule, job.output.path}
            names = set(map(str, [*settings.forcerun, *(settings.targets if settings.forcetargets else ())]))
            lacking = False
            if job.rule == "withdraw" and isinstance(job.spec, Withdraw):  # which sets an edited result aside
                own, lacking = (
                    {*own, job.spec.result, self.names[job.spec.result.partition("/")[2]].rule},
                    job.spec.lacks_files(),
                )
            # In another Snakefile's module, a rule's name may have gained a prefix.
            named = any(name == each or name.endswith(f"_{each}") for name in names for each in own)
            after = any(self._is_forced(self.jobs[each]) for each in job.inputs)
            self._forced[job] = settings.forceall or named or after or lacking
        return self._forced[job]

    def queue(self, job: Job) -> Queue:
        if not self.queues:
            cluster, settings = self.project.config.cluster, self.workflow.executor_settings
            with _plain_errors():
                if hasattr(settings, "status_command"):  # which only the SLURM executor has
                    needs_gpu = bool(self.awaited or self.project.jobs.of(*ON_A_GPU))
                    self.queues = slurm_queues(cluster, settings.status_command, needs_gpu)
                else:
                    self.queues = local_queues(cluster, self.workflow.resource_settings.resources)
        return super().queue(job)

    def start(self) -> None:
        """Snakemake holds the lock now, so no other run is reading what this one writes down."""
        with _plain_errors():
            if self.workflow.touch:
                raise UserError(
                    "--touch would call stale results up to date, and no date reruns a job. Leave it out."
                )
        self.started = True
        remove(FAILURES)
        remove(NOTES)
        self._hand_on()

    def _hand_on(self) -> None:
        project, saved = self.project, Path(layout.STATE, "plan.pickle").absolute()
        self.queue(next(iter(self.jobs.values())))  # a cluster is checked before anything runs
        with atomic(saved) as partial:
            partial.write_bytes(pickle.dumps((self.jobs, self.queues)))
        os.environ[PLAN] = str(saved)
        project.remember()
        if not self.awaited:
            _say([*summary.cohort(project), *summary.work(project, self._ahead())])
            sheets = {
                name: {"file": str(c.sheet.path), "sha256": sha256(c.sheet.path)}
                for name, c in project.corpora.items()
                if c.config.recordings
            }
            record = {"command": sys.argv, "sheets": sheets} | plan_record(project.config, project.studies)
            write_json(
                Path(layout.LOGS, "runs", f"{time.strftime('%Y-%m-%dT%H-%M-%S')}-{os.getpid()}.json"),
                record,
                indent=1,
            )

    def _ahead(self) -> list[Job]:
        needed = set(self.project.jobs.ahead())
        return [job for job in self.jobs.values() if job in needed or self._is_forced(job)]

    def _end(self) -> list[str]:
        WORKERS.close()
        DISPLAY.close()
        for thread in threading.enumerate():  # a timer that is still set would hold up the exit for a second
            if isinstance(thread, threading.Timer):
                thread.cancel()
        notes = told(NOTES)
        more = [f"{len(notes) - MOST_NOTES} more such notes are in the logs."] * (len(notes) > MOST_NOTES)
        return notes[:MOST_NOTES] + more

    def explain_failure(self, log: list[str]) -> None:
        notes, problems = (
            self._end(),
            ["The run was interrupted."] if DISPLAY.interrupted else told(FAILURES) or DISPLAY.errors,
        )
        logs = Path(layout.LOGS).absolute()
        where = f"Snakemake's own log is {', '.join(log)}, and each job's is under {logs}."
        _say(
            [
                *notes,
                *([describe(UserError(*problems))] if problems else []),
                f"{where} Some results may be out of date or missing until the same command has finished.",
            ]
        )

    def _left_to_do(self) -> list[str]:
        return [*summary.to_check(self.project), *self.project.unused_answers()]

    def finish(self) -> None:
        said = self._end()
        if not self.awaited and not self.project.jobs.ahead():
            said += [*tidy(self.project), *Path(layout.SUMMARY).read_text(encoding="utf-8").splitlines()]
            said += self._left_to_do()
            said.append(f"Report: {Path(layout.REPORT).absolute()}")
        else:
            said += self.project.unused_answers()
            said.append(
                "Done. Other results are out of date or missing: run with no target to make them all."
            )
        _say(said)
