"""The data that chart.vue draws for a population: its network, word shares and matrices."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib.colors import to_hex, to_rgb

from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm.app.charts import Data, float32_bytes
from lexicon_abm.game.state import IS_PLAYER, NONE
from lexicon_abm.model import LexiconModel
from lexicon_abm.networks.layout import disc, has_coordinates, positions
from lexicon_abm.networks.network import Network
from lexicon_abm.plots.history import SMALLEST_SHARE, History
from lexicon_abm.plots.style import FILLS, PALE, PALETTE

MAX_EDGES_DRAWN = 5000
_MOST_LISTED, _MOST_ROWS, _AGENTS_AT_ONCE = 500, 40, 16
_N_MARKERS = 4 * len(FILLS)  # chart.vue has four shapes
_WORD_COLOURS = [
    to_hex(tuple(1 - (1 - np.array(to_rgb(fill))) * ink)) for ink in (1, 0.6, 0.3) for fill in FILLS
]


def word_colour(word: int) -> str:
    return _WORD_COLOURS[word % len(_WORD_COLOURS)]


class ChartHistory(History):
    """A model's history and its agents' positions, which all its panels share.

    Attributes:
        agents: Positions, names and colours. They are sent to the page only when they change.
        arguments: Those that the model was built with, where they are known.
        next_mark: The next episode at which the dialects are remembered. Until then, dialects are
            numbered by matching them to the last remembered ones, so that their colours do not
            depend on how often the page is drawn.
    """

    def __init__(self, model: LexiconModel) -> None:
        self._last_snapshot: object = None
        self._last_agents: object = None
        self.arguments: Mapping[str, Any] = {}
        self.next_mark = 0
        super().__init__(model)

    def _place_agents(self, model: LexiconModel) -> None:
        network, words = model.simulation.network, model.word_labels
        is_even = network.is_complete or has_coordinates(network.graph)
        self.agents: Data = {
            "places": float32_bytes(
                disc(network.n_agents) if network.is_complete else positions(network.graph)
            ),
            "size": 0.8 if is_even else 0.45,
            "names": None
            if list(network.nodes) == list(range(network.n_agents))
            else list(map(str, network.nodes)),
            "words": None if isinstance(words, range) else list(map(str, words)),
            "committed": float32_bytes(np.flatnonzero(model.simulation.roster.committed)),
            "colours": [*FILLS, PALE],
        }

    def note(self, model: LexiconModel) -> None:
        if (now := model.snapshot()) is not self._last_snapshot:
            marked = self._typical
            super().note(model)
            if now.episodes < self.next_mark:
                self._typical = marked
            self._last_snapshot = now
            agents = list(now.network.nodes), now.roster.committed.tobytes()
            if agents != self._last_agents:
                self._place_agents(model)
                self._last_agents = agents


_histories: WeakKeyDictionary[LexiconModel, ChartHistory] = WeakKeyDictionary()


def history_of(model: LexiconModel) -> ChartHistory:
    """The model's `ChartHistory`, brought up to date."""
    if model not in _histories:
        _histories[model] = ChartHistory(model)
    _histories[model].note(model)
    return _histories[model]


def named(kind: str, label: Hashable) -> str:
    return label if isinstance(label, str) else f"{kind} {label}"


def _abridged(texts: Sequence[Any], total: int) -> str:
    more = f" and {total - _MOST_LISTED:,} more" if total > _MOST_LISTED else ""
    return ", ".join(map(str, texts[:_MOST_LISTED])) + more


def count_isolated(model: LexiconModel) -> int:
    return int(np.count_nonzero(model.simulation.game.agents.roles & IS_PLAYER == 0))


def edges_of(network: Network) -> Int64s:
    """Pairs of agents, one after the other; none if there are too many to draw."""
    if network.is_complete or network.n_edges > MAX_EDGES_DRAWN:
        return np.zeros(0, np.int64)
    links = network.outgoing
    degrees = links.ends - links.starts
    agents = np.repeat(np.arange(network.n_agents), degrees)
    places = np.arange(len(agents)) + (links.starts - degrees.cumsum() + degrees)[agents]
    pairs = np.column_stack([agents, links.partners[places]])
    return pairs[(agents < pairs[:, 1]) | (links is not network.incoming)].ravel()


def distinct_markers(labels: Sequence[int]) -> dict[str, int]:
    """A marker (a colour and shape) for each label: its usual one, or a spare if that is taken."""
    marks: dict[str, int] = {}
    usual = {label % _N_MARKERS for label in labels}
    spare = (mark for mark in reversed(range(_N_MARKERS)) if mark not in usual)
    for label in labels:
        is_taken = label % _N_MARKERS in marks.values()
        marks[str(label)] = next(spare) if is_taken else label % _N_MARKERS
    return marks


def agents_frame(model: LexiconModel, obj: int | None, chosen: int | None) -> Data:
    """The agents by dialect, or by their word for `obj`, with the details of the `chosen` one."""
    chosen = chosen if chosen is None or chosen < model.n_agents else None  # it may have left
    network, name = model.simulation.network, "dialect" if obj is None else "word"
    labels = history_of(model).dialects if obj is None else model.snapshot().likeliest_words[:, obj]
    found, sizes = np.unique(labels, return_counts=True)
    listed = np.sort(found[np.argsort(-sizes, kind="stable")[: len(FILLS)]])
    n_listed, n_found = (np.count_nonzero(numbers != NONE) for numbers in (listed, found))
    notes = [f"largest {n_listed} of {n_found:,}"] * int(n_found > n_listed)
    if not network.is_complete and network.n_edges > MAX_EDGES_DRAWN:
        notes.append(f"{network.n_edges:,} edges not drawn")
    near: Any = [] if chosen is None or network.is_complete else network.neighbors(chosen)
    return {
        "name": name,
        "labels": float32_bytes(labels),
        "listed": listed.tolist(),
        "marks": distinct_markers(listed[listed != NONE].tolist()),
        "notes": notes,
        "chosen": chosen,
        "near": float32_bytes(near),
        "about": [] if chosen is None else describe_agent(model, chosen),
    }


def _as_matrix(array: Any) -> str:
    """A line a row, in columns."""
    rows = np.reshape(array, (len(array), -1))
    cells = [[f"{number:.6g}" for number in row[:_MOST_ROWS]] for row in rows[:_MOST_ROWS]]
    width = max(len(cell) for row in cells for cell in row)
    lines = [" ".join(cell.rjust(width) for cell in row) for row in cells]
    if max(rows.shape) > _MOST_ROWS:
        lines.append(f"the corner of {rows.shape[0]:,} x {rows.shape[1]:,}")
    return "\n".join(lines)


def describe_agent(model: LexiconModel, index: int) -> list[str]:
    agent, network = model.population[index], model.simulation.network
    words = [
        "?" if word == NONE else model.word_labels[word]
        for word in model.snapshot().likeliest_words[index]
    ]
    lines = [f"Agent {agent.node}" + ", committed" * agent.committed]
    lines += [f"Group {agent.group}"] * (len(model.simulation.roster.group_names) > 1)
    lines += [f"Age {agent.age:,}", f"Understands {agent.accuracy:.1%}"]
    if not isinstance(model.plan.settings.space, str):  # or else a chart shows them
        lines.append(f"Words: {_abridged(words, len(words))}")
    if network.is_complete:
        lines.append("Neighbours: everyone")
    else:
        others = network.neighbors(index)
        names = [network.nodes[other] for other in others[:_MOST_LISTED]]
        lines.append(f"Neighbours: {_abridged(names, len(others)) or 'none'}")
    for name, state in vars(agent.rule_state).items():
        if np.ndim(state) < 2:
            numbers = [f"{number:.6g}" for number in np.ravel(state)[:_MOST_LISTED]]
            lines.append(f"{name}: {_abridged(numbers, np.size(state))}")
        else:
            lines.append(f"{name}:\n{_as_matrix(state)}")
    return lines


def time_axis(model: LexiconModel, episodes: int) -> Data:
    """The ends of a logarithmic axis of episodes. Both are powers of 10, so it seldom moves."""
    plan = model.plan
    first = 10 ** (len(str(min(plan.n_agents * plan.n_objects, plan.last_episode // 100))) - 1)
    return {"from": first, "to": max(100 * first, 10 ** len(str(max(episodes - 1, 0))))}


def shares_frame(model: LexiconModel, obj: int | None) -> Data:
    """Word shares over time, for `obj` or all objects. The less used words are pooled."""
    moments, view = history_of(model).moments, model.plan.n_objects if obj is None else obj
    times, _, _, totals, *cells = zip(*moments, strict=True)
    objects, words, shares = map(np.concatenate, cells)
    when, is_shown = np.repeat(np.arange(len(times)), list(map(len, cells[0]))), objects == view
    when, words, shares = when[is_shown], words[is_shown], shares[is_shown]
    weights = np.bincount(words, shares * (1 + len(times) * (when == len(times) - 1)))
    largest = np.sort(
        np.argsort(-weights, kind="stable")[: min(len(FILLS), np.count_nonzero(weights))]
    )
    layers = [
        np.bincount(when[words == word], shares[words == word], len(times))
        for word in largest.tolist()
    ]
    looks = [
        (named("word", model.word_labels[int(word)]), word_colour(word))
        for word in largest.tolist()
    ]
    if (rest := np.array(totals)[:, view] - sum(layers)).max() > 1e-9:
        layers, looks = [*layers, rest], [*looks, ("others", PALE)]
    curves = [
        {"name": name, "colour": colour, "x": list(times), "y": float32_bytes(layer)}
        for (name, colour), layer in zip(looks, layers, strict=True)
    ]
    return time_axis(model, times[-1]) | {"curves": curves, "smallest": SMALLEST_SHARE}


def cells(name: str, colour: str, matrix: Any, *, outlined: bool = False) -> Data:
    """A layer of a grid: the cells above zero."""
    rows, columns = np.nonzero(matrix > 0)
    filled = float32_bytes(np.column_stack([columns, rows, matrix[rows, columns]]))
    return {"name": name, "colour": colour, "cells": filled, "outlined": outlined}


def speech_of(model: LexiconModel, agent: int) -> Floats:
    """Its chance of each word for each object, from the table that the measures have made."""
    now, shares = model.snapshot(), np.zeros((model.n_objects, model.n_words))
    if (says := now.behaviour.says) is not None:
        shares[now.cells] = says.matrix(len(now.behaviour.pairs))[[agent]].toarray()[0]
    return shares


def _verbalization(model: LexiconModel, index: int) -> Floats:
    """To ask an agent without counts about each object would take long."""
    has_counts = model.simulation.roster.keeps_counts[index]
    return model.population[index].verbalization if has_counts else speech_of(model, index)


def _matrix_frames(model: LexiconModel, matrices: Any, rows: list[str], name: str) -> list[Data]:
    """On one colour scale. Where words are invented, the columns are only those that are held."""
    words = np.flatnonzero(matrices.any(axis=(0, 1)) | (not model.plan.is_sparse))
    common = {
        "rows": rows,
        "columns": [str(model.word_labels[word]) for word in words.tolist()],
        "titles": ["word held" if model.plan.is_sparse else "word", name],
        "darkest": 2 ** math.ceil(math.log2(np.nanmax(matrices, initial=0) or 1)),
    }
    return [
        common | {"layers": [cells("share of the row", PALETTE[0], matrix[:, words])]}
        for matrix in matrices
    ]


def matrix_frames(model: LexiconModel, agents: Sequence[int]) -> list[Data]:
    """These agents' verbalization matrices."""
    matrices = np.array([_verbalization(model, agent) for agent in agents])
    return _matrix_frames(model, matrices, list(map(str, model.object_labels)), "object")


def rows_frame(model: LexiconModel, first: int) -> Data:
    """Where there is one object: the only row of this agent, and those of the next ones."""
    steps = range(min(_AGENTS_AT_ONCE, model.n_agents))
    agents, nodes = (
        [(first + step) % model.n_agents for step in steps],
        model.simulation.network.nodes,
    )
    rows = np.array([[_verbalization(model, agent)[0] for agent in agents]])
    return _matrix_frames(model, rows, [str(nodes[agent]) for agent in agents], "agent")[0]
