import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vocalmark import intervals

spans = st.lists(
    st.tuples(st.integers(0, 40), st.integers(0, 8)).map(lambda s: (s[0], s[0] + s[1])), max_size=8
)


def seconds(rows):
    return {t for start, end in rows for t in range(int(start), int(end))}


@given(spans, spans)
def test_set_operations_agree_with_python_sets(a, b):
    assert seconds(intervals.intersect(a, b)) == seconds(a) & seconds(b)
    assert seconds(intervals.subtract(a, b)) == seconds(a) - seconds(b)
    assert intervals.total(a) == len(seconds(a))
    assert np.allclose(intervals.overlap(a, b), [len(seconds([span]) & seconds(b)) for span in a])
    assert set(np.flatnonzero(intervals.contains(a, np.arange(50)))) == seconds(a)


@given(spans)
def test_merged_spans_are_sorted_and_apart(a):
    merged = intervals.merge(a)
    assert seconds(merged) == seconds(a)
    assert (np.diff(merged.ravel()) > 0).all()


@given(spans, st.integers(1, 3))
def test_windows_fill_each_span_from_its_start(a, length):
    expected = [[at, at + length] for start, end in a for at in range(start, end - length + 1, length)]
    assert intervals.windows(a, length).tolist() == expected


def test_runs():
    assert intervals.runs(np.array([1, 1, 0, 0, 1], bool)).tolist() == [[0, 2], [4, 5]]
