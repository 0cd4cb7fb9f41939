"""Figures. Each function takes data and an optional Axes, and returns the Axes."""

from lexicon_abm.plots.animation import save_animation
from lexicon_abm.plots.games import plot_rounds
from lexicon_abm.plots.languages import plot_language
from lexicon_abm.plots.matrices import plot_intelligibility, plot_verbalization
from lexicon_abm.plots.namings import plot_efficiency, plot_naming
from lexicon_abm.plots.network import plot_network
from lexicon_abm.plots.over_time import plot_over_time, plot_theory, plot_word_shares
from lexicon_abm.plots.people import plot_accuracy, plot_fit
from lexicon_abm.plots.recovery import plot_recovery
from lexicon_abm.plots.style import panels
from lexicon_abm.plots.summaries import plot_bounds, plot_heatmap, plot_summary
from lexicon_abm.plots.words import (
    plot_confusion,
    plot_hybrids,
    plot_precision_recall,
    plot_word_grid,
    plot_word_network,
)

__all__ = [
    "panels",
    "plot_accuracy",
    "plot_bounds",
    "plot_confusion",
    "plot_efficiency",
    "plot_fit",
    "plot_heatmap",
    "plot_hybrids",
    "plot_intelligibility",
    "plot_language",
    "plot_naming",
    "plot_network",
    "plot_over_time",
    "plot_precision_recall",
    "plot_recovery",
    "plot_rounds",
    "plot_summary",
    "plot_theory",
    "plot_verbalization",
    "plot_word_grid",
    "plot_word_network",
    "plot_word_shares",
    "save_animation",
]
