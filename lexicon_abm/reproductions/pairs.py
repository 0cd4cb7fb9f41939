"""What the reproductions of Fontanari and Cangelosi share."""

from collections.abc import Iterable

import pandas as pd

from lexicon_abm import theory

PAPER_RULES = ["unsupervised", "supervised"]


def sizes(objects: Iterable[int], alphas: Iterable[float]) -> list[dict[str, int]]:
    return [{"n_objects": n, "n_words": round(alpha * n)} for n in objects for alpha in alphas]


def excess_over_equation_3(summary: pd.DataFrame) -> pd.Series:
    return summary["error"] - summary["alpha"].map(theory.limiting_occupancy_error)


def by_size(values: pd.Series) -> str:
    return ", ".join(f"{value:.4f} (N={n_objects})" for n_objects, value in values.items())
