"""Comparing voices within a recording, on planted features."""

import numpy as np
import pytest

from vocalmark.segmenter.frames.decoding import decode
from vocalmark.segmenter.frames.voices import Voices

WIDTH = 40


def talk(rng, child, adult, turns=40, child_every=2):
    """Features and labels of turns of 1.2 s with pauses between them."""
    labels = np.zeros((turns, 80, 3), np.int8)
    childs = np.arange(turns) % child_every == 0
    labels[childs, :60, 0], labels[~childs, :60, 1] = 1, 1
    labels = labels.reshape(-1, 3)
    return labels[:, :2] @ np.array([child, adult]) + rng.normal(0, 3, (len(labels), WIDTH)), labels


def person(rng, age):
    return np.r_[0, age, rng.normal(0, 0.7, WIDTH - 2)]


def wrong(voices, features, labels):
    """The share of wrong speakers where the network hears speech but cannot tell whose."""
    voiced = labels[:, :2].max(axis=1)
    states = np.column_stack([1 - voiced, voiced / 2, voiced / 2, 0 * voiced, 0 * voiced])
    found = decode(features, states, voices)[:, :2] > 0.5
    return (found != labels[:, :2]).any(axis=1)[voiced == 1].mean()


@pytest.fixture(scope="module")
def voices():
    rng = np.random.default_rng(0)
    return Voices.fit([talk(rng, person(rng, 1), person(rng, -1), turns=6) for _ in range(200)])


@pytest.mark.parametrize("child_every", [2, 8])
def test_the_younger_voice_is_the_child_even_where_both_sound_young(voices, child_every):
    rng = np.random.default_rng(1)
    assert wrong(voices, *talk(rng, person(rng, 1.5), person(rng, 0.3), child_every=child_every)) < 0.02


def test_one_voice_is_not_cut_in_two(voices):
    rng = np.random.default_rng(2)
    adult = person(rng, -0.6)
    features, labels = talk(rng, adult, adult)
    labels[:, 1], labels[:, 0] = labels.max(axis=1), 0
    assert wrong(voices, features, labels) < 0.02
