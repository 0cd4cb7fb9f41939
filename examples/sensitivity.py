"""Which setting matters most for what generations retain? Sobol indices, by SciPy."""

from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy import stats

from lexicon_abm import Study, summarize, sweep
from lexicon_abm.plots import panels

RANGES = {
    "lessons": stats.randint(10, 60),
    "noise": stats.uniform(0, 0.4),
    "zipf": stats.uniform(0, 1),
}
CHAIN = {"turnover": 1, "replaced": "oldest", "learning_age": 0, "max_episodes": 11}


def retention(points):
    study = Study(
        samples=8,  # the noise that is left in a mean adds about 0.03 to each total index
        seed=1,
        model={"rule": "observational", "n_objects": 6, "lexicons": "settled", **CHAIN},
        settings=pd.DataFrame(points.T, columns=list(RANGES)),
        measures=["retention"],
    )
    with TemporaryDirectory() as folder:
        sweep(study, folder, jobs=1)
        return summarize(folder, study)["retention"].to_numpy(copy=True)  # in the points' order


indices = stats.sobol_indices(func=retention, n=64, dists=list(RANGES.values()), rng=1)
figure, (ax,) = panels(1, 1)
shares = pd.DataFrame(
    {"first order": indices.first_order, "total": indices.total_order}, list(RANGES)
)
np.random.seed(1)  # noqa: NPY002 (SciPy's bootstrap of the indices takes no seed)
intervals = indices.bootstrap()  # 95%, over the design points
reaches = [
    [shares[name] - one.confidence_interval.low, one.confidence_interval.high - shares[name]]
    for name, one in zip(shares, (intervals.first_order, intervals.total_order), strict=True)
]
shares.plot.bar(ax=ax, rot=0, yerr=reaches, ylabel="share of the variance")
ax.set_title("Retention after ten generations")
figure.savefig("sensitivity.png", dpi=150)
