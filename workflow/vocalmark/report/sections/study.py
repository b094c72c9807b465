"""One study: its design in a sentence, each task's results, and its analyses."""

from collections.abc import Callable, Iterator

from vocalmark.report import wording
from vocalmark.report.blocks import Block, Section, Text
from vocalmark.report.results import Study, Task
from vocalmark.report.sections import audit, design, doubt, plots, tables
from vocalmark.report.sections.analyses import Analysis


def section(study: Study, analysis: Callable[[str], Analysis]) -> Section:
    facts = study.outline
    preset = f"It follows the {facts['preset']} preset. " if facts["preset"] else ""
    opening = f"{preset}{design.splits(study)} It ran at the {facts['budget']} budget."
    return Section(
        f"study-{study.name}",
        f"Study {study.name}",
        [
            Text(opening),
            *(Text(note, "note") for note in facts["notes"]),
            *(Section(task.name, task.label, list(_blocks(task))) for task in study.tasks),
            *(analysis(name).section(name, study) for name in facts["analyses"]),
        ],
        facts["synthetic"],
    )


def _blocks(task: Task) -> Iterator[Block]:
    yield Text(_introduction(task))
    if not task.test_sets:
        yield Text("No example was tested, so this task has no result.", "notice")
        return
    yield tables.results(task)
    yield from doubt.blocks(task)
    yield from audit.blocks(task)
    yield from tables.details(task)
    yield from plots.blocks(task)


def _introduction(task: Task) -> str:
    facts = task.outline
    purpose = task.type.purpose.format(target=facts["target"], classes=wording.listed(task.classes))
    text = f"The task {task.name} {purpose}."
    if facts["sum"]:
        text += f" Its estimate is the sum of those of {wording.listed(facts['sum'])}."
    if len(task.classes) == 2:
        text += f" Sensitivity refers to {task.classes[1]}."
    uses = {
        "own": "",
        "test": ", for testing alone",
        "noise": ", as noise in the tests",
        "pretrain": ", for pre-training",
    }
    corpora = (
        f"{wording.counted(each['recordings'], 'recording')} of "
        f"{wording.children(each['participants'], task.only_children and each['use'] != 'noise')} from "
        f"{each['name']}{uses[each['use']]}"
        for each in facts["corpora"]
    )
    return f"{text} It uses {'; '.join(corpora)}."
