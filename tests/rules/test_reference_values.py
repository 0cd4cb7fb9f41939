"""Error and freezing time against values measured with an independent C implementation."""

import pytest
from helpers import FULL, assert_near, few_quick

from lexicon_abm import run_samples

# rule, P, N, H, C, M; error and its standard error; episodes and theirs
REFERENCE = [
    ("unsupervised", 2, 16, 8, 2, 1000, 0.59754, 0.00067, 52739.6, 129.7),
    ("unsupervised", 2, 16, 8, 2, 10000, 0.59572, 0.00134, 503480.8, 2291.5),
    ("unsupervised", 2, 16, 32, 2, 2000, 0.26892, 0.00168, 84361.9, 129.4),
    ("unsupervised", 2, 24, 24, 4, 2000, 0.73591, 0.00521, 205769.6, 5683.6),
    ("unsupervised", 5, 12, 6, 2, 1000, 0.68894, 0.0029, 166841.1, 3465.6),
    ("supervised", 2, 16, 8, 2, 1000, 0.53051, 0.00043, 23566.6, 25.2),
    ("supervised", 2, 16, 8, 2, 10000, 0.52459, 0.00079, 221606.1, 480.8),
    ("supervised", 2, 16, 32, 2, 2000, 0.14235, 0.00132, 39299.4, 65.7),
    ("supervised", 2, 24, 24, 4, 2000, 0.30615, 0.00134, 78725.2, 299.2),
    ("supervised", 5, 12, 6, 2, 1000, 0.52904, 0.00109, 357237.5, 10863.4),
]
NAMES = ("rule", "n_agents", "n_objects", "n_words", "context_size", "resolution")


@pytest.mark.parametrize(
    "row", few_quick(REFERENCE, 2, FULL), ids=lambda row: "-".join(map(str, row[:6]))
)
def test_error_and_freezing_time(row):
    samples = int(6e7 / row[8]) + 100
    runs = run_samples(samples, seed=1, progress=False, **dict(zip(NAMES, row, strict=False))).runs
    assert set(runs["stop_reason"]) == {"frozen"}
    assert_near(runs["error"], *row[6:8])
    assert_near(runs["episodes"], *row[8:])
