"""`recovery_study`, and its results."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from lexicon_abm._utils.checks import checked_list, checked_number
from lexicon_abm._utils.errors import LexiconError, require_known
from lexicon_abm._utils.processes import count_workers, pool_sharing
from lexicon_abm._utils.progress import progress_bar, watched_by
from lexicon_abm._utils.seeds import derive_seed
from lexicon_abm.fitting.results import Fitted, difference_of
from lexicon_abm.learning.choices.simulating import MAX_PARTICIPANTS
from lexicon_abm.recovery.candidates import Candidate, candidate

_BYTES_PER_PROCESS = 400_000_000
_MAX_REPEATS = 10_000
_TIE = 1e-6  # in AIC

_Rows = list[dict[str, Any]]
_Plan = tuple[Mapping[str, Candidate], Any, int]  # the models, the design and the seed


@dataclass(frozen=True, eq=False)
class Recovery:
    """The results of `recovery_study`.

    Attributes:
        fits: A row for each simulation (`truth`, `size`, `repeat`) and `fitted` model: `aic`,
            `wins` (1, 0, or a share of a tie) and whether the win is `significant`.
        recovered: A row for each simulation and free `parameter` of the true model: its
            `true_value`, its `estimate`, and whether that has a mark and so is `doubtful`.
    """

    fits: pd.DataFrame
    recovered: pd.DataFrame

    def wins(self) -> pd.DataFrame:
        """By `truth`, `size` and `fitted` model: the shares that it `wins`, and `significant`ly.

        Where the fitted model is the truth, the second is the design's power. Elsewhere it is the
        rate of false conclusions. `low` and `high` are its exact 95% interval.
        """
        groups = self.fits.groupby(["truth", "size", "fitted"], sort=False)
        ends = [
            binomtest(int(one.sum()), len(one)).proportion_ci() for _, one in groups["significant"]
        ]
        shares = groups[["wins", "significant"]].mean()
        shares[["low", "high"]] = np.array(ends)
        return shares.reset_index()

    def estimates(self) -> pd.DataFrame:
        """By `truth`, `size` and `parameter`: `true_value`, and estimates' `mean` and `sd`.

        `doubtful` is the share of them that are at a bound, not identified or not converged.
        """
        groups = self.recovered.groupby(["truth", "size", "parameter"], sort=False)
        columns = {
            "mean": ("estimate", "mean"),
            "sd": ("estimate", "std"),
            "doubtful": ("doubtful", "mean"),
        }
        return groups.agg(true_value=("true_value", "first"), **columns).reset_index()

    def size_for(self, power: float = 0.8) -> int | None:
        """The smallest size from which on every true model wins significantly so often.

        It is one of the study's sizes, or None if even the largest falls short.
        """
        checked_number("power", power, float, 0, 1)
        if self.fits["fitted"].nunique() < 2:
            raise LexiconError("One model has no rival to win against: see `estimates()`.")
        worst = self.wins().query("truth == fitted").groupby("size")["significant"].min()
        enough = worst.index[worst[::-1].cummin()[::-1] >= power]
        return int(enough[0]) if len(enough) else None

    def __repr__(self) -> str:
        shown = self.wins() if self.fits["fitted"].nunique() > 1 else self.estimates()
        return str(shown.round(3).to_string(index=False))


def _beats(one: Fitted, rival: Fitted, seed: int) -> bool:
    """Whether it fits significantly better, after AIC's penalty for any further parameters.

    Fewer parameters earn nothing, or two models with the same predictions would differ.
    """
    if rival.aic == np.inf:
        return True
    first, second = one.scores["log_loss"], rival.scores["log_loss"]
    high = difference_of(first, second, "predicted", one.cases, seed)[2]
    return bool(high * len(first.predicted) + max(len(one.free) - len(rival.free), 0) < -_TIE)


def _one_study(plan: _Plan, truth: str, size: int, repeat: int) -> tuple[_Rows, _Rows]:
    models, design, seed = plan
    seed = derive_seed(seed, truth, size, repeat)
    with watched_by(lambda share: None):  # the study has one bar
        data = models[truth].simulate(design, size, seed)
        fits = {name: model.fit(data, seed) for name, model in models.items()}
    aics: dict[str, Any] = {name: one.aic for name, one in fits.items()}
    best = [name for name in fits if aics[name] <= min(aics.values()) + _TIE]
    rivals = [one for name, one in fits.items() if name not in best]
    is_clear = (
        len(best) == 1 and bool(rivals) and all(_beats(fits[best[0]], one, seed) for one in rivals)
    )
    which = {"truth": truth, "size": size, "repeat": repeat}
    of_fits = [
        which
        | {
            "fitted": name,
            "aic": aic,
            "wins": (name in best) / len(best),
            "significant": is_clear and name in best,
        }
        for name, aic in aics.items()
    ]
    of_values = [
        which
        | {
            "parameter": name,
            "true_value": models[truth].truth[name],
            "estimate": value,
            "doubtful": name in fits[truth].marks,
        }
        for name, value in fits[truth].estimates.values.items()
    ]
    return of_fits, of_values


def _results(plan: _Plan, tasks: list[Any], jobs: int | None) -> Iterator[tuple[_Rows, _Rows]]:
    count = count_workers(jobs, _BYTES_PER_PROCESS)
    if count == 1:
        yield from (_one_study(plan, *task) for task in tasks)
        return
    with pool_sharing(count, plan) as submit:
        yield from (future.result() for future in [submit(_one_study, *task) for task in tasks])


def recovery_study(
    models: Sequence[str] | Mapping[str, Any],
    design: Any,
    sizes: Sequence[int],
    *,
    repeats: int = 20,
    fixed: Mapping[str, Any] | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> Recovery:
    """Simulate each model at each size of a design, and fit all the models to every simulation.

    The model with the lowest AIC wins. Its win is significant if, against every rival, the 95%
    interval of its lead in log likelihood is above 0, and above the number of further parameters
    that it has. That is a paired bootstrap of participants or groups.

    Args:
        models: Names, with the true values in brackets and otherwise the defaults. Unlike in a fit,
            brackets do not stop a parameter from being fitted. Or a dict from labels to such names,
            learners, rules or earlier fits.
        design: For learners, one such as `trueswell()`; see `learning.simulate`. For rules, games
            whose groups are replayed in turn, with their pairings and topics.
        sizes: The numbers of participants, or of groups.
        repeats: The simulations for each model and size; at least 2.
        fixed: Values that are true, and known to the fits, in each model that has the parameter.
        seed: The seed of the simulations and the fits.
        jobs: The processes to use; by default one for each core.
    """
    if not isinstance(models, Mapping):
        listed = checked_list("models", [models] if isinstance(models, str) else models)
        if not all(isinstance(one, str) for one in listed):
            raise LexiconError('Give such `models` with labels, as in {"mine": Mine(), ...}.')
        models = {name: name for name in listed}
    sizes = sorted(
        {
            int(checked_number("sizes", n, int, 2, MAX_PARTICIPANTS))
            for n in checked_list("sizes", sizes)
        }
    )
    if not (models and sizes):
        raise LexiconError(
            "A recovery study needs at least one of the `models` and one of the `sizes`."
        )
    repeats = checked_number("repeats", repeats, int, 2, _MAX_REPEATS)
    candidates = {name: candidate(one, design, fixed or {}) for name, one in models.items()}
    require_known(
        "parameter in `fixed`",
        fixed or {},
        {n: 0 for one in candidates.values() for n in one.truth},
    )
    plan = candidates, design, checked_number("seed", seed, int, 0)
    tasks = list(product(candidates, sizes, range(repeats)))
    fits, values = [], []
    with progress_bar(len(tasks), "simulation", shown=True, label="recovery") as bar:
        for of_fits, of_values in _results(plan, tasks, jobs):
            fits += of_fits
            values += of_values
            bar.update()
    columns = ["truth", "size", "repeat", "parameter", "true_value", "estimate", "doubtful"]
    return Recovery(pd.DataFrame(fits), pd.DataFrame(values, columns=columns))
