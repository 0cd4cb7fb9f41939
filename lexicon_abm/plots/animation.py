"""A run as an animated GIF."""

from __future__ import annotations

from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter

from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm.plots.history import History
from lexicon_abm.plots.network import plot_network
from lexicon_abm.plots.over_time import plot_theory
from lexicon_abm.plots.renderer import FrameRenderer

if TYPE_CHECKING:
    from lexicon_abm.model import LexiconModel

_RECTANGLES = ((0, 0.02, 0.34, 0.88), (0.53, 0.16, 0.3, 0.74))
_LAST_FRAME_MILLISECONDS = 2000


def _draw_accuracy(history: History, model: LexiconModel, ax: Axes) -> None:
    episodes, overall, nearby = list(zip(*history.moments, strict=True))[:3]
    ax.plot(episodes, overall, label="any two agents", marker="o", markevery=[-1], clip_on=False)
    if not model.simulation.network.is_complete:
        ax.plot(episodes, nearby, "-.", label="neighbours", marker="o", markevery=[-1])
    if not model.plan.settings.noise:
        plot_theory(model.plan.n_objects, model.plan.n_words, ax=ax)
    labels = [label.replace(" assign", "\nassign") for label in ax.get_legend_handles_labels()[1]]
    ax.legend(ax.lines, labels, frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    first = 10 ** len(str(model.plan.n_agents * model.plan.n_objects))
    ax.set_xscale("symlog", linthresh=first, linscale=0.5)  # which reaches back to episode 0
    ax.xaxis.set_major_formatter(EngFormatter(sep=""))
    ax.set(xlim=(0, max(first, 10 ** len(str(model.episodes)))), xlabel="episodes (log scale)")
    ax.set(ylim=(0, 1.04), ylabel="accuracy")


def save_animation(
    model: LexiconModel,
    path: str | Path,
    *,
    obj: int | None = None,
    frames: int = 60,
    fps: float = 8,
) -> None:
    """Play a model to its end, and write its network and its accuracy as a GIF.

    Args:
        model: It is stepped by its own `step`, with `episodes_per_step` growing as it goes.
        path: A name that ends in .gif.
        obj: Colour the agents by their word for this object, rather than by dialect.
        frames: Spread logarithmically up to `max_episodes`, so fewer if the run ends sooner.
        fps: Frames a second.
    """
    path, plan = Path(path), model.plan
    if path.suffix.lower() != ".gif" or not path.parent.is_dir():
        raise LexiconError(f"Cannot write {path}: name a .gif file in an existing folder.")
    if obj is not None:
        obj = checked_number("obj", obj, int, 0, plan.n_objects - 1)
    frames = checked_number("frames", frames, int, 2, 1000)
    milliseconds = 1000 / checked_number("fps", fps, float, 0.1, 50)
    history, screen = History(model), FrameRenderer((10, 3.4), _RECTANGLES, dpi=90)
    scattered = cache(lambda n_agents: nx.freeze(nx.empty_graph(n_agents)))

    def draw(network: Axes, over_time: Axes) -> None:
        graph = scattered(model.n_agents) if model.simulation.network.is_complete else model.graph
        if obj is None:
            plot_network(graph, history.dialects, ax=network)
        else:
            plot_network(graph, model.snapshot().likeliest_words[:, obj], name="word", ax=network)
        network.set_title(f"episode {model.episodes:,}")
        _draw_accuracy(history, model, over_time)

    start, left = model.episodes, max(plan.settings.max_episodes - model.episodes, 1)
    first = min(plan.n_agents * plan.n_objects, left)
    pictures = [screen.frame(draw)]
    with ExitStack() as afterwards, progress_bar(frames - 1, "frame", shown=True) as bar:
        afterwards.callback(setattr, model, "episodes_per_step", model.episodes_per_step)
        for moment in start + np.geomspace(left, first, frames - 1)[::-1].round().astype(int):
            while model.running and model.episodes < moment:
                model.episodes_per_step = int(moment) - model.episodes
                model.step()
            if model.episodes > history.moments[-1].episodes:
                history.note(model)
                pictures.append(screen.frame(draw))
            bar.update()
    durations = [milliseconds] * (len(pictures) - 1) + [_LAST_FRAME_MILLISECONDS]
    pictures[0].save(path, save_all=True, append_images=pictures[1:], duration=durations, loop=0)
