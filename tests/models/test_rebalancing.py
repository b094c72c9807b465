import numpy as np
import pytest
from imblearn import over_sampling

from vocalmark.models.rebalancing import METHODS, rebalance


def cohort(*counts):
    y = np.repeat(np.arange(len(counts)), counts)
    return np.random.default_rng(0).normal(size=(len(y), 6)) + 0.5 * y[:, None], y


def counts_after(method, *counts):
    x, y = cohort(*counts)
    return np.bincount(np.rint(rebalance(method, y, lambda: x, 0) @ y).astype(int)).tolist()


@pytest.mark.parametrize(
    ("method", "sampler"),
    [
        ("smote", over_sampling.SMOTE),
        ("borderline_smote", over_sampling.BorderlineSMOTE),
        ("adasyn", over_sampling.ADASYN),
    ],
)
def test_the_mix_gives_the_rows_that_imbalanced_learn_makes(method, sampler):
    x, y = cohort(60, 15)
    np.testing.assert_allclose(
        rebalance(method, y, lambda: x, 3) @ x, sampler(random_state=3).fit_resample(x, y)[0], atol=1e-8
    )


def test_svm_smote_makes_new_rows():
    x, y = cohort(60, 15)
    made = rebalance("svm_smote", y, lambda: x, 0)[len(y) :]
    assert made.shape[0] > 10
    assert (made.getnnz(axis=1) == 2).all()


@pytest.mark.parametrize(
    ("method", "before", "after"),
    [
        ("repeat", (70, 20), [70, 60]),
        ("repeat", (70, 8, 10, 4), [70, 40, 50, 20]),
        ("repeat", (22, 20), [22, 20]),
        ("over", (30, 4, 9), [30, 30, 30]),
        ("under", (30, 4, 9), [4, 4, 4]),
        ("none", (30, 4), [30, 4]),
    ],
)
def test_the_counts_of_each_class(method, before, after):
    assert counts_after(method, *before) == after


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("counts", [(1, 1), (2, 1), (3, 2), (20, 1, 2), (9, 0, 3), (12, 11), (5,)])
@pytest.mark.parametrize("spread", [0, 1])
def test_tiny_classes_survive_and_no_row_mixes_classes(method, counts, spread):
    x, y = cohort(*counts)
    mix = rebalance(method, y, lambda: spread * x, 0)
    parents = [set(y[row.indices]) for row in mix]
    assert {len(own) for own in parents} == {1}
    assert set().union(*parents) == set(y)
    np.testing.assert_allclose(mix.sum(axis=1), 1)
