"""Learning from answers, on planted voice prints."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr

from vocalmark.corpus.recording import Recording
from vocalmark.corpus.segments import Answer, Segment
from vocalmark.intervals import as_spans, overlap, total
from vocalmark.segmenter.shipped.belief import Belief
from vocalmark.segmenter.shipped.correcting import corrected, examples_of, questions, told
from vocalmark.segmenter.shipped.learning import MISTAKES, Process
from vocalmark.segmenter.shipped.pieces import LONGEST, Pieces

VOICES = np.random.default_rng(0).normal(size=(6, 64))


def visit(who, believed, seed=1):
    """A second of each voice in `who`, and a second's pause after it."""
    prints = VOICES[5] + 0.6 * VOICES[who] + np.random.default_rng(seed).normal(0, 0.6, (len(who), 64))
    spans = 100 * np.arange(len(who))[:, None] + [0, 50]
    states = np.zeros((100 * len(who), 4))
    states[:, 0] = np.arange(len(states)) % 100 < 50
    pieces = Pieces(spans, prints, prints / np.linalg.norm(prints, axis=1, keepdims=True), prints)
    belief = Belief(
        states, pieces, np.array(believed)[who], np.full(len(who), 0.97), *np.zeros((2, len(who)))
    )
    return Recording("visit", None, 2.0 * len(who)), belief


def after(recording, belief, said, elsewhere=None):
    answers = [Answer(2 * row, 2 * row + 1, speaker) for row, speaker in said.items()]
    return corrected(belief, told(belief, replace(recording, answers=answers)), elsewhere)[0]


def test_the_fit_equals_the_posterior_by_sampling():
    rng, (_, belief) = np.random.default_rng(2), visit(np.arange(8) % 2, [0.3, 0.6])
    prior = Process.of(belief.pieces.prints, belief.child, np.empty(0, int), np.empty(0, bool))
    np.testing.assert_allclose(prior.chances(), belief.child)
    rows, yes = np.array([0, 1, 2, 3]), np.array([True, False, True, False])
    draws = ndtr(rng.multivariate_normal(prior.mean, prior.covariances(np.arange(8), np.arange(8)), 200_000))
    weights = (MISTAKES + (1 - 2 * MISTAKES) * np.where(yes, draws[:, rows], 1 - draws[:, rows])).prod(axis=1)
    found = Process.of(belief.pieces.prints, belief.child, rows, yes).chances()
    np.testing.assert_allclose(found[4:], (weights @ draws / weights.sum())[4:], atol=0.015)


def test_a_few_answers_turn_a_swapped_recording_round_though_one_is_mistaken():
    who = np.arange(100) % 2
    said = {row: ("child", "adult")[who[row]] for row in range(16)} | {7: "child"}
    child = after(*visit(who, [0.1, 0.9]), said).child > 0.5
    assert (child == (who == 0))[16:].mean() > 0.9
    assert child[7]


def test_one_mistaken_answer_changes_no_other_piece():
    who = np.arange(100) % 2
    assert ((after(*visit(who, [0.95, 0.05]), {1: "child"}).child > 0.5) != (who == 0)).sum() == 1


@pytest.mark.parametrize("answer", ["other", "noise"])
def test_a_sibling_or_a_toy_is_known_again(answer):
    who = np.arange(90) % 3
    said = {row: ("child", "adult", answer)[who[row]] for row in range(18)}
    found = after(*visit(who, [0.9, 0.1, 0.9]), said).probabilities()[25::100] > 0.5
    assert (found[:, 0] == (who == 0)).mean() > 0.95
    assert found[who == 2, 3].mean() > 0.9 if answer == "other" else not found[:, 3].any()


def test_once_another_child_is_heard_the_childrens_voices_are_in_doubt_and_asked_about():
    who = np.arange(90) % 3
    recording, belief = visit(who, [0.99, 0.01, 0.99])
    recording = replace(recording, answers=[Answer(4, 5, "other")])
    belief, processes = corrected(belief, told(belief, recording), None)
    assert 0.2 < belief.probabilities()[25::100][who == 2, 0].mean() < 0.8
    assert sum(who[round(start / 2)] != 1 for start, _ in questions(belief, processes, recording)) >= 4


def test_turns_with_their_pauses_teach_as_exact_labels_do_and_unlabelled_speech_teaches_nothing():
    recording, belief = visit(np.arange(20) % 2, [0.5, 0.5])
    turns = [Segment(2 * row, 2 * row + 2, ("child", "adult")[row % 2]) for row in range(4)]
    said = told(belief, replace(recording, segments=turns, annotated=as_spans([0, 12])))
    assert said.tolist() == ["child", "adult", "child", "adult", *[""] * 16]


def test_labelled_voices_count_in_another_recording_only_if_they_are_heard_there():
    who = np.arange(60) % 2
    examples = examples_of(visit(who, [0.5, 0.5])[1], np.array(["child", "adult"])[who])
    same = after(*visit(who, [0.3, 0.7], seed=2), {}, examples)
    assert ((same.child > 0.5) == (who == 0)).all()
    recording, others = visit(who + 2, [0, 0, 0.3, 0.7], seed=3)
    np.testing.assert_array_equal(after(recording, others, {}, examples).child, others.child)


def test_questions_go_to_the_voice_in_doubt():
    who = np.arange(90) % 3
    recording, belief = visit(who, [0.99, 0.01, 0.5])
    asked = questions(*corrected(belief, told(belief, recording), None), recording)
    assert [who[round(start / 2)] for start, _ in asked[:3]] == [2, 2, 2]


@given(st.integers(4, 30), st.lists(st.integers(0, 29), max_size=6), st.booleans())
def test_eight_questions_are_short_new_and_apart_however_little_is_heard(count, rows, silent):
    recording, belief = visit(np.arange(count) % 2, [0.6, 0.4])
    if silent:
        belief = Belief(belief.states * 0, belief.pieces.take(slice(0)), *np.empty((4, 0)))
    answers = [Answer(2 * row, 2 * row + 1, "unsure") for row in rows if row < count]
    recording = replace(recording, answers=answers)
    asked = as_spans(questions(*corrected(belief, told(belief, recording), None), recording))
    assert len(asked) == 8
    assert total(asked) == pytest.approx(np.diff(asked).sum())
    assert np.diff(asked).max() <= 3
    assert 0 <= asked.min() < asked.max() <= recording.duration + 1e-6
    assert overlap(asked, [answer[:2] for answer in answers]).max() < 1e-6


@given(st.lists(st.tuples(st.integers(15, 400), st.integers(0, 12)), max_size=6))
def test_pieces_are_short_hold_one_voice_and_cover_all_speech(turns):
    who = np.array(
        [each for n, (length, pause) in enumerate(turns) for each in [n % 2] * length + [-1] * pause], int
    )
    states, traits = np.zeros((len(who), 4)), np.pad(VOICES[who.clip(0)], ((0, 0), (3, 0)), constant_values=1)
    states[:, 0] = who >= 0
    pieces = Pieces.cut(states, states[:, 0], states, traits[:, None])
    assert (np.diff(pieces.spans) <= LONGEST).all()
    assert (pieces.spans[1:, 0] >= pieces.spans[:-1, 1]).all()
    frames = pieces.sums(who[:, None] == [0, 1])
    assert frames.sum() == (who >= 0).sum()
    assert frames.min(axis=1, initial=10**6).sum() <= 0.1 * len(who)
