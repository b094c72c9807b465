"""A job is a stage with a spec. Its key hashes the spec, the stage's code and the keys of its inputs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from vocalmark import layout
from vocalmark.files import digest
from vocalmark.plan.code import code_digest


@dataclass(frozen=True)
class Cost:
    seconds: float = 5.0  # a rough guess, on one core
    memory_mb: float = 800
    disk_mb: float = 0.0
    fits: int = 0


@dataclass(frozen=True)
class Job:
    stage: str
    key: str
    outputs: list[str]
    inputs: list[str]
    after: list[str]  # outputs that must exist first, but whose content does not matter
    spec: dict[str, Any]
    cost: Cost
    stamp: str | None  # for outputs with fixed names: the file that says which key made them
    imports: list[str]  # what a worker loads ahead of it

    @property
    def output(self) -> str:
        return self.outputs[0]

    @property
    def gpu(self) -> bool:
        return self.output.startswith(layout.ON_A_GPU)

    def is_done(self, project: Path) -> bool:
        return self.is_stamped(project) and all((project / output).exists() for output in self.outputs)

    def is_stamped(self, project: Path) -> bool:
        stamp = self.stamp and project / self.stamp
        return not stamp or (stamp.exists() and stamp.read_text() == self.key)


@dataclass
class Jobs:
    by_output: dict[str, Job] = field(default_factory=dict)
    shared: dict[str, Any] = field(default_factory=dict)

    def add(
        self,
        stage: str,
        patterns: str | Sequence[str],
        wildcards: Mapping[str, str],
        spec: dict[str, Any],
        needs: Iterable[Job] = (),
        code: Sequence[str] = (),
        cost: Cost = Cost(),
        paths: Mapping[str, str] | None = None,
        after: Iterable[Job] = (),
        imports: Sequence[str] = (),
    ) -> Job:
        """`code` names modules that the stage loads by name. `paths` locates users' files, and is not
        hashed: their fingerprints are, so a project can move without anything being recomputed. `imports`
        names slow modules that the job imports only as it runs.
        """
        needed = {job.output: job.key for job in needs}
        modules = [f"vocalmark.stages.{stage}", *code]
        key = digest([stage, wildcards, spec, needed, code_digest(*modules)])
        patterns = [patterns] if isinstance(patterns, str) else patterns
        outputs = [pattern.format(**wildcards, key=key) for pattern in patterns]
        stamp = None if "{key}" in patterns[0] else layout.STAMP.format(name=digest(outputs[0]))
        spec = spec | {"paths": dict(paths or {}), "scratch": layout.RESUME.format(key=key)}
        return self.by_output.setdefault(
            outputs[0],
            Job(
                stage,
                key,
                outputs,
                sorted(needed),
                sorted(set(outputs_of(after)) - needed.keys()),
                spec,
                cost,
                stamp,
                [*modules, *imports],
            ),
        )

    def share(self, value: Any) -> str:
        """The path, named by its content, at which jobs will find a value that many of them need."""
        path = f"{layout.STATE}/shared/{digest(value)}.json"
        self.shared[path] = value
        return path


def outputs_of(jobs: Iterable[Job]) -> list[str]:
    return [job.output for job in jobs]
