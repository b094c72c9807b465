"""Writing tables, whole or not at all."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from vocalmark.files import atomic

if TYPE_CHECKING:
    import polars

FORMULA = r"^(\s*[=+\-@]|[\t\r])"  # how a cell begins that a spreadsheet would compute
NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def as_text(cell: str) -> str:
    """The cell, with an apostrophe in front if a spreadsheet would take it for a formula."""
    return f"'{cell}" if re.match(FORMULA, cell) and not re.match(NUMBER, cell) else cell


def from_text(cell: str) -> str:
    """The inverse of `as_text`."""
    return cell[1:] if cell.startswith("'") and re.match(FORMULA, cell[1:]) else cell


def write_csv(frame: "polars.DataFrame", path: Path) -> None:
    import polars as pl

    cells = pl.col(pl.String)
    formula = cells.str.contains(FORMULA) & ~cells.str.contains(NUMBER)
    safe = frame.with_columns(
        (pl.selectors.categorical() | pl.selectors.enum()).cast(pl.String)
    ).with_columns(pl.when(formula).then(cells.str.replace("^", "'")).otherwise(cells))
    with atomic(path) as partial:
        safe.rename(as_text).write_csv(partial)


def write_parquet(frame: "polars.DataFrame", path: Path) -> None:
    with atomic(path) as partial:
        frame.write_parquet(partial)
