"""What the Snakefile asks of the plan: each job's inputs and resources, running it, and a run's hooks."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from snakemake.shell import shell

from vocalmark import layout
from vocalmark.collector import collect_seldom
from vocalmark.errors import UserError, describe
from vocalmark.files import read_json, remove, sha256, write_json
from vocalmark.launch.cluster import Queue, local_queues, slurm_queues
from vocalmark.launch.dates import backdate, outdate
from vocalmark.launch.job import FAILURES, spec_file
from vocalmark.launch.workers import Workers

if TYPE_CHECKING:
    from vocalmark.plan.jobs import Job

QUEUES = Path(layout.STATE, "queues.json")
USUAL_RATE = (100, 1)  # jobs, in seconds
RESOURCES = ("mem_mb", "runtime", "slurm_partition", "slurm_account", "gpu", "gpu_model", "gres")


def connect(workflow: Any) -> "Bridge":
    collect_seldom()
    return Planner(workflow) if workflow.is_main_process else Bridge()


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        print(describe(error), file=sys.stderr)
        raise SystemExit(1) from None


class Bridge:
    """On a compute node, where Snakemake reads the Snakefile again: follows what the planner wrote down."""

    def __init__(self) -> None:
        self.workers = Workers()

    def run(self, output: Sequence[str], log: Sequence[str], threads: int) -> None:
        if status := self.workers.run(str(output[0]), str(log[0]), threads):
            # The job has said why. An exception of ours would make Snakemake add a traceback.
            shell(f"exit {status if status > 0 else 128 - status}")

    def inputs(self, pattern: str) -> Callable[[Any], list[Any]]:
        return lambda wildcards: self._inputs(pattern.format(**wildcards))

    def resources(self, pattern: str, gpu: bool = False) -> dict[str, Callable[..., Any]]:
        def resource(name: str) -> Callable[..., Any]:
            def value(wildcards: Any, attempt: int) -> Any:
                cost = self._cost(pattern.format(**wildcards))
                return (
                    self._queues()["gpu" if gpu else "cpu"]
                    .request(cost["memory_mb"], cost["seconds"], attempt)
                    .get(name)
                )

            return value

        return {name: resource(name) for name in RESOURCES}

    def targets(self, wildcards: Any) -> list[str]:
        return []

    def _inputs(self, output: str) -> list[Any]:
        return _written(output)["inputs"]

    def _cost(self, output: str) -> dict[str, float]:
        return _written(output)["cost"]

    def _queues(self) -> dict[str, Queue]:
        return {name: Queue(**queue) for name, queue in read_json(QUEUES).items()}


@cache
def _written(output: str) -> dict[str, Any]:
    return read_json(spec_file(output))


class Planner(Bridge):
    def __init__(self, workflow: Any) -> None:
        from vocalmark.plan.project import Project

        super().__init__()
        self.workflow, self.started, self.planned = workflow, False, False
        self.queues: dict[str, Queue] | None = None
        with _plain_errors():
            if workflow.config_settings.config or len(workflow.overwrite_configfiles) > 1:
                raise UserError(
                    "A project has one config file, and nothing is merged with it. Edit it in place of "
                    "`--config`."
                )
            self.project = Project(
                Path.cwd(), Path(*workflow.overwrite_configfiles or ["config.yaml"]).absolute()
            )
            self.jobs = self.project.jobs.by_output
            if self.project.pending_sources:
                self.project.check(without=frozenset(self.project.pending_sources))
            else:
                self._plan()

    def _plan(self) -> None:
        from vocalmark.launch.tidying import forget_lost_audio

        self.project.complete()
        self.planned = True
        forget_lost_audio(self.jobs.values())
        if self.started:
            self._write_down()

    def _await_sources(self) -> None:
        """Until a rule has made its corpus, this raises the exception by which Snakemake waits for it."""
        if not self.planned:
            for corpus in self.project.pending_sources:
                self.workflow.globals["checkpoints"].source.get(corpus=corpus)
            with _plain_errors():
                self._plan()

    def _job(self, output: str) -> "Job":
        if output not in self.jobs:
            self._await_sources()
        with _plain_errors():
            if output not in self.jobs:
                raise UserError(
                    f"The project's config makes no file {output}. Run with no target to make all that it "
                    "does."
                )
        return self.jobs[output]

    def targets(self, wildcards: Any) -> list[str]:
        self._await_sources()
        return [
            job.output
            for job in self.jobs.values()
            if (job.stamp and job.stage != "source") or job.stage == "decode"
        ]

    def _inputs(self, output: str) -> list[Any]:
        """Keys say what is up to date. A job that is done gets no inputs, so that no date can rerun it."""
        job, settings = self._job(output), self.workflow.dag_settings
        whole_graph = settings.forceall or settings.forcerun or self.workflow.executor_plugin is None
        if job.is_done(Path()) and not whole_graph:
            return []
        backdate(*job.inputs, *job.after, now=time.time())
        return [*job.inputs, *job.after, *([] if job.is_stamped(Path()) else [outdate(*job.outputs)])]

    def _cost(self, output: str) -> dict[str, float]:
        return vars(self._job(output).cost)

    def _queues(self) -> dict[str, Queue]:
        if self.queues is None:
            cluster, settings = self.project.config.cluster, self.workflow.executor_settings
            with _plain_errors():
                if hasattr(settings, "status_command"):  # which only the SLURM executor has
                    needs_gpu = not self.planned or any(job.gpu for job in self.jobs.values())
                    self.queues = slurm_queues(cluster, settings.status_command, needs_gpu)
                else:
                    self.queues = local_queues(cluster, self.workflow.resource_settings.resources)
        return self.queues

    def start(self) -> None:
        """Snakemake holds the lock now, so no other run is reading what this one writes down."""
        self.started = True
        remove(FAILURES)
        self._write_down()
        # Snakemake's usual limit on submissions spares a cluster. Here its timer would only hold up the exit.
        limit = self.workflow.scheduling_settings.max_jobs_per_timespan
        if self.workflow.local_exec and limit and (limit.max_jobs, limit.timespan) == USUAL_RATE:
            self.workflow.scheduler.job_rate_limiter = None

    def _write_down(self) -> None:
        from vocalmark.plan import summary

        write_json(QUEUES, {name: asdict(queue) for name, queue in self._queues().items()})
        for path in Path(layout.STATE, "shared").glob("*"):
            path.unlink()
        for name, value in self.project.jobs.shared.items():
            write_json(Path(name), value)
        for output, job in self.jobs.items():
            write_json(spec_file(output), vars(job) | {"cost": vars(job.cost)})
        if self.planned:
            print(
                *summary.cohort(self.project),
                *summary.work(self.project),
                sep="\n",
                file=sys.stderr,
                flush=True,
            )
            self._log_run()

    def _log_run(self) -> None:
        provenance = self.jobs[layout.PROVENANCE].spec
        sheets = {
            name: {"file": str(c.sheet.path), "sha256": sha256(c.sheet.path)}
            for name, c in self.project.corpora.items()
        }
        record = {"command": sys.argv, "sheets": sheets} | {
            key: provenance[key] for key in ("config", "versions", "code")
        }
        write_json(
            Path(layout.LOGS, "runs", f"{time.strftime('%Y-%m-%dT%H-%M-%S')}-{os.getpid()}.json"),
            record,
            indent=1,
        )

    def explain_failure(self) -> None:
        self.workers.close()
        if problems := [
            line for path in sorted(FAILURES.glob("[0-9a-f]*")) for line in read_json(path).splitlines()
        ]:
            print(describe(UserError(*dict.fromkeys(problems))), file=sys.stderr)
        print(
            f"Each job's log is under {Path(layout.LOGS).absolute()}. The same command goes on from here.",
            file=sys.stderr,
        )

    def finish(self) -> None:
        from vocalmark.launch.tidying import drop_superseded, left_over

        self.workers.close()
        if self.planned and all(job.is_done(Path()) for job in self.jobs.values() if job.stamp):
            drop_superseded(self.jobs.values())
            for path in left_over(self.jobs.values()):
                print(
                    f"{path} is from an earlier config, and is no longer kept up to date. Delete it if you "
                    "can.",
                    file=sys.stderr,
                )
            print(f"Report: {Path(layout.REPORT).absolute()}", file=sys.stderr)
