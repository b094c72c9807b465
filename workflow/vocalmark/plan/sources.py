"""Corpora that a rule makes. Their sheets must exist before anything else can be planned."""

from pathlib import Path

from vocalmark import layout
from vocalmark.config.schema import Config, Corpus
from vocalmark.errors import UserError
from vocalmark.plan.jobs import Cost, Jobs


def add_sources(jobs: Jobs, config: Config, folder: Path) -> None:
    for name, corpus in config.corpora.items():
        files = []
        if corpus.synthetic:
            module, settings = "vocalmark.sources.synthetic", corpus.synthetic.model_dump()
        elif corpus.asdspeech:
            module, settings = "vocalmark.sources.asdspeech", corpus.asdspeech.model_dump(exclude_none=True)
            if "folder" in settings:
                local = (folder / Path(settings.pop("folder")).expanduser()).resolve()
                if not any(local.rglob("data_T1.xlsx")):
                    raise UserError(
                        f"corpora.{name}.asdspeech.folder: there is no data_T1.xlsx under {local}. Correct "
                        "it, or remove it to download."
                    )
                settings["local"] = str(local)
                files = sorted(
                    (path.name, path.stat().st_size)
                    for path in local.rglob("*")
                    if path.suffix in (".mat", ".xlsx")
                )
        else:
            continue
        spec = {"module": module, "settings": settings, "files": files}
        jobs.add("source", layout.SOURCE, {"corpus": name}, spec, code=[module], cost=Cost(20))


def sheet_of(name: str, corpus: Corpus, project: Path, folder: Path) -> Path:
    if corpus.recordings:
        return folder / Path(corpus.recordings).expanduser()
    return project / layout.SOURCE.format(corpus=name) / "recordings.csv"
