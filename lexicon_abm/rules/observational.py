"""Learning by observation (Oliphant and Batali 1997; Nowak, Plotkin and Krakauer 1999).

The hearer is shown the topic, and counts the word that it heard for it.
"""

from lexicon_abm.rulekit import Episode, Game, IgnoringTheGuess, Rule, count, set_count


@IgnoringTheGuess
def learn_as_hearer(game: Game, episode: Episode) -> None:
    hearer, topic, word = episode.hearer, episode.topic, episode.heard
    set_count(game, hearer, topic, word, min(count(game, hearer, topic, word) + 1, game.max_count))


OBSERVATIONAL = Rule(
    name="observational", learn_as_hearer=learn_as_hearer, starts_empty=True, invents=False
)
