"""The look that all figures share, and saving them."""

import math
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

# Okabe and Ito's colours, which stay apart in every common kind of colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "os^DvP"
BLUE, INK, SOFT, GREY, PALE, AMBER = COLOURS[0], "#1C2128", "#424A53", "#6E7781", "#E6E9ED", "#9A4A00"
PAGE_WIDTH = 7.2  # inches: a journal's two columns
LINE_HEIGHT = 8.2  # points, of small text
STAMP_HEIGHT = 0.18  # inches
MOST_VECTOR_POINTS = 1000  # more are drawn as pixels, which bounds a file's size
LONGEST_LABEL = 40  # characters
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a label such as $x$ is the user's text
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],
    "font.size": 7.5,
    "axes.titlesize": 8,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # else every drawing searches for room
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "lines.linewidth": 1.0,
    "lines.markersize": 4,
    "grid.color": PALE,
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    **dict.fromkeys(("xtick.labelsize", "ytick.labelsize", "legend.fontsize"), 7),
    **dict.fromkeys(("xtick.major.width", "ytick.major.width"), 0.6),
    **dict.fromkeys(("xtick.major.size", "ytick.major.size"), 2.5),
    **dict.fromkeys(("text.color", "axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"), INK),
    "svg.fonttype": "none",
    "svg.hashsalt": "vocalmark",  # the same results give the same bytes
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "savefig.dpi": 300,
}


@contextmanager
def applied() -> Iterator[None]:
    """Our style, whatever the user's matplotlibrc says."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing")  # an SVG's reader has fonts of its own
        yield


def panels(
    count: int, columns: int, width: float, height: float, margin: float = 0.0, **shared: Any
) -> tuple[Figure, list[Axes]]:
    """`count` panels of about this many inches each, with `margin` more for labels on the left."""
    columns = math.ceil(count / math.ceil(count / columns))  # four panels make a square, not three and one
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(min(PAGE_WIDTH, margin + columns * width), rows * height))
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def title(axes: list[Axes], number: int, text: str, width: int = 34, lines: Sequence[str] = ()) -> None:
    """A lettered title, with `lines` of statistics under it, where no point can hide them."""
    letter = f"({chr(ord('a') + number)}) " if 1 < len(axes) <= 26 else ""
    panel, lines = axes[number], [line for line in lines if line]
    panel.set_title(label(letter + text, width, 2 * LONGEST_LABEL), pad=5 + LINE_HEIGHT * len(lines))
    if lines:
        above: dict[str, Any] = {"xycoords": "axes fraction", "xytext": (0, 3), "textcoords": "offset points"}
        panel.annotate("\n".join(lines), (0, 1), va="bottom", size=6.5, color=SOFT, in_layout=False, **above)


def label(text: str, width: int = LONGEST_LABEL, longest: int = LONGEST_LABEL) -> str:
    """The user's text, wrapped, cut to length, and without the control characters that XML forbids."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return textwrap.fill(text if len(text) <= longest else text[: longest - 1] + "…", width)


def name_ticks(panel: Axes, places: Iterable[float], names: list[str], slanted: bool) -> None:
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    panel.set_xticks(list(places), names, **slant)


def dots(count: int) -> dict[str, Any]:
    """How to draw one of this many points."""
    many = count > MOST_VECTOR_POINTS
    size, alpha = (1.8, 0.35) if many else (3.0, 0.6) if count > 150 else (4.0, 0.7)
    return {"linestyle": "", "markersize": size, "alpha": alpha, "markeredgewidth": 0, "rasterized": many}


def lay_out(figure: Figure, synthetic: bool) -> None:
    """Once for all formats: an engine that the figure owned would run again for each."""
    height = figure.get_figheight()
    if synthetic:
        figure.set_figheight(height + STAMP_HEIGHT)
        figure.text(0.995, 1 - 0.03 / height, "SYNTHETIC DATA", ha="right", va="top", color=AMBER, size=7)
    share = height / figure.get_figheight()
    ConstrainedLayoutEngine(rect=(0, 0, 1, share), wspace=0.05, hspace=0.05).execute(figure)


def save(figure: Figure, stem: Path, synthetic: bool) -> Path:
    """Write the PDF and the SVG, and return the latter."""
    lay_out(figure, synthetic)
    figure.savefig(stem.with_suffix(".pdf"), metadata={"CreationDate": None})
    figure.savefig(stem.with_suffix(".svg"), metadata={"Date": None})
    return stem.with_suffix(".svg")
