"""scikit-learn's permutation test of a ridge that tunes its penalty, on each recording's mean features."""

import sys
import time

import numpy as np
import polars as pl
from scipy.io import loadmat
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold, permutation_test_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

if __name__ == "__main__":
    sheet = pl.read_csv(sys.argv[1])
    x = np.array([np.stack(loadmat(path)["features"][:, 0]).mean((0, 1)) for path in sheet["features"]])
    model, y = make_pipeline(StandardScaler(), RidgeCV(np.logspace(0, 4.5, 10))), sheet["ados_sa"].to_numpy()
    started = time.perf_counter()
    permutation_test_score(model, x, y, cv=KFold(5, shuffle=True), n_permutations=1000, n_jobs=-1)
    print(time.perf_counter() - started)
