"""Writing a table of predictions where one may be already. Neither an edit nor a prediction is lost."""

from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from vocalmark.errors import UserError
from vocalmark.files import atomic, sha256
from vocalmark.review.questions import rounds
from vocalmark.tables.export import write_csv

HEADER = (b"recording,participant,predicted,", b",status,unlike_training,note\n")  # how it begins and ends


def require_replaceable(out: Path) -> None:
    if out.suffix.lower() != ".csv":
        raise UserError(f"--out {out}: the table is CSV. Give a name that ends in .csv.")
    if out.is_dir():
        raise UserError(f"--out {out}: that is a folder. Give a file's name, such as {out / 'scores.csv'}.")
    if blocking := next((parent for parent in out.parents if parent.is_file()), None):
        raise UserError(f"--out {out}: {blocking} is a file, not a folder. Choose another place.")
    if not out.exists():
        return
    with out.open("rb") as file:
        header = file.readline()
    ours = header.startswith(HEADER[0]) and header.endswith(HEADER[1])
    if not ours or (_checksum(out).exists() and not _as_written(out)):
        raise UserError(
            f"--out {out}: it was not written by `predict`, or has been edited since, so it is not "
            "overwritten. Choose another name, or move it away."
        )


def replace_table(table: pl.DataFrame, out: Path) -> Path | None:
    """Returns where the earlier table was put, if it held anything that this one does not."""
    kept = None
    with atomic(out) as partial:
        write_csv(table, partial)
        if out.exists() and not _adds_to(out, partial.read_bytes()):
            names = (out.with_stem(f"{out.stem}.earlier-{number}") for number in count(1))
            kept = out.rename(next(name for name in names if not name.exists()))
        _checksum(out).unlink(missing_ok=True)
    _checksum(out).write_text(sha256(out))
    return kept


def write_beside(table: pl.DataFrame, first: Path) -> Path:
    """Under the first name that is free or holds this very table, as a listener may have filled one in."""
    with TemporaryDirectory() as scratch:
        write_csv(table, Path(scratch, "table"))
        new = Path(scratch, "table").read_bytes()
    path = next(path for path in rounds(first) if not path.exists() or path.read_bytes() == new)
    if not path.exists():
        write_csv(table, path)
    return path


def _adds_to(out: Path, new: bytes) -> bool:
    old = out.read_bytes()
    return old == new or (_as_written(out) and set(old.splitlines()) <= set(new.splitlines()))


def _checksum(out: Path) -> Path:
    return out.with_name(f".{out.name}.sha256")


def _as_written(out: Path) -> bool:
    return _checksum(out).exists() and _checksum(out).read_bytes() == sha256(out).encode()
