"""What every model promises, and what the networks on examples promise beside."""

import contextlib
import shutil
from dataclasses import replace

import numpy as np
import pytest

from vocalmark.features.catalogue import FEATURES
from vocalmark.features.encoders.checkpoints import locate, pin
from vocalmark.files import load
from vocalmark.models import training
from vocalmark.models.base import Rows, Target, Training, ragged
from vocalmark.models.catalogue import MODELS
from vocalmark.models.rebalancing import METHODS
from vocalmark.report.outline import in_words

TWO, THREE, SCORE = Target(("no", "yes")), Target(("a", "b", "c")), Target(scale=(8.0, 14.0))
NETWORKS = [
    *("blstm", "ae_blstm_ft", "ae_blstm_jt", "w2v_blstm_ft", "w2v_blstm_jt"),
    *("gru", "gru_pretrained", "w2v2_finetune", "layers_whisper"),
]
SMALL = {"epochs": 6, "steps": 8, "batch_size": 12, "members": 1, "draws": 1, "width": 128}
SMALL |= {"learning_rate": 3e-3, "head_rate": 3e-3, "encoder_rate": 1e-3, "learning_rates": [3e-4]}
TINY = {"epochs": 2, "steps": 2, "batch_size": 4}
SHAPES = {  # None is a length that varies
    "prosody_matrices": (1, 100, 49),
    "egemaps_windows": (None, 88),
    "mfcc": (51, 40),
    "wav2vec2_last": (None, 32),
    **dict.fromkeys(("wav2vec2_layers", "wavlm_layers", "whisper_layers"), (None, 3, 16)),
}


def example(features, level, rng):
    """An array of the feature set's shape, in which `level` is planted."""
    if features == "waveform":
        time = np.arange(rng.integers(1500, 2500)) / 16_000
        tone = np.sin(2 * np.pi * 300 * 3**level * (time + rng.random()))
        return (0.2 * tone + rng.normal(0, 0.02, len(time))).astype(np.float32)
    shape = [size or rng.integers(3, 10) for size in SHAPES.get(features, (40,))]
    pattern = np.random.default_rng([0, int(level)]).normal(size=shape[-1])
    values = rng.normal(size=shape) + 1.5 * pattern
    return values.astype(np.float16 if features.endswith(("_layers", "_last")) else np.float32)


def rows_of(name, levels, target, seed):
    rng, levels, inputs, columns = np.random.default_rng(seed), np.array(levels), {}, {}
    for key, wanted in MODELS[name].inputs(MODELS[name].paper).items():
        arrays = [example(wanted.features, level, rng) for level in levels]
        inputs[key] = ragged(arrays) if FEATURES[wanted.features].sequence else np.array(arrays)
        columns[key] = [f"{key}_{number}" for number in range(arrays[0].shape[-1])]
    child = 1000 * seed + np.arange(len(levels))
    return Rows(inputs, child, levels if target.classes else 10.0 + levels, columns)


def data_of(name, target, count=48):
    levels = np.arange(count) % (len(target.classes) or 3)
    return Training(
        rows_of(name, levels, target, 1),
        rows_of(name, levels[:12], target, 2),
        seed=5,
        pretrain=rows_of(name, [0] * 12, TWO, 3) if MODELS[name].pretrains else None,
        adapt=rows_of(name, levels[:12], target, 4) if MODELS[name].adapts else None,
    )


def new_rows(name, target, count=24):
    rows = rows_of(name, np.arange(count) % (len(target.classes) or 3), target, 9)
    return replace(rows, y=np.empty(0)), rows.y


@pytest.fixture
def fit(encoders):
    def fitted(name, target, data, **changes):
        spec = MODELS[name]
        changes = {
            key: value
            for key, value in (SMALL | {"encoder": encoders["wav2vec2"]} | changes).items()
            if key in spec.paper
        }
        model = load(MODELS[name].implementation)(target, {**spec.paper, **spec.quick, **changes})
        model.fit(data)
        return model

    return fitted


@pytest.mark.parametrize("name", sorted(MODELS.keys() - {"frames", "shipped"}))
def test_a_model_learns_a_planted_effect_and_predicts_the_same_when_reloaded(name, fit, tmp_path):
    model, (rows, truth) = fit(name, TWO, data_of(name, TWO)), new_rows(name, TWO)
    predicted = model.predict(rows)
    np.testing.assert_allclose(predicted.sum(axis=1), 1, rtol=1e-5)
    accuracy = (predicted.argmax(axis=1) == truth).mean()
    assert accuracy == 0.5 if name == "majority" else accuracy >= 0.9
    model.save(tmp_path)
    np.testing.assert_array_equal(type(model).load(tmp_path, TWO, model.settings).predict(rows), predicted)
    np.testing.assert_allclose(model.predict(rows.take(np.array([5]))), predicted[[5]], atol=1e-4)
    assert "{" not in in_words(MODELS[name].methods, model.settings)


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_learns_three_classes_though_validation_lacks_one(name, fit):
    data, (rows, truth) = data_of(name, THREE), new_rows(name, THREE)
    data = replace(data, validation=data.validation.take(np.flatnonzero(data.validation.y != 1)))
    assert (fit(name, THREE, data, epochs=10).predict(rows).argmax(axis=1) == truth).mean() >= 0.85


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_learns_a_score(name, fit):
    rows, truth = new_rows(name, SCORE)
    error = fit(name, SCORE, data_of(name, SCORE), epochs=10).predict(rows) - truth
    assert np.sqrt((error**2).mean()) < 0.6 * truth.std()


@pytest.mark.parametrize("name", NETWORKS)
def test_unmeasured_and_very_short_rows_give_finite_answers(name, fit):
    data = data_of(name, TWO, 7)
    for rows in (data.train, data.validation):
        (values,) = rows.inputs.values()
        values[0][:] = np.nan
        values[1][..., 0] = np.inf if name != "w2v2_finetune" and name != "w2v_blstm_jt" else np.nan
        if values.dtype == object:
            values[2] = values[2][:1]
    model = fit(name, TWO, data, epochs=1, batch_size=1)
    assert np.isfinite(model.predict(data.validation)).all()


@pytest.mark.parametrize("name", NETWORKS)
def test_a_killed_fit_resumes_to_the_same_model(name, fit, tmp_path, monkeypatch):
    data, (rows, _) = data_of(name, TWO, 12), new_rows(name, TWO, 4)
    unbroken = fit(name, TWO, data, **TINY).predict(rows)
    assert not np.array_equal(fit(name, TWO, replace(data, seed=6), **TINY).predict(rows), unbroken)
    save, saved = training.Trainer._save, []

    def save_and_die(trainer):
        save(trainer)
        saved.append((trainer.checkpoint.name, len(trainer.errors)))
        raise KeyboardInterrupt

    monkeypatch.setattr(training, "SAVE_EVERY", -1.0)
    monkeypatch.setattr(training.Trainer, "_save", save_and_die)
    model = None
    while model is None and len(saved) < 6:
        with contextlib.suppress(KeyboardInterrupt):
            model = fit(name, TWO, replace(data, scratch=tmp_path), **TINY)
    assert len(saved) == len(set(saved)) >= 2
    np.testing.assert_array_equal(model.predict(rows), unbroken)


@pytest.mark.parametrize("name", ["w2v2_finetune", "w2v_blstm_jt"])
def test_a_tuned_encoder_is_trained_and_needs_no_checkpoint_afterwards(name, fit, encoders, tmp_path):
    from safetensors.numpy import load_file

    copy = shutil.copytree(locate(encoders["wav2vec2"]), tmp_path / "copy")
    model, (rows, _) = (
        fit(name, TWO, data_of(name, TWO, 12), encoder=pin(str(copy)), **TINY),
        new_rows(name, TWO, 4),
    )
    before, after = load_file(copy / "model.safetensors"), model.state()[0]

    def moved(ending):
        (old,), (new,) = (
            [a for key, a in arrays.items() if key.endswith(ending)] for arrays in (before, after)
        )
        return not np.array_equal(old, new)

    assert moved("layers.0.attention.q_proj.weight")
    assert moved("2.conv.weight") == (name == "w2v_blstm_jt")
    model.save(tmp_path)
    shutil.rmtree(copy)
    np.testing.assert_array_equal(
        type(model).load(tmp_path, TWO, model.settings).predict(rows), model.predict(rows)
    )


def test_a_batch_in_several_passes_has_the_gradients_of_one_that_is_kept_whole(fit, monkeypatch):
    name = "w2v_blstm_jt"
    data, (rows, _) = data_of(name, TWO, 12), new_rows(name, TWO, 4)
    whole = fit(name, TWO, data, **TINY).predict(rows)
    monkeypatch.setattr("vocalmark.models.trainable_encoder.LONGEST", 0)
    np.testing.assert_allclose(fit(name, TWO, data, **TINY).predict(rows), whole, atol=1e-5)


@pytest.mark.parametrize("classes", [1, 3])
def test_pretraining_changes_the_model_whatever_classes_its_source_has(classes, fit):
    name = "gru_pretrained"
    data = replace(data_of(name, TWO), pretrain=rows_of(name, np.arange(24) % classes, THREE, 3))
    rows, truth = new_rows(name, TWO)
    predicted = fit(name, TWO, data).predict(rows)
    assert (predicted.argmax(axis=1) == truth).mean() >= 0.9
    assert not np.allclose(np.log(predicted), np.log(fit("gru", TWO, data).predict(rows)), rtol=0.01)


@pytest.mark.parametrize(("name", "method"), [*(("gru", m) for m in METHODS), ("w2v2_finetune", "auto")])
def test_training_sees_the_resampled_rows(name, method, fit, monkeypatch):
    kind, seen = load(MODELS[name].implementation), []
    loss = kind.loss
    monkeypatch.setattr(
        kind, "loss", lambda model, batch, epoch: seen.append(batch) or loss(model, batch, epoch)
    )
    train = replace(rows_of(name, [0] * 48, TWO, 1), y=np.array([0] * 38 + [1] * 10))
    fit(name, TWO, replace(data_of(name, TWO), train=train), resampling=method, epochs=1)
    assert (np.concatenate([batch.y for batch in seen]).mean() > 0.3) == (method != "none")
    mixed = any((batch.mix.count_nonzero(1) == 2).any() for batch in seen)
    assert mixed == (method not in ("none", "repeat", "over", "under"))


def test_the_layer_head_finds_the_layer_that_tells_and_shows_its_vectors(fit):
    name = "layers_wavlm"
    data = data_of(name, TWO)
    for sequence in [*data.train.inputs["layers"], *data.validation.inputs["layers"]]:
        sequence[:, ::2] = np.random.default_rng(len(sequence)).normal(size=sequence[:, ::2].shape)
    model = fit(name, TWO, data)
    assert model.network.layer_weights.argmax() == 1
    assert model.embed(data.validation).shape == (12, 256)


def test_the_layer_head_stops_early_on_children_that_it_does_not_train_on(fit, monkeypatch):
    name, seen = "layers_whisper", []
    kind, data = load(MODELS[name].implementation), data_of(name, TWO)
    train = kind.train
    monkeypatch.setattr(
        kind, "train", lambda model, data, *rest: seen.append(data) or train(model, data, *rest)
    )
    data = replace(data, train=replace(data.train, child=np.arange(48) // 4), validation=data.train.take([]))
    model, (rows, truth) = fit(name, TWO, data, schedule="early_stopping"), new_rows(name, TWO)
    assert sorted([*set(seen[0].train.child), *set(seen[0].validation.child)]) == list(range(12))
    assert len(seen[0].validation)
    assert (model.predict(rows).argmax(axis=1) == truth).mean() >= 0.9


def test_the_blstm_decides_as_most_of_its_frames_do(fit):
    model, frames = fit("blstm", TWO, data_of("blstm", TWO, 12), **TINY), []
    model.network.per_frame.register_forward_hook(lambda module, inputs, output: frames.append(output))
    rng, split = np.random.default_rng(0), 0
    for _ in range(40):
        sequence = 3 * rng.normal(size=(9, 88)).astype(np.float32)
        predicted = model.predict(Rows({"frames": ragged([sequence])}, np.zeros(1)))
        votes = frames[-1].argmax(1).sum().item()
        assert predicted.argmax() == (votes > 4)
        split += 0 < votes < 9
    assert split >= 5


@pytest.mark.parametrize(
    ("name", "shape", "count"),
    [
        ("blstm", [88], 317_250),  # the paper's 0.31 M
        ("ae_blstm_ft", [88], 333_170),  # and its 0.33 M
        ("ae_blstm_jt", [88], 333_170),
        ("gru", [6373], 3 * 1024 * (6373 + 1024 + 2) + 5 * 1025 * 1024 + 1025 * 2),
        ("layers_wav2vec2", [13, 768], 13 + 769 * 256 + 3 * 257 * 256 + 257 * 2),
    ],
)
def test_networks_have_the_published_sizes(name, shape, count):
    model = load(MODELS[name].implementation)(TWO, MODELS[name].paper)
    model.facts = {"shape": shape}
    assert sum(weights.numel() for weights in model.build().parameters()) == count


def test_score_cnn_has_the_published_size():
    from vocalmark.models.score_cnn.network import Network

    assert sum(weights.numel() for weights in Network(1).parameters()) == 1_190_785
