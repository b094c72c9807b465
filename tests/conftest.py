import os
from pathlib import Path

import pytest
from hypothesis import settings

# Tests run side by side, one to a core.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"):
    os.environ.setdefault(variable, "1")

settings.register_profile("seeded", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real recordings, which is not part of the project."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("VOCALMARK_TEST_DATA", default))
    if not folder.is_dir():
        pytest.skip("no real recordings here; set VOCALMARK_TEST_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def cohort(tmp_path_factory):
    """A small synthetic corpus with planted effects. Tests must not change it."""
    from vocalmark.sources.synthetic import make

    folder = tmp_path_factory.mktemp("cohort") / "data"
    make(folder, children=24, visits=2, seconds=12)
    return folder
