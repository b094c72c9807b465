"""A project's config and sheets, checked. Every problem that can be seen without long work is raised here."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel

from vocalmark import layout
from vocalmark.analyses.catalogue import ANALYSES
from vocalmark.bundle.manifest import MANIFEST
from vocalmark.config.loading import load_config
from vocalmark.config.schema import SEGMENTER_WORDS
from vocalmark.corpus.inspection import Inspected
from vocalmark.corpus.inventory import Inventory, take_inventory
from vocalmark.errors import Problems, suggest
from vocalmark.features.catalogue import OF_A_RECORDING, READY_MADE, TABLES
from vocalmark.features.encoders.folders import named_in
from vocalmark.files import atomic, digest
from vocalmark.project import answers
from vocalmark.project.segmenters import bundles_of, check_bundle, made_here, waits_for_a_study
from vocalmark.report import wording
from vocalmark.report.outline import Outline, outline_corpus, outline_study
from vocalmark.stages.job import Job, Jobs
from vocalmark.stages.keys import modules_in, scan, version
from vocalmark.stages.source import Source, plan_source
from vocalmark.study.checking import check_columns, check_names
from vocalmark.study.studies import StudyPlan, plan_study


class Remembered(BaseModel):
    reader: str  # all that reading depends on, beside the row and its files
    rows: dict[str, Inspected]


class Project:
    """Opening a project checks its config, and `check` reads its sheets. Neither writes to it."""

    def __init__(self, root: Path, config_file: Path) -> None:
        self.root, self.config_file, self.folder = root, config_file, config_file.parent
        self.config, self.jobs, self.problems = load_config(config_file), Jobs(), Problems()
        self.corpora: dict[str, Inventory] = {}
        self.studies: dict[str, StudyPlan] = {}
        self.sources: dict[str, Job] = {}  # by corpus, the jobs that make them
        self._answers: dict[str, answers.Answers] = defaultdict(dict)  # by corpus
        self._faulty: set[str] = set()
        self._unsaved: dict[str, Remembered] = {}
        self.drafts = TemporaryDirectory()
        for name, study in self.config.studies.items():
            before = len(self.problems)
            with self.problems.collect(f"{self.config_file}: studies.{name}: "):
                check_names(study, list(self.config.corpora), ANALYSES)
            if len(self.problems) > before:
                self._faulty.add(name)
        for name, corpus in self.config.corpora.items():
            where = f"{self.config_file}: corpora.{name}.features"
            self.problems += [
                f"{where}: there is no table '{t}'. {suggest(t, TABLES)}"
                for t in corpus.features
                if t not in TABLES
            ]
            if (
                corpus.segmenter in SEGMENTER_WORDS
                and (self.folder / str(corpus.segmenter) / MANIFEST).is_file()
            ):
                self.problems.append(
                    f"{self.config_file}: corpora.{name}.segmenter: '{corpus.segmenter}' has a meaning of "
                    f"its own, and is also a bundle's folder here. Write ./{corpus.segmenter}, or rename it."
                )
            with self.problems.collect(f"{self.config_file}: "):
                if job := plan_source(self.jobs, name, corpus, self.folder, Path(self.drafts.name, name)):
                    self.sources[name] = job

    def pending(self, *rules: str) -> frozenset[str]:
        """The corpora that these rules have yet to make."""
        return frozenset(
            name for name, job in self.sources.items() if job.rule in rules and not job.is_done(self.root)
        )

    def check(self, without: frozenset[str] = frozenset()) -> None:
        """Read every corpus but those in `without`, and every study that needs none of them."""
        unsound = set(without)
        for name in (name for name in self.config.corpora if name not in without):
            before = len(self.problems)
            with self.problems.collect():
                self.corpora[name] = self.corpora.get(name) or self._answered(self._inventory(name))
            if len(self.problems) > before:
                unsound.add(name)
        for name, study in self.config.studies.items():
            used = {study.corpus, *study.test_corpora, study.pretrain_corpus, study.noise_corpus} - {None}
            if name not in self._faulty and used <= self.corpora.keys():
                with self.problems.collect(f"{self.config_file}: studies.{name}: "):
                    if used & unsound:  # counts of children would mislead while rows are missing
                        check_columns(study, self.corpora)
                    else:
                        self.studies[name] = plan_study(name, study, self.corpora, self.folder)
        encoders = list(named_in(self.config, self.folder))
        strays = answers.strays(self.folder, self.config.corpora)
        for name, inventory in self.corpora.items():
            self.problems += [
                each for path in strays for each in answers.misnamed(path, self.folder, inventory)
            ]
            if any(entry.row.features for entry in inventory.entries.values()):
                self.problems += [
                    f"{self.config_file}: corpora.{name}.features: '{table}' needs audio, and "
                    "some rows have `features`. Remove it."
                    for table in tables_of(inventory)
                    if table != READY_MADE
                ]
            for key, path in bundles_of(inventory, self.folder).items():
                maker = made_here(path, self.root)[:1]
                if not maker or maker[0] in self.studies or maker[0] not in self.config.studies:
                    with self.problems.collect(f"{self.config_file}: corpora.{name}.{key}: "):
                        check_bundle(key, path, self.root, self.studies, encoders, self.waits)
        self.problems.raise_any()

    def waits(self, corpus: Inventory) -> bool:
        """Whether a study must make a bundle before the corpus can be segmented."""
        return waits_for_a_study(corpus, self.folder, self.root, self.config.studies)

    def _answered(self, corpus: Inventory) -> Inventory:
        with self.problems.collect():
            self._answers[corpus.name] = answers.read_own(self.folder, corpus)
        return answers.with_answers(corpus, self._answers[corpus.name])

    def unused_answers(self) -> Iterator[str]:
        for path in answers.strays(self.folder, self.config.corpora):
            read = wording.listed(layout.ANSWERS.format(corpus=name) for name in self.config.corpora)
            yield f"{path} is named for no corpus, and is not used. Answers are read from {read}."
        for name, corpus in self.corpora.items():
            yield from answers.unused(corpus, self._answers[name], self.studies)
            yield from answers.left_in_questions(corpus, self._answers[name], self.root, self.folder)

    def _inventory(self, name: str) -> Inventory:
        config = self.config.corpora[name]
        sheet = (
            self.root / self.sources[name].output.path
            if name in self.sources
            else self.folder / Path(str(config.recordings)).expanduser()
        )
        if name in self.pending("synthesise") and isinstance(source := self.sources[name].spec, Source):
            # Made aside, so that the whole run can be planned, and shown, before anything is written.
            source.make(draft := Path(source.draft))
            return _moved(take_inventory(name, config, draft / sheet.name, self.problems), sheet)
        code = [
            scan(module).whole for part in ("corpus", "tables") for module in modules_in(f"vocalmark.{part}")
        ]
        reader, known = digest([config.speakers, code, version("av")]), {}
        with suppress(OSError, ValueError):
            saved = Remembered.model_validate_json(self._memory(name).read_bytes())
            known = saved.rows if saved.reader == reader else {}
        found = take_inventory(name, config, sheet, self.problems, known)
        if found.inspected.keys() != known.keys():
            self._unsaved[name] = Remembered.model_construct(reader=reader, rows=found.inspected)
        return found

    def _memory(self, corpus: str) -> Path:
        return self.root / layout.STATE / "inventory" / f"{corpus}.json"

    def remember(self) -> None:
        """Saves what was read of each row's files, so that the next plan need not read them again."""
        for name, remembered in self._unsaved.items():
            with atomic(self._memory(name)) as partial:
                partial.write_text(remembered.model_dump_json(), encoding="utf-8")

    @cached_property
    def outline(self) -> Outline:
        return {
            "corpora": [outline_corpus(corpus) for corpus in self.corpora.values()],
            "studies": [outline_study(study) for study in self.studies.values()],
        }


def _moved(draft: Inventory, sheet: Path) -> Inventory:
    """With its sheet and sound where they will lie."""
    entries = {
        name: replace(
            entry,
            row=replace(entry.row, audio=sheet.parent / entry.source.relative_to(draft.sheet.path.parent)),
        )
        for name, entry in draft.entries.items()
    }
    return replace(draft, sheet=replace(draft.sheet, path=sheet), entries=entries)


def tables_of(corpus: Inventory) -> list[str]:
    """The feature tables that its config asks for."""
    ready_made = any(entry.row.features for entry in corpus.entries.values())
    return [
        OF_A_RECORDING.get(name, name) if ready_made else name
        for name in corpus.config.features
        if name in TABLES
    ]
