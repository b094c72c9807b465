"""What the results were made from: the resolved config, the versions and the inputs' checksums."""

import platform
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vocalmark import layout
from vocalmark.config.schema import Config
from vocalmark.corpus.ingest import read_recordings
from vocalmark.features.encoders.checkpoints import PINNED
from vocalmark.files import digest, read_json, write_json
from vocalmark.layout import Output
from vocalmark.stages.corpora import CorpusJobs
from vocalmark.stages.download import Download
from vocalmark.stages.job import Jobs
from vocalmark.stages.keys import LIBRARIES, modules_in, scan, version
from vocalmark.stages.publish import plan_publish
from vocalmark.study.studies import StudyPlan


@dataclass(frozen=True)
class Provenance:
    record: dict[str, Any]  # the config, the versions, and digests of the code and of each corpus's bundles
    encoders: dict[str, Output]
    cut: dict[str, list[Output]]
    inputs: dict[str, dict[str, dict[str, str]]]  # by corpus and recording: digests of its segments and row

    def run(self, folder: Path) -> None:
        inputs = {
            corpus: {
                r.name: {"sha256": r.sha256} | self.inputs[corpus][r.name] for r in read_recordings(jobs)
            }
            for corpus, jobs in self.cut.items()
        }
        encoders = {name: read_json(job / PINNED) for name, job in self.encoders.items()}
        write_json(
            folder / "provenance.json", self.record | {"encoders": encoders, "inputs": inputs}, indent=1
        )


def plan_record(config: Config, studies: Mapping[str, StudyPlan]) -> dict[str, Any]:
    resolved = config.model_dump(mode="json", include={"corpora"}, exclude_none=True)
    resolved["studies"] = {
        name: study.config.model_dump(mode="json")
        | {
            "settings": {
                model.name: model.settings for own in study.models.values() for model in own.values()
            }
        }
        for name, study in studies.items()
    }
    libraries = ("vocalmark", "snakemake", "numpy", "polars", "soundfile", *LIBRARIES.values())
    return {
        "config": resolved,
        "versions": {"python": platform.python_version()} | {name: version(name) for name in libraries},
        "code": digest([scan(module).whole for module in modules_in("vocalmark")]),
    }


def plan_provenance(jobs: Jobs, record: dict[str, Any], corpora: Mapping[str, CorpusJobs]) -> None:
    encoders = {job.spec.encoder: job.output for job in jobs.of("download") if isinstance(job.spec, Download)}
    inputs = {
        name: {
            key: {
                "segments": digest(vars(e.labels)),
                "row": digest([e.row.participant, e.row.values]),
            }
            for key, e in corpus.inventory.entries.items()
        }
        for name, corpus in corpora.items()
    }
    bundles = {name: {key: use.checksum for key, use in own.bundles.items()} for name, own in corpora.items()}
    spec = Provenance(
        record | {"bundles": bundles},
        encoders,
        {name: corpus.cut for name, corpus in corpora.items()},
        inputs,
    )
    plan_publish(jobs, jobs.add(spec, "provenance", "project"), layout.PROVENANCE)
