"""A task: which recordings and examples it uses, with their labels, and what it leaves out."""

from collections import Counter
from dataclasses import dataclass, field, replace

from vocalmark.config.schema import Study
from vocalmark.corpus.inventory import Entry, Inventory
from vocalmark.corpus.sheet.values import spelling
from vocalmark.errors import UserError
from vocalmark.models.base import Target
from vocalmark.models.catalogue import CLASSIFICATION, REGRESSION, TIMED
from vocalmark.models.spec import TaskType
from vocalmark.study.classes import OF_EXAMPLES, class_number, example_class
from vocalmark.study.design import Use
from vocalmark.study.examples import Cut
from vocalmark.study.gaps import MOST_ROWS_NAMED, refuse_codes
from vocalmark.study.sample import Selection
from vocalmark.study.targets import describe_target
from vocalmark.study.units import units_of


@dataclass
class Members:
    """A corpus's share in a task."""

    corpus: Inventory
    use: Use
    target: Target
    # Per recording: its score or class number, or for a target of examples the classes that it holds.
    labels: dict[str, tuple[float, ...]] = field(default_factory=dict)
    left_out: Counter[str] = field(default_factory=Counter)
    unscored: set[str] = field(
        default_factory=set
    )  # those that have only answers, which teach but cannot test

    @property
    def entries(self) -> list[Entry]:
        return [self.corpus.entries[name] for name in self.labels]

    @property
    def participants(self) -> set[str]:
        return {entry.row.participant for entry in self.entries}


@dataclass(eq=False)
class TaskPlan:
    name: str
    target: Target
    selection: Selection
    members: list[Members]  # the own corpus first
    ready_made: bool  # its rows have matrices in place of audio

    @property
    def own(self) -> Members:
        return self.members[0]

    @property
    def of_examples(self) -> bool:
        return self.target.name in OF_EXAMPLES or self.type.timed

    @property
    def type(self) -> TaskType:
        return TIMED.get(self.target.name) or (CLASSIFICATION if self.target.classes else REGRESSION)

    def varies(self, column: str) -> bool:
        return len({entry.row.values.get(column) for entry in self.own.entries} - {None}) > 1

    @property
    def unit(self) -> str:
        """Of the headline result: the finest one that has a label of its own."""
        return "example" if self.target.name in OF_EXAMPLES else "recording"


def plan_task(name: str, study: Study, corpora: dict[str, Inventory]) -> TaskPlan:
    task, own = study.tasks[name], corpora[study.corpus]
    if name in TIMED and task.target == "speaker":
        task = task.model_copy(update={"target": name})
    tested = [corpora[corpus] for corpus in study.test_corpora]
    target = describe_target(task, [own, *tested])
    members = [Members(own, "own", target), *(Members(corpus, "test", target) for corpus in tested)]
    if study.noise_corpus and target.name in ("voice", *TIMED):
        members.append(Members(corpora[study.noise_corpus], "noise", target))
    if study.pretrain_corpus and target.name not in TIMED:
        members.append(
            Members(
                corpora[study.pretrain_corpus],
                "pretrain",
                _pretraining_target(target, corpora[study.pretrain_corpus]),
            )
        )
    kinds = {entry.row.features is not None for member in members for entry in member.corpus.entries.values()}
    if len(kinds) > 1:
        raise UserError(
            "its rows mix `audio` with ready `features`, whose values come from another extractor and do "
            "not compare. Give them separate corpora and studies."
        )
    plan = TaskPlan(name, target, _selection(study, target.name, kinds == {True}), members, kinds == {True})
    if plan.ready_made and plan.of_examples:
        raise UserError(
            f"the target '{target.name}' needs audio, and the rows have `features`. Choose a column of "
            "the sheet."
        )
    elsewhere = [member.corpus for member in members if member.use in ("test", "noise")]
    for member in members:
        _fill(
            plan,
            member,
            {"own": elsewhere, "pretrain": [own, *elsewhere]}.get(member.use, []),
            study.splits.group,
        )
    return plan


def _selection(study: Study, target: str, ready_made: bool) -> Selection:
    examples = study.examples
    cut = {
        "utterances": Cut("utterances", examples.shortest, examples.longest),
        "pieces": Cut("pieces", examples.shortest, seconds=examples.seconds),
        "windows": Cut("windows", seconds=examples.seconds),
    }["windows" if target == "voice" else examples.cut]
    speakers = {"speaker": ["adult", "child"], "voice": ["adult", "child", "noise"]}.get(target, ["child"])
    whole = ready_made or target in TIMED or (examples.predict == "recording" and target not in OF_EXAMPLES)
    return Selection(cut, speakers, examples.overlaps, "recording" if whole else "example")


def _pretraining_target(target: Target, corpus: Inventory) -> Target:
    """The source corpus keeps its own classes in the same column, or is one class if it has none."""
    if target.name in OF_EXAMPLES:
        return target
    if target.classes:
        refuse_codes([corpus], target.name, lambda value: spelling(value) in target.numbers)
    values = {entry.row.values.get(target.name) for entry in corpus.entries.values()}
    names = sorted({spelling(value) for value in values if value is not None}) if target.classes else []
    numbers = {name: n for n, name in enumerate(names)} or {"*": 0}
    return replace(target, classes=tuple(names or ["source"]), numbers=numbers)


def _fill(plan: TaskPlan, members: Members, tested: list[Inventory], group: str | None) -> None:
    corpus, target = members.corpus, members.target
    entries = [entry for each in (corpus, *tested) for entry in each.entries.values()]
    units = units_of(entries, group)
    barred = set(units[len(corpus.entries) :])
    unlabelled = []
    for (name, entry), unit in zip(corpus.entries.items(), units, strict=False):
        label, reason = _label(plan, entry, target, members.use)
        if unit in barred:
            label, reason = (), "its child or family is also in a corpus that is tested"
        elif label and not plan.of_examples and not plan.ready_made and name not in corpus.segmented:
            if not entry.labels.covered:
                unlabelled.append(str(entry.row.line))
            elif not _has_child(entry) and (plan.selection.predict == "example" or entry.row.speaker):
                label, reason = (), "it has no utterance of the child"
        elif entry.row.speaker not in (None, "child") and not plan.of_examples:
            label, reason = (), "it has no utterance of the child"
        if label:
            members.labels[name] = label
            if plan.type.timed and not entry.labels.annotated:
                members.unscored.add(name)
        else:
            members.left_out[reason] += 1
    if unlabelled:
        more = f" and {len(unlabelled) - MOST_ROWS_NAMED} more" if len(unlabelled) > MOST_ROWS_NAMED else ""
        raise UserError(
            f"{corpus.sheet.path}, row {', '.join(unlabelled[:MOST_ROWS_NAMED])}{more}: nothing says when "
            "the child vocalizes. Fill in `annotation` (or `speaker`, for a clip), take "
            "`segmenter: none` out of the corpus's config, or put a reason in `exclude`."
        )
    if members.labels and len(members.labels) == len(members.unscored):
        raise UserError(
            f"the corpus '{corpus.name}' has answers and no annotation, so nothing could test a segmenter. "
            "Annotate a stretch of some recordings, or remove the task: answers correct their own recordings "
            "without it."
        )
    if not members.labels:
        reasons = "; ".join(f"{count} because {reason}" for reason, count in members.left_out.items())
        raise UserError(
            f"no recording of the corpus '{corpus.name}' is left ({reasons}). Add others, or change the "
            "study."
        )


def _has_child(entry: Entry) -> bool:
    return any(heard.startswith("child/") for heard in entry.heard)


def _label(plan: TaskPlan, entry: Entry, target: Target, use: str) -> tuple[tuple[float, ...], str]:
    name = target.name
    if plan.of_examples:
        if not entry.labels.annotated and not (plan.type.timed and use == "own" and entry.labels.answers):
            return (), "no person has annotated it"
        if plan.type.timed:
            return (0,), ""
        heard = (key.split("/") for key in entry.heard)
        classes = {
            example_class(speaker, kind, target)
            for speaker, kind in heard
            if speaker in plan.selection.speakers
        }
        return tuple(
            sorted(number for number in classes if number is not None)
        ), "it has no example of any class"
    value = entry.row.values.get(name)
    if use == "pretrain" and "*" in target.numbers:
        return (0,), ""
    if value is None:
        return (), f"it has no {name}"
    label = class_number(value, target.numbers) if target.classes else value
    assert not isinstance(label, str)
    return () if label is None else (label,), f"its {name} is in none of the classes"
