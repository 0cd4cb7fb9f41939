"""The structure of agents' languages, and how faithfully a chain hands one down."""

import math

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from lexicon_abm._jit.option_table import with_options
from lexicon_abm._utils.arrays import Floats, Int32s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.game.mixing import example_options
from lexicon_abm.game.state import NONE
from lexicon_abm.game.structure import spelled, value_names
from lexicon_abm.measures.behaviour import likeliest
from lexicon_abm.measures.languages import correlation, features_apart, words_apart
from lexicon_abm.measures.snapshot import Snapshot, cached
from lexicon_abm.rules import bayesian


@cached
def _words(now: Snapshot) -> Int32s:
    """Agent x object: the likeliest words; NONE where there is none, or it is not known.

    Ties are drawn, since leaving them out would flatter a language with gaps. The draw follows
    from where the run's stream stands, and takes nothing from it.
    """
    game, says = now.game, now.behaviour.says
    if says is None:
        return now.likeliest_words
    return likeliest(says, *now.cells, game.n_objects, np.random.default_rng(game.stream))


def _is_structured(now: Snapshot) -> bool:
    return all(hasattr(now.game.structure, name) for name in ("features", "symbols"))


def compositionality(now: Snapshot) -> float:
    """Topographic similarity: the correlation of distances between meanings and between words.

    It is the mean over the agents who have a word for every object, and for whom it is defined.
    """
    if not _is_structured(now):
        return math.nan
    words, structure = _words(now.whole)[now.members], now.game.structure
    languages, speakers = np.unique(words[(words != NONE).all(axis=1)], axis=0, return_counts=True)
    of_meanings = features_apart(structure.features)
    scores = np.array(
        [
            correlation(of_meanings, words_apart(spelled(structure.symbols[own])))
            for own in languages
        ]
    )
    known = ~np.isnan(scores)
    return float(np.average(scores[known], weights=speakers[known])) if known.any() else math.nan


def language_of(now: Snapshot, agent: int) -> pd.DataFrame:
    if not _is_structured(now):
        raise LexiconError("A `language` needs `features`, `symbols` and `length`: see `lexicon`.")
    own, structure = _words(now)[agent], now.game.structure
    values = [list(map(int, names)) for names in value_names(structure.features[-1] + 1)]
    names = [f"feature {place + 1}" for place in range(len(values))]
    words = pd.Series(
        spelled(structure.symbols[own]), pd.MultiIndex.from_product(values, names=names)
    )
    return words.where(own != NONE).to_frame("word")


def transmission_error(now: Snapshot) -> float:
    """The mean distance between a child's words and its parent's, while both are as they were."""
    game = now.game
    is_chain = game.n_agents == 2 and game.agents.born[0] != game.agents.born[1]
    if (
        not is_chain
        or (game.agents.learns_until > game.agents.born).any()
        or (_words(now) == NONE).any()
    ):
        return math.nan
    if not hasattr(game.structure, "symbols"):
        return float(np.mean(np.not_equal(*_words(now))))
    both = (spelled(game.structure.symbols[own]) for own in _words(now))
    return float(np.mean(list(map(Levenshtein.normalized_distance, *both))))


@cached
def _class_shares(now: Snapshot) -> Floats:
    """The mean posterior of each `Class`, if all agents are Bayesian."""
    game, rules = now.game, now.tabulator.rules
    agents = np.arange(game.n_agents)[now.members]
    if any(
        rules[kind].derive is not bayesian.list_languages for kind in set(game.agents.kinds[agents])
    ):
        return np.full(len(bayesian.Class) + 1, math.nan)
    of_kinds = [
        with_options(game, kind, example_options(types))
        for kind, types in enumerate(now.tabulator.option_types)
    ]
    kinds = game.agents.kinds
    total = sum(bayesian.posterior(of_kinds[kinds[agent]], agent) for agent in agents)
    return np.bincount(game.structure.classes, total, len(bayesian.Class) + 1) / len(agents)


def degenerate_share(now: Snapshot) -> float:
    """Under the rule `bayesian`, the mean posterior probability of the degenerate languages."""
    return float(_class_shares(now)[bayesian.Class.DEGENERATE])


def holistic_share(now: Snapshot) -> float:
    """Under the rule `bayesian`, the mean posterior probability of the holistic languages."""
    return float(_class_shares(now)[bayesian.Class.HOLISTIC])


def compositional_share(now: Snapshot) -> float:
    """Under the rule `bayesian`, the mean posterior probability of the compositional languages."""
    return float(_class_shares(now)[bayesian.Class.COMPOSITIONAL])
