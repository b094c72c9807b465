"""What makes a recording's quality worth a look. No recording is left out for it."""

from typing import NamedTuple

import polars as pl

from vocalmark.report.results import Corpus


class Concern(NamedTuple):
    name: str
    column: str
    measure: str  # the column in words, with the unit that `scale` gives it
    scale: float
    limit: float  # in that unit
    above: bool  # which side of the limit is the poor one
    decimals: int

    @property
    def value(self) -> pl.Expr:
        return pl.col(self.column) * self.scale

    @property
    def raised(self) -> pl.Expr:
        return (self.value > self.limit if self.above else self.value < self.limit).fill_null(False)


CONCERNS = (
    Concern("Clipping", "clipped", "Clipped samples (%)", 100, 0.1, True, 2),
    Concern("Noise", "snr_db", "Signal to noise (dB)", 1, 10, False, 1),
    Concern("Narrow band", "bandwidth_hz", "Bandwidth (kHz)", 0.001, 4.5, False, 1),  # a telephone's, or less
    # One row of the prosodic matrices sums up ten.
    Concern("Little child speech", "child_vocalizations", "Child's vocalizations", 1, 10, False, 0),
)


def measured(corpus: Corpus) -> tuple[pl.DataFrame, list[Concern]]:
    """Each recording's id and measures of quality, and the concerns that they can speak to."""
    columns = pl.selectors.by_name("recording", *(each.column for each in CONCERNS), require_all=False)
    table = corpus.recordings.select(columns).drop("child_vocalizations", strict=False)
    if corpus.outline["clips"] < corpus.outline["recordings"]:  # a clip is meant to be one utterance
        table = table.join(corpus.measures.select("recording", "child_vocalizations"), "recording", "left")
    return table, [each for each in CONCERNS if each.column in table and table[each.column].count()]
