"""How often a guess is right in the game as it is played."""

import math
from collections.abc import Iterator
from itertools import combinations, islice

import numpy as np

from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm.game.contexts import topic_shares
from lexicon_abm.game.rows import first_unused_word
from lexicon_abm.game.state import Game
from lexicon_abm.measures.behaviour import Behaviour, with_all_others, with_neighbors
from lexicon_abm.measures.context_tables import Contexts
from lexicon_abm.measures.snapshot import Snapshot, cached

MOST_CONTEXTS = 10**6
_CELLS_AT_ONCE = 10**6


def _n_contexts(game: Game) -> int:
    if len(game.meanings.contexts):
        return len(game.meanings.contexts)
    n_objects, size = game.n_objects, game.context_size
    if math.comb(n_objects, min(size, n_objects - size, 30)) > MOST_CONTEXTS:
        raise LexiconError(
            f"context_accuracy goes through every context, up to {MOST_CONTEXTS:,}, and "
            f"{size:,} of {n_objects:,} objects make more: lower `context_size`, list `contexts`, "
            "or use success_rate."
        )
    return math.comb(n_objects, size)


def _shares(game: Game, objects: Int64s) -> Floats:
    """P(context, topic). A listed context is drawn first, and else the topic is."""
    meanings, n_objects = game.meanings, game.n_objects
    if len(meanings.contexts):
        return topic_shares(objects, meanings.object_weights) / len(meanings.contexts)
    need = meanings.need if len(meanings.need) else np.full(n_objects, 1 / n_objects)
    return np.asarray(need[objects] / math.comb(n_objects - 1, game.context_size - 1))


def _batch_size(game: Game) -> int:
    sizes = game.n_agents, game.n_words + 1
    cells_a_context = game.context_size * (max(sizes) if game.sparse else math.prod(sizes))
    return 1 + _CELLS_AT_ONCE // cells_a_context


def _batches(game: Game) -> Iterator[Contexts]:
    listed = game.meanings.contexts.tolist()
    contexts = iter(listed or combinations(range(game.n_objects), game.context_size))
    while batch := list(islice(contexts, _batch_size(game))):
        yield Contexts(objects := np.array(batch, np.int64), _shares(game, objects))


def _are_rates_known(now: Snapshot) -> bool:
    """Whether it is known how often each speaker has each hearer, and on what topics."""
    draws, is_complete = now.draws, now.network.is_complete
    if not (draws.scheduler and draws.has_guesses and draws.has_random_topics):
        return False
    if draws.has_groups:
        return is_complete and "partner" not in now.tabulator.heeds
    return is_complete or draws.scheduler != "rounds"


def _mean_over_pairs(now: Snapshot, tables: Behaviour) -> float:
    """With each pair as often as the scheduler draws it."""
    (says, hears, cells), network = tables, now.network
    assert says is not None
    assert hears is not None
    if network.is_complete:
        return float(with_all_others(says, hears, len(cells)).mean()) / (now.n_agents - 1)
    if now.draws.scheduler == "random-hearer":
        return float(with_neighbors(hears, says, network.incoming, len(cells)).mean())
    by_speaker = with_neighbors(says, hears, network.outgoing, len(cells))
    is_by_edge = now.draws.scheduler == "random-edge"
    weights = np.diff(network.outgoing.strengths, prepend=0) if is_by_edge else None
    return float(np.average(by_speaker, weights=weights))


@cached
def context_accuracy(now: Snapshot) -> float:
    """The probability that the next guess is right, in the game's own contexts and topics."""
    game, tabulator = now.game, now.tabulator
    # The next word to be invented has no number yet, so nothing can be asked about it.
    is_full = not game.config.words_run_out and first_unused_word(game) >= game.n_words
    if is_full and (game.config.noise or not tabulator.hears_by_counts):
        return math.nan
    if not (_are_rates_known(now) and tabulator.knows_guesses_in_context()):
        return math.nan
    total, n_contexts = 0.0, _n_contexts(game)
    with progress_bar(n_contexts, "context", shown=n_contexts > _batch_size(game)) as bar:
        for batch in _batches(game):
            total += _mean_over_pairs(now, tabulator.in_contexts(game, batch))
            bar.update(len(batch.objects))
    return min(max(total, 0.0), 1.0)  # against rounding
