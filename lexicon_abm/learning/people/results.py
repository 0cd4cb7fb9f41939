"""The result of fitting a word learner, and the parameters that a fit searches."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from lexicon_abm._utils.checks import checked_number, declared_fields
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.fitting.problem import Range
from lexicon_abm.fitting.results import Fitted
from lexicon_abm.learning.learner import Learner

SEEDS_FOR_SE = 5


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Fit(Fitted):
    """A learner at its best parameters.

    Attributes:
        experiment: What it was fitted to.
        items: The experiment's table with `predicted` and, given folds, `fold` and `cv_predicted`.
        log_loss_se: For a random learner, the standard deviation of `log_loss` over five seeds.
    """

    kind = "learner"
    objectives: ClassVar = {"likelihood": ("log_loss",), "squares": ("sse",)}

    learner: Learner
    experiment: Any
    items: pd.DataFrame
    log_loss_se: float | None = None

    def _correlation(self, column: str) -> float | None:
        both = self.items.reindex(columns=[column, "accuracy"]).dropna().to_numpy().T
        varies = both.size and np.ptp(both, axis=1).min() > 1e-12
        return float(np.corrcoef(both)[0, 1]) if varies else None

    @property
    def sse(self) -> float | None:
        """The sum of the squared errors of the items' predicted accuracies."""
        return self.score("sse")

    @property
    def cv_sse(self) -> float | None:
        """Given `folds`, the `sse` of the held-out predictions."""
        return self.score("sse", "held_out")

    @property
    def r(self) -> float | None:
        """Pearson's correlation of predicted and observed accuracy; None if either is constant."""
        return self._correlation("predicted")

    @property
    def cv_r(self) -> float | None:
        """Given `folds`, the `r` of the held-out predictions."""
        return self._correlation("cv_predicted")

    def figures(self) -> dict[str, float | None]:
        has_folds = self.estimates.folds is not None
        names = ["sse", "r"]
        if has_folds:
            names += ["cv_sse", "cv_r"]
        if "log_loss" in self.scores:
            names += ["log_loss", "cv_log_loss"] if has_folds else ["log_loss"]
            if self.objective:
                names += ["aic", "bic"]
        if self.log_loss_se is not None:
            names.append("log_loss_se")
        return {name: getattr(self, name) for name in names}

    def sizes(self) -> dict[str, int]:
        named = [name for name in ("condition", "participant") if name in self.items]
        sizes = {f"{name}s": self.items[name].nunique() for name in named}
        return sizes | {"items": len(self.items)}

    def simulate(self, seed: int = 0) -> Any:
        """The same experiment with answers drawn from the predictions, to be fitted again."""
        if "n" not in self.items:
            raise LexiconError("To simulate an accuracy, add a column n: its number of answers.")
        rng = np.random.default_rng(checked_number("seed", seed, int, 0))
        n = self.items["n"].where(self.items["accuracy"].notna())
        right = rng.binomial(n.fillna(0).astype(int), self.items["predicted"].clip(0, 1))
        return self.experiment.with_accuracy(right / n)


def free_ranges(kind: Any, fixed: Mapping[str, Any]) -> dict[str, Range]:
    """Where to search for each parameter that is declared with `fit`, and is not fixed."""
    return {
        field.name: Range(*within, field.metadata["bounds"], isinstance(field.default, int))  # type: ignore[call-arg]
        for field in declared_fields(kind)
        if (within := field.metadata.get("fit")) and field.name not in fixed
    }


def parameters_of(learner: Learner) -> dict[str, Any]:
    values = {field.name: getattr(learner, field.name) for field in declared_fields(learner)}
    return {name: v if isinstance(v, int | float) else repr(v) for name, v in values.items()}
