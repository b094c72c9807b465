"""What `predict` marks, declines and refuses."""

import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from scipy.io import savemat

from vocalmark.bundle.novelty import describe_training, strangeness
from vocalmark.cli.predict import predict_sheet, predict_to_file
from vocalmark.errors import UserError
from vocalmark.models.base import Rows

from projects import project_of, read_rows, run_here, write_rows

pytestmark = pytest.mark.xdist_group("predict")


def children(count, rng):
    """Rows of 100 features, 20 for each child, which vary more within a child than between children."""
    values = np.repeat(rng.normal(size=(count, 100)), 20, axis=0) + 3 * rng.normal(size=(count * 20, 100))
    return Rows({"x": values}, np.repeat(np.arange(count), 20)), np.arange(count * 20).reshape(count, 20)


@pytest.mark.parametrize(
    ("columns", "change", "low", "high"),
    [(0, 0, 0, 0.05), (5, 10, 0.95, 1), (100, 2, 0.95, 1), (5, np.nan, 0.95, 1)],
    ids=["ordinary", "a few far features", "all a little off", "missing"],
)
def test_the_share_of_new_children_that_is_marked(columns, change, low, high):
    rng = np.random.default_rng(0)
    training, (rows, groups) = describe_training(*children(30, rng)), children(200, rng)
    rows.inputs["x"][:, :columns] += change
    assert low <= np.mean(strangeness(rows, groups, training) > 1) <= high


def test_silent_children_in_training_do_not_make_empty_features_ordinary():
    rows, groups = children(30, np.random.default_rng(0))
    rows.inputs["x"][:80] = np.nan
    assert (strangeness(rows, groups, describe_training(rows, groups)) > 1).tolist() == [True] * 4 + [
        False
    ] * 26


def matrices_row(folder, name, matrices, count=200):
    matrices[..., -1] = count
    savemat(folder / f"{name}.mat", {"features": matrices})
    return {"recording": name, "participant": name, "features": str(folder / f"{name}.mat")}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("predict"), np.random.default_rng(0)
    rows = [
        matrices_row(folder, f"c{child}", rng.normal(size=(2, 100, 49)) + rng.normal(size=49))
        | {"ados_sa": child}
        for child in range(20)
    ]
    study = {"corpus": "lab", "tasks": {"t": {"target": "ados_sa"}}, "models": ["linear_prosody"]}
    run_here(
        project_of(folder, rows, {"s": study | {"permutations": 19, "splits": {"count": 2, "repeats": 1}}})
    )
    return write_rows(
        folder / "new.csv", rows[:1]
    ), folder / "results" / "models" / "s" / "t" / "linear_prosody"


def test_matrices_that_hold_little_are_marked_or_declined(tmp_path, trained):
    usual, gappy, few = np.random.default_rng(1).normal(size=(3, 2, 100, 49))
    gappy[:, 5:] = np.nan
    rows = [
        matrices_row(tmp_path, "usual", usual),
        matrices_row(tmp_path, "gappy", gappy),
        matrices_row(tmp_path, "few", few, count=3),
    ]
    found = predict_sheet(write_rows(tmp_path / "new.csv", rows), trained[1], None, {}).table
    assert found.select("status", "unlike_training").rows() == [
        ("scored", False),
        ("scored", True),
        ("declined", None),
    ]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda m: m.pop("training"), "training: Field required"),
        (lambda m: m["selection"].pop("speakers"), "selection.speakers: Field required"),
        (lambda m: m["selection"]["cut"].pop("cut"), "selection.cut.cut: Field required"),
        (lambda m: m["reading"]["inputs"]["prosody"].update(features="nope"), "unknown feature set 'nope'"),
        (lambda m: m["training"]["features"].update(mean=[0]), "49 training features"),
        (lambda m: m["target"].update(classes=["a", "b", "c"]), "damaged"),
        (lambda m: m.update(prediction_interval="wide"), "prediction_interval: .* valid number"),
        (lambda m: m.update(sum=[]), "sum: .* at least 1 item"),
        (lambda m: m.update(sum=["loop"]), "itself a sum"),
    ],
)
def test_a_spoiled_manifest_is_refused_with_its_cause(tmp_path, trained, spoil, cause):
    bundle = shutil.copytree(trained[1], tmp_path / "bundle")
    (bundle / "parts").mkdir()
    (bundle / "parts" / "loop").symlink_to(bundle)
    manifest = json.loads((bundle / "bundle.json").read_text())
    spoil(manifest)
    (bundle / "bundle.json").write_text(json.dumps(manifest))
    with pytest.raises(UserError, match=cause):
        predict_sheet(trained[0], bundle, None, {})


def test_weights_of_the_wrong_length_are_refused(tmp_path, trained):
    weights = shutil.copytree(trained[1], tmp_path / "bundle") / "weights.safetensors"
    arrays = load_file(weights)
    save_file(arrays | {"weights": arrays["weights"][:5]}, weights)
    with pytest.raises(UserError, match="damaged"):
        predict_sheet(trained[0], weights.parent, None, {})


def test_an_out_that_cannot_be_a_file_is_refused(tmp_path, trained):
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(UserError, match="is a folder"):
        predict_to_file(*trained, tmp_path / "folder.csv", None, {})
    with pytest.raises(UserError, match="is a file"):
        predict_to_file(*trained, trained[0] / "scores.csv", None, {})


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace(b"scored", b"wrong"),
        lambda text: text.replace(b"\n", b",mine\n"),
        lambda text: text + b"c9,c9,3,,,,scored,false,\n",
        lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
    ],
    ids=["a cell", "a column", "a row", "saved by Excel"],
)
@pytest.mark.parametrize("noted", [True, False], ids=["written now", "written by 0.2.0"])
def test_an_edited_table_is_never_lost(tmp_path, trained, edit, noted):
    predict_to_file(*trained, out := tmp_path / "scores.csv", None, {})
    out.write_bytes(edited := edit(out.read_bytes()))
    if not noted:
        (tmp_path / ".scores.csv.sha256").unlink()
    try:
        said = predict_to_file(*trained, out, None, {})
    except UserError:
        assert out.read_bytes() == edited
    else:
        assert not noted
        assert "scores.earlier-1.csv" in said[1]
        assert (tmp_path / "scores.earlier-1.csv").read_bytes() == edited


def test_a_table_is_replaced_in_silence_only_if_no_prediction_is_lost(tmp_path, trained):
    (sheet, model), out = trained, tmp_path / "scores.csv"
    rows = read_rows(sheet.parent / "data" / "recordings.csv")
    predict_to_file(sheet, model, out, None, {})
    (tmp_path / ".scores.csv.sha256").unlink()  # as 0.2.0 left it
    for own in (rows[:1], rows[:1], rows[:2]):
        predict_to_file(write_rows(tmp_path / "sheets" / "new.csv", own), model, out, None, {})
    assert [*tmp_path.glob("*.csv")] == [out]
    for number in (1, 2):
        before = out.read_bytes()
        said = predict_to_file(
            write_rows(tmp_path / "sheets" / "new.csv", [rows[5 + number]]), model, out, None, {}
        )
        assert f"scores.earlier-{number}.csv" in said[1]
        assert (tmp_path / f"scores.earlier-{number}.csv").read_bytes() == before
