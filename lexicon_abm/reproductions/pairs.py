"""Helpers for the reproductions of Fontanari and Cangelosi's two-agent games."""

from collections.abc import Iterable

import pandas as pd

from lexicon_abm import theory

PAPER_RULES = ["unsupervised", "supervised"]


def sizes(objects: Iterable[int], alphas: Iterable[float]) -> list[dict[str, int]]:
    """Settings for every N and every alpha = H / N."""
    return [{"n_objects": n, "n_words": round(alpha * n)} for n in objects for alpha in alphas]


def excess_over_equation_3(summary: pd.DataFrame) -> pd.Series:
    """error - (1 - alpha + alpha exp(-1 / alpha)), the excess over random assignment at large N."""
    return summary["error"] - summary["alpha"].map(theory.limiting_occupancy_error)


def by_size(values: pd.Series) -> str:
    return ", ".join(f"{value:.4f} (N={n_objects})" for n_objects, value in values.items())
