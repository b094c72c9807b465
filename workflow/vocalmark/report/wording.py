"""How numbers, statistics and columns are written."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

MISSING, MINUS = "\N{EN DASH}", "\N{MINUS SIGN}"
# A heading, and what it stands for where that needs saying.
STATISTICS = {
    "r": ("r", "Pearson correlation"),
    "rmse": ("RMSE", "root mean squared error"),
    "nrmse": ("NRMSE", "RMSE over the range of the true scores"),
    "ccc": ("CCC", "concordance correlation"),
    "mae": ("MAE", "mean absolute error"),
    "uar": ("UAR", "unweighted average recall, or balanced accuracy"),
    "macro_f1": ("Macro F1", "the mean of the classes' F1"),
    "mcc": ("MCC", "Matthews correlation"),
    "f1": ("F1", ""),
    "auc": ("AUC", "area under the ROC curve"),
    "brier": ("Brier score", ""),
    "ppv": ("Positive predictive value", ""),
    "npv": ("Negative predictive value", ""),
    "prediction_interval": ("90% prediction interval, half-width", ""),
    "interval_coverage": ("Coverage of that interval", ""),
    "retest_icc": ("Test-retest reliability (ICC)", ""),
    "change_r": ("Estimated against true change (r)", ""),
    "identification_error": (
        "Identification error",
        "missed, false and confused speaker time, over annotated speaker time",
    ),
    "detection_error": ("Detection error", "missed and false voice time, over annotated voice time"),
    "cohen_kappa": ("Cohen's kappa", ""),
    "fleiss_kappa": ("Fleiss' kappa", ""),
}
COLUMNS = {
    "ados_sa": "ADOS-2 social affect",
    "ados_rrb": "ADOS-2 restricted and repetitive behaviour",
    "ados_total": "ADOS-2 total",
    "ados_sa + ados_rrb": "ADOS-2 total",
    "ados_css": "ADOS-2 calibrated severity",
    "age_months": "Age (months)",
    "age_years": "Age (years)",
    "diarization": "Who vocalizes when",
}


def statistic(name: str) -> str:
    if name in STATISTICS:
        return STATISTICS[name][0]
    family, _, of = name.partition("_")
    return f"{statistic(family)}: {of}" if of and family in ("recall", "f1") else column(name)


def glossary(names: Iterable[str]) -> str:
    entries = (STATISTICS[name] for name in names if name in STATISTICS)
    return " ".join(f"{short}: {meaning}." for short, meaning in entries if meaning)


def column(name: str) -> str:
    return COLUMNS.get(name) or capitalised(name.replace("_", " "))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def level(value: Any) -> str:
    """A sheet's value, as the names of subsets spell it."""
    return f"{value:g}" if isinstance(value, float) else str(value)


def number(value: float | None, decimals: int = 2) -> str:
    if value is None or value != value:
        return MISSING
    return f"{value:z,.{decimals if abs(value) < 100 else 0}f}".replace("-", MINUS)


def interval(row: Mapping[str, Any]) -> str:
    return "" if row["low"] is None else f"{number(row['low'])} to {number(row['high'])}"


def mean_sd(mean: float | None, sd: float | None, decimals: int = 2) -> str:
    return number(mean, decimals) + ("" if sd is None else f" ({number(sd, decimals)})")


def p_value(p: float | None, prefix: bool = False) -> str:
    if p is None or p != p:
        return "" if prefix else MISSING
    if p < 0.001:
        return "p < 0.001" if prefix else "< 0.001"
    return f"{'p = ' if prefix else ''}{p:.{3 if p < 0.1 else 2}f}"


def duration(seconds: float) -> str:
    value, unit = (seconds / 3600, "h") if seconds >= 3600 else (seconds / 60, "min")
    return f"{value:,.1f} {unit}" if seconds >= 60 else f"{seconds:.1f} s"


def counted(count: int, one: str, several: str = "") -> str:
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def children(count: int, only_children: bool = True) -> str:
    return counted(count, "child", "children") if only_children else counted(count, "participant")


def listed(words: Iterable[str]) -> str:
    *first, last = list(words) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def some_of(names: Sequence[str], most: int) -> str:
    return listed([*names[:most], f"{len(names) - most:,} more"] if len(names) > most else names)


def result(name: str, value: float | None, bounds: Mapping[str, Any]) -> str:
    """As in `r = 0.61 (0.42 to 0.75)`."""
    return f"{statistic(name)} = {number(value)}" + (f" ({interval(bounds)})" if interval(bounds) else "")
