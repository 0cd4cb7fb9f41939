"""Figures. Each function takes data and an optional Axes, and returns the Axes."""

from lexicon_abm.plots.over_time import plot_over_time, plot_theory

__all__ = ["plot_over_time", "plot_theory"]
