from pathlib import Path

import polars as pl

from vocalmark.corpus.ingest import write_recordings
from vocalmark.corpus.recording import Recording
from vocalmark.files import write_json
from vocalmark.layout import Output
from vocalmark.segmenter.verdict import Verdict
from vocalmark.stages import review
from vocalmark.stages.segment import VERDICTS


def test_files_to_review_are_named_as_people_wrote_the_recording():
    names = ("Séance 1", "张三, A&B", "a/b", "a%2Fb", "../c")
    assert [*map(review.file_stem, names)] == ["Séance 1", "张三, A&B", "a%2Fb", "a%252Fb", "%2E.%2Fc"]


def test_doubtful_recordings_come_first_and_then_those_with_a_note(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = {"a": (0.01, None), "b": (0.05, None), "c": (0.0, "no adult was found"), "d": (0.9, None)}
    write_recordings(tmp_path, [Recording(name, None, 9.0) for name in found])
    asked = [[5.0, 6.5], [1.0, 2.0]]
    verdicts = {name: vars(Verdict(doubt, True, note, [], asked)) for name, (doubt, note) in found.items()}
    write_json(tmp_path / VERDICTS, verdicts)
    spec = review.Review([Output("segment", str(tmp_path))], [], "", dict.fromkeys(found, "visit.wav"))
    spec.run(Path("results/review.csv"))
    listed = pl.read_csv("results/review.csv").select("recording", "status", "note").rows()
    assert listed == [
        ("d", "check", None),
        ("c", "ok", "no adult was found"),
        ("b", "ok", None),
        ("a", "ok", None),
    ]
    assert pl.read_csv("results/questions.csv").rows() == [
        (name, *span, None) for name in "dbac" for span in asked
    ]
