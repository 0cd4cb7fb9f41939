"""The minimal naming game (Baronchelli, Felici, Loreto, Caglioti and Steels 2006).

After a success both agents drop their other words, with the chance `beta` (Baronchelli, Dall'Asta,
Barrat and Loreto 2007). In a group all hearers must hold the word, and partners who speak at once
must say the same.
"""

from lexicon_abm.rulekit import (
    Episode,
    Game,
    Rule,
    add_word,
    compilable,
    holds_word,
    invent,
    keep_only,
    known_object,
    n_live,
    parameter,
    random_live_word,
    shared_uniform,
    with_chances,
)


@with_chances(random_live_word, invents=True)
def speak(game: Game, speaker: int, topic: int) -> int:
    if n_live(game, speaker, topic) == 0:
        return invent(game, speaker, topic, 1)
    return int(random_live_word(game, speaker, topic))


@compilable
def _all_commit(game: Game, episode: Episode) -> bool:
    beta = game.options.beta
    return bool(episode.others_agree and (beta >= 1 or shared_uniform(game.stream) < beta))


@compilable
def learn_as_speaker(game: Game, episode: Episode) -> None:
    if holds_word(game, episode) and _all_commit(game, episode):
        keep_only(game, episode.speaker, episode.topic, episode.word)


@compilable
def learn_as_hearer(game: Game, episode: Episode) -> None:
    if not holds_word(game, episode):
        add_word(game, episode.hearer, episode.topic, episode.heard)
    elif _all_commit(game, episode):
        keep_only(game, episode.hearer, episode.topic, episode.heard)


NAMING_GAME = Rule(
    name="naming-game",
    speak=speak,
    interpret=known_object,
    learn_as_speaker=learn_as_speaker,
    learn_as_hearer=learn_as_hearer,
    starts_empty=True,
    defaults={"n_objects": 1, "resolution": 1},
    ignores=("resolution",),
    options={"beta": parameter(1.0, 0, 1, fit=True)},
)
