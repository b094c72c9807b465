"""Writing blocks out: as one HTML file, and each figure and table as files of its own."""

import base64
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
import polars as pl

from vocalmark.files import atomic
from vocalmark.report.blocks import Block, Plot, Section, Table
from vocalmark.report.figures import style
from vocalmark.tables.export import write_csv

MOST_ROWS = 300  # of a table in the page; its CSV has them all
PIXELS_PER_INCH = 112  # on a screen, so that a figure's text is near the size of a table's


@dataclass(frozen=True)
class Placed:
    """A block with what it gets from its place in the page."""

    block: Block
    kind: str
    anchor: str = ""  # also the name of its files
    number: int = 0
    synthetic: bool = False
    image: str = ""  # base64 of an SVG
    width: int = 0  # px
    inner: Sequence["Placed"] = ()


@dataclass
class Exhibits:
    """Numbers the figures and tables in reading order, and saves them in `folder`."""

    folder: Path
    numbers: Counter[str] = field(default_factory=Counter)
    anchors: set[str] = field(default_factory=set)

    def place(self, blocks: Sequence[Block], within: str = "", synthetic: bool = False) -> Iterator[Placed]:
        for block in blocks:
            kind = type(block).__name__.lower()
            if isinstance(block, Section):
                anchor, marked = self._anchor(within, block.name), synthetic or block.synthetic
                inner = list(self.place(block.blocks, anchor, marked))
                yield Placed(block, kind, anchor, synthetic=marked, inner=inner)
            elif isinstance(block, Table | Plot):
                self.numbers[kind] += 1
                anchor = self._anchor(within, block.name + ("-table" if kind == "table" else ""))
                data = block.data.with_columns(synthetic=pl.lit("yes")) if synthetic else block.data
                write_csv(data, self.folder / f"{anchor}.csv")
                drawn = self._draw(block, anchor, synthetic) if isinstance(block, Plot) else ()
                yield Placed(block, kind, anchor, self.numbers[kind], synthetic, *drawn)
            else:
                yield Placed(block, kind)

    def _anchor(self, within: str, name: str) -> str:
        anchor = f"{within}-{name}" if within else name
        while anchor.casefold() in self.anchors:  # some file systems ignore case
            anchor += "_"
        self.anchors.add(anchor.casefold())
        return anchor

    def _draw(self, plot: Plot, anchor: str, synthetic: bool) -> tuple[str, int]:
        svg = style.save(plot.figure, self.folder / anchor, synthetic)
        width = round(plot.figure.get_figwidth() * PIXELS_PER_INCH)
        plot.figure.clear()
        return base64.b64encode(svg.read_bytes()).decode(), width


def write_page(template: str, path: Path, **values: Any) -> None:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    with atomic(path) as partial:
        partial.write_text(templates.get_template(template).render(values, most_rows=MOST_ROWS), "utf-8")
