from pathlib import Path
from typing import Any


def run(spec: dict[str, Any], report: Path, lab: Path, figures: Path) -> None:
    report.write_text("")
    lab.write_text("")
    figures.mkdir()
