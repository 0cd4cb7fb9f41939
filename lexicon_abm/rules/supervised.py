"""Operant conditioning (Fontanari and Cangelosi): both agents learn if the guess was right."""

from lexicon_abm.rulekit import NONE, Episode, Game, Rule, compilable, move, random_live_word


@compilable
def reward(game: Game, agent: int, obj: int, word: int) -> None:
    move(game, agent, obj, random_live_word(game, agent, obj), word)


@compilable
def punish(game: Game, agent: int, obj: int, word: int) -> None:
    move(game, agent, obj, word, random_live_word(game, agent, obj))


@compilable
def learn_as_speaker(game: Game, episode: Episode) -> None:
    if episode.guess == episode.topic:
        reward(game, episode.speaker, episode.topic, episode.word)
    else:
        punish(game, episode.speaker, episode.topic, episode.word)


@compilable
def learn_as_hearer(game: Game, episode: Episode) -> None:
    if episode.guess == episode.topic:
        reward(game, episode.hearer, episode.topic, episode.heard)
    elif episode.guess != NONE:
        punish(game, episode.hearer, episode.guess, episode.heard)


SUPERVISED = Rule(
    name="supervised", learn_as_speaker=learn_as_speaker, learn_as_hearer=learn_as_hearer
)
