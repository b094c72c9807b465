"""The ids that `segment` gives: no recording's results ever replace another's."""

import av
import numpy as np
import polars as pl
import pytest
import soundfile

import vocalmark as api
from vocalmark.cli.segment import segment_files
from vocalmark.cli.segmenting import Options
from vocalmark.corpus.annotations import read_annotation
from vocalmark.errors import UserError
from vocalmark.files import read_json, write_json

from projects import ROOT, rows_of, vocalmark

BUNDLE = ROOT / "tests" / "bundle" / "stored" / "frames-format-1"


@pytest.fixture(scope="module")
def rows(cohort):
    return rows_of(cohort)[::2]


@pytest.fixture
def into_one_folder(rows, whisper_tiny, tmp_path):
    """Segments files, each given by its place and whose sound it gets. Returns each id's RTTM."""

    def segment(files, **options):
        for place, child in files.items():
            (tmp_path / place).parent.mkdir(parents=True, exist_ok=True)
            if child is not None:
                soundfile.write(tmp_path / place, *soundfile.read(rows[child]["audio"]))
        out = tmp_path / "out"
        segment_files([tmp_path / place for place in files], out, Options(BUNDLE, **options))
        names = pl.read_csv(out / "measures.csv")["recording"]
        assert sorted(names) == sorted(path.stem for path in out.glob("*.rttm"))
        return {name: (out / f"{name}.rttm").read_text() for name in names}

    return segment


@pytest.mark.parametrize(
    ("second", "name"),
    [
        ("c2/visit.wav", "c2_visit"),
        ("c1/visit.flac", "visit_flac"),
        ("c2/VISIT.wav", "c2_VISIT"),
        ("c1/visit.wav", "visit_2"),  # a camera's card, used again
    ],
)
def test_a_namesake_never_replaces_another_childs_results(into_one_folder, second, name):
    first = into_one_folder({"c1/visit.wav": 12})
    both = into_one_folder({second: 13})
    assert list(both) == ["visit", name]
    assert both["visit"] == first["visit"]
    assert into_one_folder({"moved/visit.wav": 12}) == both
    assert into_one_folder({second: None}) == both


def test_namesakes_in_one_call_are_named_as_in_a_drafted_sheet(into_one_folder, tmp_path):
    files = {"c1/visit.wav": 12, "c2/visit.wav": 13, "c2/other.wav": 14}
    assert list(into_one_folder(files)) == ["c1_visit", "c2_visit", "other"]
    with pytest.raises(UserError, match="Give that recording first"):
        into_one_folder(files, adapt=tmp_path / "c2" / "visit.txt")


@pytest.mark.parametrize("moved", [False, True])
def test_a_folder_from_before_sources_were_noted(into_one_folder, tmp_path, moved):
    first = into_one_folder({"c1/visit.wav": 12})
    ledger = read_json(tmp_path / "out" / ".vocalmark.json")
    write_json(tmp_path / "out" / ".vocalmark.json", {key: ledger[key] for key in ("files", "measures")})
    if moved:
        (tmp_path / "c1").rename(tmp_path / "archive")
    both = into_one_folder({"c2/visit.wav": 13})
    assert (list(both), both["visit"]) == (["visit", "c2_visit"], first["visit"])
    assert into_one_folder({f"{'archive' if moved else 'c1'}/visit.wav": None}) == both


def test_each_channel_or_track_is_segmented_by_itself(rows, whisper_tiny, into_one_folder, tmp_path):
    sounds, rates = zip(*(soundfile.read(row["audio"]) for row in rows[12:14]), strict=True)
    soundfile.write(tmp_path / "twins.wav", np.column_stack(sounds), rates[0])
    alone = api.segment(rows[13]["audio"], BUNDLE)
    assert api.segment(tmp_path / "twins.wav", BUNDLE, channel=2).equals(alone)
    into_one_folder({"twins.wav": None}, channel=1)
    assert list(into_one_folder({"twins.wav": None}, channel=2)) == ["twins", "twins_channel2"]
    with av.open(tmp_path / "tracks.mka", "w") as file:
        streams = [file.add_stream("pcm_f32le", rate=rates[0], layout="mono") for _ in sounds]
        for stream, sound in zip(streams, sounds, strict=True):
            frame = av.AudioFrame.from_ndarray(sound[None].astype(np.float32), "flt", "mono")
            frame.sample_rate = rates[0]
            file.mux([*stream.encode(frame), *stream.encode()])
    out = tmp_path / "out"
    vocalmark("segment", tmp_path / "tracks.mka", "--model", BUNDLE, "--out", out, "--track", 2)
    starts = [own.start for own in read_annotation(out / "tracks.rttm").segments]
    assert starts == pytest.approx(alone["start"].to_list(), abs=0.03)
