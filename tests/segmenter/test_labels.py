import subprocess
import sys
from dataclasses import replace
from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vocalmark.corpus.recording import Recording
from vocalmark.corpus.segments import ANSWERS, Answer, Segment
from vocalmark.segmenter.grid import BLOCK, ENCODED, blocks
from vocalmark.segmenter.judging import frame_doubt
from vocalmark.segmenter.segments import frame_labels, to_segments, uncertain, with_human_labels


def recording(segments, annotated, duration=10.0):
    return Recording("visit", None, duration, segments, annotated=np.array([annotated], float))


def test_unlabelled_time_and_kinds_are_unknown():
    segments = [Segment(1, 2, "child"), Segment(1.5, 3, "adult"), Segment(4, 5, "child", "nonverbal")]
    labels = frame_labels(recording(segments, [0.5, 6], 10.001))
    assert labels.shape == (501, 3)
    expected = [[-1, -1, -1], [0, 0, 0], [1, 0, -1], [1, 1, -1], [0, 1, 0], [1, 0, 1], [-1, -1, -1]]
    assert labels[[24, 25, 50, 99, 100, 200, 300]].tolist() == expected


def test_segments_come_back_from_their_frames():
    segments = [
        Segment(0.0, 2.0, "adult", "speech", "automatic"),
        Segment(1.5, 3.0, "child", "speech", "automatic"),
        Segment(3.0, 4.5, "child", "nonverbal", "automatic"),
        Segment(9.0, 9.995, "child", "speech", "automatic"),
    ]
    assert to_segments(frame_labels(recording(segments, [0, 9.995], 9.995)), 9.995) == segments


def test_short_pauses_are_bridged_and_blips_dropped():
    probabilities = np.zeros((300, 3))
    probabilities[np.r_[10:50, 55:100, 200:203], 0] = 0.9
    probabilities[20:30, 2] = 0.9
    assert to_segments(probabilities, 6) == [Segment(0.2, 2.0, "child", "speech", "automatic")]


def test_the_least_certain_stretch_comes_first():
    probabilities = np.zeros((1000, 3))
    probabilities[100:200, 0], probabilities[400:500, 1], probabilities[700:800, 1] = 0.7, 0.45, 0.99
    assert uncertain(frame_doubt(probabilities, probabilities)).tolist() == [[8, 10], [2, 4]]
    assert not len(uncertain(np.zeros(0)))


def test_human_labels_replace_automatic_ones():
    own = [Segment(3, 4, "child")]
    automatic = [Segment(1, 7, "adult", "speech", "automatic"), Segment(3, 5, "child", "speech", "automatic")]
    assert with_human_labels(automatic, recording(own, [2, 6])) == [
        automatic[0]._replace(end=2),
        own[0],
        automatic[0]._replace(start=6),
    ]


def test_corrections_outside_the_reviewed_stretch_survive():
    def automatic(*fields):
        return Segment(*fields, "speech", "automatic")

    half_reviewed, relabelled = automatic(1, 3, "adult"), Segment(4, 5, "child")
    added, under_it = Segment(6.5, 7, "child"), automatic(6, 7.5, "adult")
    own = [half_reviewed, relabelled, under_it, added]
    again = [half_reviewed, automatic(4, 5, "adult"), under_it, automatic(8, 9, "child")]
    corrected = recording([*own, automatic(8, 9, "adult")], [0, 2])
    assert with_human_labels(again, corrected) == [*own, again[-1]]


@given(st.integers(1, 20 * BLOCK))
def test_blocks_cover_every_frame_once(count):
    spans = blocks(count)
    assert (spans[0][0], spans[-1][1]) == (0, count)
    assert all(before[1] == after[0] and after[0] % ENCODED == 0 for before, after in pairwise(spans))
    assert all(min(count, BLOCK // 4) <= stop - first <= BLOCK for first, stop in spans)


stretches = st.tuples(st.integers(0, 240), st.integers(1, 60), st.sampled_from(ANSWERS))


@given(st.lists(stretches, max_size=8), st.integers(0, 100))
def test_answers_hold_as_given_whatever_the_model_says(stretches, seed):
    answers = [Answer(first / 50, (first + length) / 50, who) for first, length, who in stretches]
    segments = to_segments(np.random.default_rng(seed).random((60, 4)).repeat(5, axis=0), 6, answers)
    for time in (np.arange(300) + 0.5) / 50:
        said = [a.speaker for a in answers if a.start < time < a.end] or ["unsure"]
        if said[-1] != "unsure":
            expected = {"both": {"child", "adult"}, "noise": set()}.get(said[-1], {said[-1]})
            assert {s.speaker for s in segments if s.start < time < s.end} == expected


def test_an_answer_within_a_turn_does_not_cut_it_in_three():
    probabilities = np.zeros((300, 3))
    probabilities[50:200, 0] = 0.9
    found = to_segments(probabilities, 6, [Answer(2, 3, "child"), Answer(5, 5.1, "adult")])
    assert found == [Segment(1, 4, "child", "speech", "automatic"), Segment(5, 5.1, "adult", "speech")]


def test_answers_label_frames_where_no_annotation_does():
    answers = [Answer(0, 2, "adult"), Answer(3, 4, "noise"), Answer(4, 5, "other"), Answer(5, 6, "both")]
    labels = frame_labels(replace(recording([Segment(0, 1, "child", "speech")], [0, 1]), answers=answers))
    assert labels[25:300:50, :2].tolist() == [[1, 0], [0, 1], [-1, -1], [0, 0], [-1, -1], [1, 1]]


def test_declarations_import_no_torch():
    modules = "segmenter", "segmenter.streaming", "segmenter.features", "features.encoders.checkpoints"
    code = (
        f"import sys, {', '.join(f'vocalmark.{name}' for name in modules)}; sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
