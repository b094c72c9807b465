"""The benchmarks' bookkeeping. Nothing here is judged by how long it takes."""

import sys
from importlib import import_module

import pytest

from benchmarks.timing import Cost, timed
from benchmarks.trial import Trial, faster


def test_the_sides_take_turns_and_each_gives_its_median_run(tmp_path):
    walls = iter([3, 10, 1, 12, 2, 11])
    sides = (lambda name=name: Cost(next(walls), 0, 0, name) for name in "ab")
    found = Trial(tmp_path, 1, 3, None).in_turn(*sides)
    assert [(cost.output, cost.wall) for cost in found] == [("a", 2), ("b", 11)]
    assert [faster("work", *found, times).met for times in (5, 6)] == [True, False]


def test_scaling_counts_the_start_up_once():
    assert Cost(5.0, 8.0, 100, "loading\n2.0 4.0\n").scaled(10)[:3] == (23.0, 44.0, 100)


def test_a_childs_memory_counts_and_a_failure_is_no_result():
    child = "import subprocess, sys; subprocess.run([sys.executable, '-c', 'b\"x\" * 300_000_000'])"
    assert timed(sys.executable, "-c", child).memory_mb > 300
    with pytest.raises(RuntimeError, match="no such file"):
        timed(sys.executable, "-c", "raise SystemExit('no such file')")


@pytest.mark.parametrize("module", ["calibration", "encoders", "segmenter_accuracy"])
def test_the_scripts_imports_are_all_there(module):
    assert import_module(f"benchmarks.{module}").__doc__


def test_the_benchmark_starts():
    assert "score_cnn" in timed(sys.executable, "-m", "benchmarks", "--help").output
