"""The audit: each check's finding, and the verdict that they add up to."""

from collections.abc import Iterator

import polars as pl

from vocalmark.report import wording
from vocalmark.report.blocks import Block, Status, Table
from vocalmark.report.results import Task

# Each check's name, and what it means when it is flagged. The gravest come first.
CHECKS = {
    "chance": ("Chance", "the result is not shown to beat chance"),
    "overlap": ("Overlap", "tested children were heard in training"),
    "background": ("Background", "the background sound or the files' properties may explain the result"),
    "covariates": ("Covariates", "the sheet's other columns, such as age or site, may explain the result"),
    "adult": ("Adult's voice", "the adult's voice may explain the result"),
    "site": ("Site", "the result may not hold at another site"),
    "subgroups": ("Subgroups", "the result differs between subgroups"),
}
STATUSES = {"passed": "Passed", "flagged": "Flagged", "not_run": "Not run"}


def _findings(task: Task, lead: bool) -> pl.DataFrame:
    """Those about the headlined model or the whole task, or else those about the other models."""
    if task.audit.is_empty():
        return task.audit
    rows = task.audit.filter(pl.col("model").is_in(task.models[1:]).fill_null(False) != lead)
    order = pl.col("check").replace_strict(list(CHECKS), range(len(CHECKS)), default=len(CHECKS))
    return rows.sort("model", order, maintain_order=True)


def _name(check: str) -> str:
    return CHECKS[check][0] if check in CHECKS else wording.column(check)


def verdict(task: Task) -> Status:
    findings = _findings(task, lead=True)
    if findings.is_empty():
        return Status("not_run", "Not audited.")
    passed, flagged, not_run = (
        findings.filter(status=status)["check"].unique(maintain_order=True).to_list() for status in STATUSES
    )
    skipped = f" Not checked: {wording.listed(_name(check).lower() for check in not_run)}." if not_run else ""
    if flagged:
        reasons = (CHECKS[check][1] if check in CHECKS else check for check in flagged)
        return Status("flagged", f"Flagged: {'; '.join(reasons)}.")
    if not passed:
        return Status("not_run", "No check could be run.")
    # A result that was never set against chance has not earned a tick.
    kind = "not_run" if "chance" in not_run else "passed"
    return Status(kind, f"Passed {wording.counted(len(passed), 'check')}, and none is flagged.{skipped}")


def blocks(task: Task) -> Iterator[Block]:
    if len(own := _findings(task, lead=True)):
        rows = [_row(*row) for row in own["check", "status", "message"].rows()]
        header = ["Check", "Outcome", "Finding"]
        yield Table("checks", f"The audit of {task.models[0]}.", header, rows, own, words=3)
    if len(others := _findings(task, lead=False)):
        rows = [[model, *_row(*row)] for model, *row in others["model", "check", "status", "message"].rows()]
        header = ["Model", "Check", "Outcome", "Finding"]
        yield Table("other-checks", "The audit of the other models.", header, rows, others, 4, folded=True)
    if len(baselines := task.scores("baselines")):
        yield _baselines(baselines)


def _row(check: str, status: str, message: str | None) -> list[str | Status]:
    return [_name(check), Status(status, STATUSES[status]), message or ""]


def _baselines(table: pl.DataFrame) -> Table:
    rows = [
        [
            *(row["model"], _name(row["check"]), wording.statistic(row["statistic"])),
            *(wording.number(row["baseline"]), wording.p_value(row["baseline_p"])),
            *(wording.number(row["gain"]), wording.interval(row) or wording.MISSING),
        ]
        for row in table.iter_rows(named=True)
    ]
    return Table(
        "baselines",
        "What the child's voice adds to models that do not hear it.",
        ["Model", "Baseline", "Statistic", "Baseline's result", "Baseline's p", "Gain", "95% interval"],
        rows,
        table,
        words=3,
        note="A check is flagged when its baseline beats chance and the interval of the gain reaches zero.",
        folded=True,
    )
