"""The steps by which a speaker under `rsa` comes to its word, as rules/rsa.py defines them."""

from typing import Any, NamedTuple

from lexicon_abm._utils.arrays import Floats
from lexicon_abm.game.rule import Episode
from lexicon_abm.model.agent import LexiconAgent


class Reasoning(NamedTuple):
    """For each word, with the episode's topic t and its context.

    Attributes:
        fit: m(t, w), the word's share of the speaker's weights for the topic.
        clarity: L0(t | w), the chance that a literal hearer takes the word for the topic.
        options: The rule's.
        has_costs: Whether words cost something, which the speaker weighs too.
        generalises: Whether what is learned of the topic spreads to objects like it.
    """

    fit: Floats
    clarity: Floats
    options: Any
    has_costs: bool
    generalises: bool


def reasoning_of(
    speaker: LexiconAgent, weights: Floats | None, episode: Episode
) -> Reasoning | None:
    """From its `weights` before the episode. None unless all agents follow `rsa` as it is."""
    model = speaker.model
    if weights is None or model.plan.settings.rule != "rsa" or model.overridden_methods():
        return None
    game = speaker._game
    meanings = weights + game.options.prior
    meanings /= meanings.sum(axis=1, keepdims=True)
    return Reasoning(
        meanings[episode.topic],
        meanings[episode.topic] / meanings[episode.context].sum(axis=0),
        game.options,
        bool(game.meanings.word_costs.any()),
        bool(game.options.generalization and len(game.meanings.similarity)),
    )
