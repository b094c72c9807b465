"""Two-dimensional t-SNE maps of the vectors that each model made of the first run's test examples."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from vocalmark.files import read_json
from vocalmark.tables.export import write_parquet

SCHEMA = {"task": pl.String, "model": pl.String, "x": pl.Float64, "y": pl.Float64, "label": pl.String}
PERPLEXITY = 30.0
FEWEST = 5  # examples


def run(spec: dict[str, Any], output: Path) -> None:
    tables = [pl.DataFrame(schema=SCHEMA)]
    for task, models in spec["fits"].items():
        design = read_json(Path(spec["designs"][task]))
        classes = design["target"]["classes"]
        for model, jobs in models.items() if classes else ():
            for saved in (path for job in jobs for path in Path(job).glob("0/embeddings.npz")):
                with np.load(saved) as arrays:
                    vectors, y = arrays["vectors"], arrays["y"]
                if len(np.unique(vectors, axis=0)) >= FEWEST:
                    across, up = _project(vectors, design["seed"]).T
                    columns = {"task": task, "model": model, "x": across, "y": up}
                    table = pl.DataFrame(columns | {"label": [classes[int(n)] for n in y]}, schema=SCHEMA)
                    tables.append(table.sort("x"))  # so that the order says nothing of who is who
    write_parquet(pl.concat(tables), output)


def _project(vectors: np.ndarray, seed: int) -> np.ndarray:
    from sklearn.manifold import TSNE

    perplexity = min(PERPLEXITY, (len(vectors) - 1) / 3)
    return TSNE(perplexity=perplexity, random_state=seed % 2**32).fit_transform(vectors)
