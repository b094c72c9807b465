"""A real run with the shipped segmenter, from bare files, and what a change makes it do again."""

import re
import shutil
from pathlib import Path

import polars as pl

from projects import read_rows, rows_of, vocalmark, write_config, write_rows


def test_a_change_to_one_recording_or_its_answers_segments_it_alone(tmp_path, cohort):
    project, media = tmp_path / "study", tmp_path / "media"
    media.mkdir()
    *sounds, spare = (Path(row["audio"]) for row in rows_of(cohort)[:8:2])
    for name, sound in zip("abc", sounds, strict=True):
        shutil.copy(sound, media / f"{name}{sound.suffix}")
    assert "with the shipped segmenter" in vocalmark("init", project, "--from", media)
    sheet, results = project / "recordings.csv", project / "results"
    sheet.write_text(sheet.read_text(encoding="utf-8-sig"))
    write_rows(sheet, [row | {"participant": row["recording"]} for row in read_rows(sheet)])
    write_config(project, corpora={"clinic": {"recordings": "recordings.csv", "features": ["egemaps"]}})

    def run(*options):
        """What it said, whom it segmented, whose review files it wrote, and how many sounds it decoded."""
        shutil.rmtree(results / "logs", ignore_errors=True)
        review = results / "corpora/clinic/review"
        files, decoded = (
            lambda: {(path.name[0], path.stat().st_mtime_ns) for path in review.glob("[!.]*")},
            lambda: {path.stat().st_mtime_ns for path in results.glob("cache/decode/*/*/*.wav")},
        )
        before, said = (files(), decoded()), vocalmark("run", project, "--cores", "1", *options)
        logs = "".join(path.read_text() for path in results.glob("logs/**/*.log"))
        written = {name for name, _ in files() - before[0]}
        return said + logs, re.findall(r"segmenting (\w)\n", logs), written, len(decoded() - before[1])

    said, *done = run()
    assert done == [["a", "b", "c"], {"a", "b", "c"}, 3]
    assert "3 segmented automatically, by the shipped segmenter" in said
    assert (results / "report.html").exists()
    write_rows(project / "answers/clinic.csv", [{"recording": "b", "start": 1, "end": 2, "speaker": "adult"}])
    said, *done = run("--omit-from", "report")
    assert done == [["b"], {"b"}, 0]
    total, new = map(int, re.search(r"egemaps of (\d+) examples, of which (\d+) are new", said).groups())
    assert (
        new == len(pl.read_parquet(results / "features/clinic/egemaps.parquet").filter(recording="b")) < total
    )
    shutil.copy(spare, media / f"c{spare.suffix}")
    shutil.copy(results / "corpora/clinic/review/a.TextGrid", project)
    write_rows(
        sheet, [row | {"annotation": "a.TextGrid" * (row["recording"] == "a")} for row in read_rows(sheet)]
    )
    assert run()[1:] == (["c"], {"c"}, 1)
    said, *done = run()
    assert done == [[], set(), 0]
    assert "nobody has marked as reviewed: a." in said
