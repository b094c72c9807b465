"""Recording quality: clipping, noise, bandwidth, and how much the child says."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from vocalmark.report import wording
from vocalmark.report.blocks import Block, Plot, Section, Text, plain_table
from vocalmark.report.concerns import Concern, measured
from vocalmark.report.figures import quality
from vocalmark.report.results import Corpus, Results

BINS = 20


def section(results: Results) -> Section:
    intro = Text("These measures exclude no recording. The lab's own page names those that raise a concern.")
    corpora = (
        Section(name, f"Corpus {name}", list(_blocks(corpus)), corpus.outline["synthetic"])
        for name, corpus in results.corpora.items()
    )
    return Section("quality", "Recording quality", [intro, *corpora])


def _blocks(corpus: Corpus) -> Iterator[Block]:
    table, concerns = measured(corpus)
    if not concerns:
        yield Text("Quality cannot be measured: this corpus has ready-made features, and no audio.")
        return
    rows, bins = [], []
    for concern in concerns:
        values = table.select(concern.value).to_series().drop_nulls().to_numpy()
        low, median, high = (
            wording.number(value, concern.decimals) for value in np.quantile(values, [0, 0.5, 1])
        )
        limit = f"{'over' if concern.above else 'under'} {concern.limit:g}"
        raised = f"{table.select(concern.raised.sum()).item():,} of {len(values):,}"
        rows.append([concern.name, concern.measure, median, f"{low} to {high}", limit, raised])
        bins.append(_histogram(concern, values))
    header = ["Concern", "Measure", "Median", "Range", "Raised if", "Recordings"]
    yield plain_table("concerns", "Recordings that raise a concern.", header, rows, words=2)
    data = pl.concat(bins)
    figure = quality.draw(data, {concern.measure: concern.limit for concern in concerns})
    yield Plot("spread", "Quality of the recordings.", figure, data, "A dashed line is where concern begins.")


def _histogram(concern: Concern, values: np.ndarray) -> pl.DataFrame:
    low, high = min(0, values.min()), max(values.max(), 2 * concern.limit)
    # Counts get bins of a whole number of values, or some bins would hold more values than others.
    step = np.ceil(high / BINS)
    edges = np.linspace(low, high, BINS + 1) if concern.decimals else np.arange(0.0, high + step + 1, step)
    counts, _ = np.histogram(values, edges)
    return pl.DataFrame(
        {"measure": concern.measure, "low": edges[:-1], "high": edges[1:], "recordings": counts}
    )
