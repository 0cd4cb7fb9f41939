import os
from pathlib import Path

import matplotlib
import pytest
from helpers import as_python
from hypothesis import settings

from lexicon_abm._jit.compiling import compiling_at_once

matplotlib.use("agg")
settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--compiled", action="store_true", help="compile at once in every test")


@pytest.hookimpl(tryfirst=True)  # before tests are selected by their marks
def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("full"):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def compiled_at_once(request):
    """A short test never reaches our machine code otherwise, which is what makes it quick."""
    is_marked = bool(request.node.get_closest_marker("compiled"))
    with compiling_at_once(is_marked or request.config.getoption("compiled")):
        yield


@pytest.fixture
def in_python():
    """For tiny games of many kinds, each of which would take seconds to compile."""
    with as_python():
        yield


@pytest.fixture(autouse=True)
def close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")


@pytest.fixture(scope="session")
def real_data():
    if "LEXICON_ABM_DATA" not in os.environ:
        pytest.skip("LEXICON_ABM_DATA does not name a folder of third-party data")
    return Path(os.environ["LEXICON_ABM_DATA"])


@pytest.fixture(scope="session")
def rollins(real_data):
    """The corpus and its gold lexicon, read without the package's own readers."""
    from lexicon_abm.learning.corpora.corpus import Corpus

    words, objects, gold = (
        [line.split() for line in (real_data / "rollins" / name).read_text().splitlines()]
        for name in ("words.txt", "objects.txt", "gold.txt")
    )
    in_view = ([] if names == ["NA"] else names for names in objects)
    return Corpus.of_tokens(words, in_view), {tuple(pair) for pair in gold if pair}
