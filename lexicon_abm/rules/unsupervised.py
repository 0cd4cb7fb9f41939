"""Cross-situational learning (Fontanari and Cangelosi): no feedback, and only the hearer learns."""

from lexicon_abm.rulekit import Episode, Game, Rule, compilable, move, random_live_word


@compilable
def learn_as_hearer(game: Game, episode: Episode) -> None:
    """Tie the word a little more to everything in view."""
    hearer = episode.hearer
    for place in range(len(episode.context)):
        obj = episode.context[place]
        move(game, hearer, obj, random_live_word(game, hearer, obj), episode.heard)


UNSUPERVISED = Rule(name="unsupervised", learn_as_hearer=learn_as_hearer)
