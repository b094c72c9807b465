import numpy as np
import polars as pl
import pytest
import soundfile
from scipy import stats
from sklearn.metrics import balanced_accuracy_score, cohen_kappa_score

from vocalmark.audio.wav import RATE
from vocalmark.evaluation.predictions import Predictions
from vocalmark.models.base import Target
from vocalmark.recording import Recording
from vocalmark.segments import Segment
from vocalmark.stages.analyses import adaptation, f0_histogram, rater_agreement


def test_f0_is_counted_only_where_one_speaker_is_alone(tmp_path):
    tones = [0.3 * np.sin(2 * np.pi * hertz * np.arange(2 * RATE) / RATE) for hertz in (310, 450, 130)]
    soundfile.write(tmp_path / "a.wav", np.concatenate(tones), RATE)
    recording = Recording("a", tmp_path / "a.wav", 6.0, [Segment(0, 4, "child"), Segment(2, 6, "adult")])
    for speaker, low in (("child", 300), ("adult", 120)):
        counts = f0_histogram.histogram([recording], speaker, seed=0)
        assert counts.sum() == 2 and f0_histogram.EDGES[counts.argmax()] == low and counts.max() == 2


def test_cohens_kappa_equals_scikit_learns():
    rng = np.random.default_rng(0)
    first = rng.integers(4, size=200)
    second = np.where(rng.random(200) < 0.6, first, rng.integers(3, size=200))
    found = rater_agreement.cohen_kappa(np.column_stack([first, second]))
    assert found == pytest.approx(cohen_kappa_score(first, second))
    assert rater_agreement.cohen_kappa(np.ones((5, 2), dtype=int)) is None


def test_agreement_in_a_worked_case(tmp_path):
    def rater(speakers, end):
        segments = [[n, n + 1, s, "unknown", "annotation"] for n, s in enumerate(speakers.split())]
        return {"segments": segments, "annotated": [[0, end]]}

    raters = [
        rater("child child adult adult child", 5),
        rater("child child adult child adult", 5),
        rater("child adult adult adult", 4.5),
    ]
    rater_agreement.run({"raters": {"a": {"r": raters}, "b": {}}}, tmp_path / "out.parquet")
    table = pl.read_parquet(tmp_path / "out.parquet")
    # In the four shared windows 1, 1/3, 1 and 1/3 of the pairs agree, and half would by chance.
    assert table["raters"].to_list() == ["1, 2", "1, 3", "2, 3", "1, 2, 3"]
    assert table["value"].to_list() == pytest.approx([0.5, 0.5, 0.2, 1 / 3])
    assert set(table["n_windows"]) == {4}


@pytest.mark.parametrize("analysis", [adaptation, rater_agreement])
def test_an_analysis_that_does_not_apply_is_empty(analysis, tmp_path):
    analysis.run({"raters": {"a": {}}, "fits": {"voice": {"siamese": []}}}, tmp_path / "out.parquet")
    table = pl.read_parquet(tmp_path / "out.parquet")
    assert table.is_empty() and table.schema == analysis.SCHEMA


def test_normality_chooses_the_paired_test():
    normal = stats.norm.ppf(np.linspace(0.02, 0.98, 30), 0.3)
    found = adaptation.paired_test(normal)
    t = normal.mean() / stats.sem(normal)
    assert (found["test"], found["p"]) == ("paired_t", pytest.approx(2 * stats.t.sf(t, 29)))
    found = adaptation.paired_test(4.0 ** np.arange(10))
    assert (found["test"], found["p"]) == ("wilcoxon", pytest.approx(2 / 2**10))
    assert adaptation.paired_test(np.zeros(10)) == adaptation.paired_test(normal[:2]) == {}


def test_a_planted_gain_is_found_in_all_seven_metrics():
    rng, row = np.random.default_rng(0), np.arange(2000)
    run, child, truth = row // 200, row // 2 % 10, row % 2

    def predictions(skill):
        p = stats.norm.cdf(skill * (2 * truth - 1) + rng.normal(size=len(row)))
        return Predictions(Target(("adult", "child")), run, child, child, child, truth, np.c_[1 - p, p])

    adapted, plain = predictions(1.5), predictions(0.3)
    rows = list(adaptation.compare(adapted, plain, seed=0))
    assert len(rows) == 7
    assert all(r["p"] < 0.01 and 0 < r["low"] < r["mean"] - r["mean_against"] < r["high"] for r in rows)
    runs = [balanced_accuracy_score(truth[run == n], plain.output[run == n, 1] > 0.5) for n in range(10)]
    assert (rows[0]["mean_against"], rows[0]["sd_against"]) == pytest.approx(
        (np.mean(runs), stats.tstd(runs))
    )
