"""Simulating conversations, and building a segmenter from a small pool."""

import csv
from collections import Counter

import numpy as np
import parselmouth
import pytest
from scipy.signal import lfilter

from vocalmark.errors import UserError
from vocalmark.intervals import contains
from vocalmark.segmenter.building import build, naming
from vocalmark.segmenter.building.people import Person
from vocalmark.segmenter.building.pitch import repitched
from vocalmark.segmenter.building.places import Place
from vocalmark.segmenter.building.pool import Pool
from vocalmark.segmenter.building.scenes import Stage, Talk
from vocalmark.segmenter.completing import open_segmenter

RATE = 16_000


@pytest.fixture(scope="module")
def folder(shared_data, tmp_path_factory):
    """Two pieces each of five speakers or files of each kind."""
    whole, folder = shared_data / "pool", tmp_path_factory.mktemp("pool")
    kept, files, pieces = [], {}, Counter()
    for row in csv.DictReader((whole / "pool.csv").read_text().splitlines()):
        if row["source"] in ("speechocean762", "donateacry", "effects", "kenney", "sonicpi", "tunes"):
            own = files.setdefault((row["role"], row["kind"], row["sex"] * (row["role"] == "adult")), [])
            if row["file"] not in own and len(own) < 8:
                own.append(row["file"])
            pieces[row["file"]] += 1
            kept += [row] * (row["file"] in own and pieces[row["file"]] <= 2)
    with (folder / "pool.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(kept[0]))
        writer.writeheader()
        writer.writerows(kept)
    for path in (path for path in whole.iterdir() if path.name != "pool.csv"):
        (folder / path.name).symlink_to(path)
    return folder


@pytest.fixture(scope="module")
def pool(folder):
    return Pool.read(folder)


def test_a_new_pitch_and_length_keep_the_formant():
    pulses, pole = np.arange(50, RATE, 100), 0.97 * np.exp(2j * np.pi * 1500 / RATE)
    vowel = lfilter([1], np.poly([pole, pole.conj()]), np.isin(np.arange(RATE), pulses)).astype(np.float32)
    sound = repitched(vowel, pulses, lambda times, old: np.log(250) + old, 1.5, np.random.default_rng(0))
    pitch = parselmouth.Sound(sound.astype(float), RATE).to_pitch().selected_array["frequency"]
    assert np.median(pitch) == pytest.approx(250, rel=0.01)
    assert len(sound) == pytest.approx(1.5 * RATE, rel=0.01)
    assert np.fft.rfftfreq(len(sound), 1 / RATE)[np.abs(np.fft.rfft(sound)).argmax()] == pytest.approx(
        1500, abs=130
    )


def test_what_is_left_out_is_in_no_training_scene(pool):
    taught, left_out = pool.without(2), pool.of(2)
    for name in ("speakers", "noises", "music", "rooms"):
        kept, out = ({id(each) for each in getattr(own, name)} for own in (taught, left_out))
        assert out and not kept & out
        assert len(kept | out) == len(getattr(pool, name))


def test_a_scenes_labels_follow_its_sound(pool):
    stage, rng = Stage(pool, 0), np.random.default_rng(0)
    people = [stage.people.draw(True, rng), Person(stage.people.speaker("woman", rng), False)]
    scene = stage.play(people, Talk([1, 1], wander=0), Place([], -200, 0, (20, 7900), 0, None), 40, rng)
    power = np.square(scene.samples).reshape(-1, 320).mean(axis=1)
    spoken = contains([segment[:2] for segment in scene.segments], (np.arange(2000) + 0.5) / 50)
    assert {segment.speaker for segment in scene.segments} == {"child", "adult"}
    assert 0.3 < spoken.mean() < 0.9
    assert power[~spoken].mean() < 0.02 * power[spoken].mean()


def test_a_build_gives_the_same_bundle_again_with_its_card(folder, pool, tmp_path, monkeypatch):
    monkeypatch.setattr(build, "SECONDS", (6, 7))
    monkeypatch.setattr(naming, "EPOCHS", 2)
    monkeypatch.setattr(build.joblib, "cpu_count", lambda: 1)
    monkeypatch.setattr(Pool, "read", lambda folder: pool)
    for name in "ab":
        build.build(folder, tmp_path / name, steps=1, visits=1)
    first, second = ({path.name: path.read_bytes() for path in (tmp_path / name).iterdir()} for name in "ab")
    assert first == second
    assert {"CREDITS.md", "bundle.json", "weights.safetensors"} < first.keys()
    assert b"| plain: a few words | 2 |" in first["README.md"]
    assert len(open_segmenter(tmp_path / "a").shipped.networks) == 2


def test_a_folder_that_is_no_pool_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"pool\.csv does not exist"):
        Pool.read(tmp_path)
    (tmp_path / "pool.csv").write_text("file,start,end\n")
    with pytest.raises(UserError, match="lacks the columns age_years, kind"):
        Pool.read(tmp_path)
