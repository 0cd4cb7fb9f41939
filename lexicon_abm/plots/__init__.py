"""Figures. Each function takes data and an optional Axes, and returns the Axes."""

from lexicon_abm.plots.over_time import plot_over_time, plot_theory
from lexicon_abm.plots.summaries import plot_bounds, plot_summary

__all__ = ["plot_bounds", "plot_over_time", "plot_summary", "plot_theory"]
