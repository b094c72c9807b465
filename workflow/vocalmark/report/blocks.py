"""What a page is made of. All text is plain: the templates escape it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl
from matplotlib.figure import Figure


@dataclass(frozen=True)
class Status:
    kind: str  # passed, flagged or not_run
    text: str


@dataclass(frozen=True)
class Cell:
    text: str
    small: Sequence[str] = ()  # further lines


Line = list[str | Cell | Status]  # of a table


@dataclass(frozen=True)
class Text:
    text: str
    style: str = ""  # "note", or "notice" for what no reader should miss


@dataclass(frozen=True)
class Items:
    items: Sequence[str]
    numbered: bool = False


@dataclass(frozen=True)
class Table:
    name: str  # of its CSV
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | Cell | Status]]
    data: pl.DataFrame  # the CSV: the same facts, unrounded
    words: int = 1  # how many of the first columns hold words; the others hold numbers
    note: str = ""
    folded: bool = False


@dataclass(frozen=True)
class Plot:
    name: str  # of its files
    caption: str
    figure: Figure
    data: pl.DataFrame
    note: str = ""


@dataclass(frozen=True)
class Section:
    name: str  # joins the names of the sections around it in anchors and files
    title: str
    blocks: Sequence["Block"] = field(default_factory=list)
    synthetic: bool = False  # then so is all within it


Block = Text | Items | Table | Plot | Section


def plain_table(
    name: str,
    caption: str,
    header: Sequence[str],
    rows: Sequence[Sequence[str]],
    words: int = 1,
    note: str = "",
    folded: bool = False,
) -> Table:
    """A table whose CSV is its text."""
    data = pl.DataFrame(rows, schema=dict.fromkeys(header, pl.String), orient="row")
    return Table(name, caption, header, rows, data, words, note, folded)
