"""The shipped segmenter, on real sound that it was not trained on. The bounds leave room for a rebuild."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile

from benchmarks.listening import answered, family, heard, opened, uar
from benchmarks.segmenter_accuracy import LABELLED, labelled
from vocalmark.bundle.folder import Bundle
from vocalmark.corpus.recording import Recording
from vocalmark.corpus.segments import Answer, spans_of
from vocalmark.intervals import as_spans, total
from vocalmark.models.base import Rows, Target, Training, ragged
from vocalmark.segmenter import SHIPPED, grid
from vocalmark.segmenter.completing import open_segmenter
from vocalmark.segmenter.segments import frame_labels, to_segments
from vocalmark.segmenter.shipped import tuning
from vocalmark.segmenter.shipped.model import Shipped
from vocalmark.segmenter.shipped.spectra import read_spectra, spectra

RATE = 16_000


@pytest.fixture(scope="module")
def segmenter():
    return open_segmenter(SHIPPED)


@pytest.fixture(scope="module")
def rooms(shared_data, tmp_path_factory):
    return list(family(shared_data / "real", tmp_path_factory.mktemp("family")))


def saved(path, samples):
    soundfile.write(path, samples, RATE, "FLOAT")
    return Recording(path.stem, path, len(samples) / RATE)


def rows_of(*recordings):
    inputs = [read_spectra(each, 0, grid.frame_count(each.duration)) for each in recordings]
    return Rows({"spectra": ragged(inputs)}, np.arange(len(inputs)), ragged([*map(frame_labels, recordings)]))


def test_it_is_small_needs_no_download_and_carries_its_credits():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 10e6
    assert Bundle.open(SHIPPED).encoders == []
    assert "CC BY-SA 4.0" in (SHIPPED / "README.md").read_text()
    assert "speechocean762" in (SHIPPED / "CREDITS.md").read_text()


def test_a_mother_and_her_child_are_told_apart_and_answers_help(segmenter, rooms):
    alone, helped, misled = (
        uar((room[1], answered(segmenter, room, *how).segments) for room in rooms)
        for how in ([0], [3], [3, 0.1])
    )
    assert alone > 0.75
    assert helped > max(alone, 0.88)
    assert misled > alone - 0.02


def test_labels_of_whole_turns_do_no_harm(segmenter, rooms):
    before, after = (
        uar(([s for s in truth if s.start > LABELLED], segmenter.segment(r).segments) for r, truth in own)
        for own in (rooms, [labelled(room, whole_turns=True) for room in rooms])
    )
    assert after > before - 0.01


def test_meetings_have_no_child_and_an_infant_is_one(segmenter, shared_data, tmp_path):
    for path in sorted(shared_data.glob("real/meetings/*.flac"))[3:7]:
        segments, verdict = segmenter.segment(opened(path, tmp_path))
        assert total(spans_of(segments, "child")) < 0.05 * total(spans_of(segments, "adult"))
        assert not verdict.child_found
    clips = [opened(path, tmp_path) for path in shared_data.glob("real/infant/*CHN*.flac")]
    shares = np.array([heard(segmenter.segment(clip).segments, 0, clip.duration) for clip in clips])
    assert (shares[:, 0] > shares[:, 1]).mean() >= 0.75


def test_one_mistaken_answer_makes_no_child_of_an_adult_alone(segmenter, shared_data, tmp_path):
    recording = opened(shared_data / "real" / "parents" / "LIM14D.flac", tmp_path)
    asked = segmenter.segment(recording).verdict.questions
    answers = [Answer(*span, "adult" if number < 7 else "child") for number, span in enumerate(asked)]
    segments, verdict = segmenter.segment(replace(recording, answers=answers))
    assert heard(segments, *asked[7])[0] == pytest.approx(1)
    assert not verdict.child_found


def test_labels_of_the_child_alone_are_not_passed_as_whole(segmenter, rooms):
    recording, _ = labelled(rooms[0])
    own = [segment for segment in recording.segments if segment.speaker == "child"]
    verdict = segmenter.segment(replace(recording, segments=own, answers=[Answer(1, 2, "adult")])).verdict
    assert verdict.status == "check"
    assert "have no label" in verdict.note
    assert "overrule 1 of the answers" in verdict.note
    assert "have no label" not in (segmenter.segment(recording).verdict.note or "")


@pytest.mark.parametrize("harmonics", [1, 5])
def test_a_melody_is_no_child(segmenter, tmp_path, harmonics):
    rng = np.random.default_rng(0)
    angle = np.cumsum(2 * np.pi * rng.choice([262, 294, 330, 392, 440], 50).repeat(6400) / RATE)
    tone = sum(np.sin(n * angle) / n for n in range(1, harmonics + 1)) * np.tile(np.hanning(6400), 50)
    melody = saved(tmp_path / "melody.wav", 0.1 * tone + rng.normal(0, 0.001, len(tone)))
    assert not segmenter.segment(melody).verdict.child_found


@pytest.mark.parametrize("samples", [0, 1, 150, 8000, 100_000])
def test_digital_silence_of_any_length_has_no_segments(segmenter, tmp_path, samples):
    segments, verdict = segmenter.segment(saved(tmp_path / "silent.wav", np.zeros(samples)))
    assert (segments, verdict.child_found, verdict.status) == ([], False, "check")
    assert "no child or adult was found" in verdict.note


def test_neither_a_fall_of_20_db_nor_the_blocks_matter(segmenter, rooms, tmp_path, monkeypatch):
    recording = rooms[0][0]
    usual, samples = segmenter.shipped.listen(recording).probabilities() > 0.5, recording.samples()
    samples[len(samples) // 2 :] /= 10
    monkeypatch.setattr(grid, "BLOCK", 2000)
    fallen = segmenter.shipped.listen(saved(tmp_path / "fallen.wav", samples)).probabilities() > 0.5
    assert (usual != fallen).any(axis=1).mean() < 0.05


def test_spectra_that_are_read_in_parts_equal_the_whole(tmp_path):
    recording = saved(tmp_path / "noise.wav", np.random.default_rng(0).normal(0, 0.1, 45 * RATE))
    np.testing.assert_allclose(read_spectra(recording, 7, 2250), spectra(recording.samples())[7:], atol=0.01)


def test_a_study_scores_what_the_command_gives(segmenter, rooms):
    recording = rooms[1][0]
    (probabilities,) = segmenter.shipped.predict(rows_of(recording))
    assert to_segments(probabilities, recording.duration) == segmenter.segment(recording).segments


@pytest.mark.parametrize("teaching", ["silence", "the wrong speakers"])
def test_tuning_is_kept_only_if_it_helps_on_other_recordings(segmenter, rooms, monkeypatch, teaching):
    """A lab that labels none of this speech agrees with itself. One with swapped labels does not."""
    monkeypatch.setattr(tuning, "BATCHES", 4)
    (first, truth), (second, other_truth) = ((replace(r, duration=40.0), t) for r, t in rooms)
    swap, known = {"child": "adult", "adult": "child"}, as_spans([0, 40])
    wrong = [s._replace(speaker=swap[s.speaker]) for s in truth] if teaching != "silence" else []
    train = rows_of(replace(first, segments=wrong, annotated=known))
    validation = rows_of(replace(second, segments=other_truth if wrong else [], annotated=known))
    model = Shipped(Target(), {"epochs": 1, "learning_rate": 0.003})
    model.fit(Training(train, validation))
    before, after = (
        tuning.error(own.predict(validation), validation.y) for own in (segmenter.shipped, model)
    )
    assert after == before if wrong else after < before / 2
