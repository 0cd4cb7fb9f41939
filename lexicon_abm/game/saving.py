"""A game's state as arrays, and back. What comes back may be a file's, so it is checked."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexicon_abm._utils.limits import require_memory
from lexicon_abm.game import state
from lexicon_abm.game.declared_state import named_arrays
from lexicon_abm.game.state import N_LIVE, WORDS_HELD, Game
from lexicon_abm.game.whole_rows import LiveLists, read_lists, write_lists

Arrays = dict[str, NDArray[Any]]

# Saved under these names, so that the order of the counters is no part of the file format.
_COUNTERS = {
    "episodes": state.EPISODES,
    "successes": state.SUCCESSES,
    "further_hearers": state.FURTHER_HEARERS,
    "turn": state.PLACE_IN_ROUND,
    "next_interlude": state.NEXT_EVENT,
    "begun": state.BEGUN,
    "settled": state.SETTLED,
    "condition_met": state.CONDITION_MET,
    "words_invented": state.WORDS_INVENTED,
    "peak_words_held": state.PEAK_WORDS_HELD,
}
_WORDS_AT_ONCE = 10**6


def _live_words(game: Game) -> Arrays:
    """In the smallest types, and a few agents at a time, so that a large game can be saved."""
    n_held, done = int(game.counters[WORDS_HELD]), 0
    at_once = max(1, _WORDS_AT_ONCE * game.n_agents // max(1, n_held))
    firsts = range(0, game.n_agents, at_once)
    highest = max(read_lists(game, at, at + at_once).counts.max(initial=0) for at in firsts)
    kinds = [np.min_scalar_type(high) for high in (game.n_words, highest)]
    n_bytes = n_held * sum(kind.itemsize for kind in kinds) + 40 * _WORDS_AT_ONCE
    require_memory(n_bytes, "A copy of the agents' rows", "free some, and try again")
    words, counts = (np.empty(n_held, kind) for kind in kinds)
    for first in firsts:
        lists = read_lists(game, first, first + at_once)
        these = slice(done, done := done + len(lists.words))
        words[these], counts[these] = lists.words, lists.counts
    return {"n_live": game.lexicons.rows[:, :, N_LIVE].copy(), "words": words, "counts": counts}


def capture(game: Game) -> Arrays:
    """The game's arrays by their names in a checkpoint. Not all are copies.

    Live words keep their order, on which the next random draws depend.
    """
    return {
        **_live_words(game),
        "stream": game.stream,
        "born": game.agents.born,
        "scene": game.object_order,
        "ever_held": game.lexicons.ever_held,
        "turns": np.minimum(game.round_order, game.n_agents - 1),  # used places may be stale
        **{f"state.{name}": array for name, array in named_arrays(game).items()},
        **{name: np.array(game.counters[cell]) for name, cell in _COUNTERS.items()},
    }


def checked(
    arrays: Mapping[str, Any], name: str, shape: tuple[int, ...], high: int, low: int = 0
) -> Any:
    """The named array, if it has this shape and whole numbers within these bounds."""
    array = arrays[name]
    if array.shape != shape or array.dtype.kind not in "biu":
        raise ValueError(f"{name} has the wrong shape or type")
    if array.size and not low <= int(array.min()) <= int(array.max()) <= high:
        raise ValueError(f"{name} is out of range")
    return array


def _restore_rows(game: Game, arrays: Mapping[str, Any]) -> Game:
    shape = (game.n_agents, game.n_objects)
    n_live = checked(arrays, "n_live", shape, game.n_words)
    if not n_live[game.agents.roles & state.BORN_EMPTY == 0].all():
        raise ValueError("a row is empty")
    entries = (int(n_live.sum()),)
    words = checked(arrays, "words", entries, game.n_words - 1)
    counts = checked(arrays, "counts", entries, game.max_count)
    lists = LiveLists(*(np.ascontiguousarray(array, np.int32) for array in (n_live, words, counts)))
    return write_lists(game, np.arange(game.n_agents), lists)


def restore(game: Game, arrays: Mapping[str, Any], n_speakers: int) -> Game:
    """Put a captured state into a game whose rows are all empty."""
    if not game.config.words_run_out:
        n_words = len(arrays["ever_held"])
        game = state.with_lexicons(
            game._replace(n_words=n_words), ever_held=np.zeros(n_words, np.bool_)
        )
    game, n_agents, n_objects = _restore_rows(game, arrays), game.n_agents, game.n_objects
    for name, array in named_arrays(game).items():
        if (saved := arrays[f"state.{name}"]).shape != array.shape or saved.dtype != array.dtype:
            raise ValueError(f"the rule's state {name} has another shape or type")
        array[:] = saved
    for name, cell in _COUNTERS.items():
        high = n_speakers - 1 if name == "turn" else state.NEVER
        game.counters[cell] = checked(arrays, name, (), high)
    game.stream[:] = checked(arrays, "stream", (1,), 2**64)
    game.agents.born[:] = checked(arrays, "born", (n_agents,), int(game.counters[state.EPISODES]))
    game.round_order[:] = checked(arrays, "turns", (n_agents,), n_agents - 1)
    game.lexicons.ever_held[:] = checked(arrays, "ever_held", (game.n_words,), 1)
    scene = checked(arrays, "scene", (n_objects,), n_objects - 1)
    if len(np.unique(scene)) == n_objects:  # contexts of two leave no shuffle to go on from
        game.object_order[:] = scene
    return game
