"""The minimal naming game (Baronchelli, Felici, Loreto, Caglioti and Steels 2006).

After a success both agents drop their other words, with the chance `beta` (Baronchelli, Dall'Asta,
Barrat and Loreto 2007). In a group all hearers must hold the word, and partners who speak at once
must say the same.
"""

from lexicon_abm.game.rows import add_word, keep_only_as, needs_no_search
from lexicon_abm.rulekit import (
    NONE,
    Episode,
    Game,
    Rule,
    compilable,
    count,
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
def _keep(game: Game, agent: int, obj: int, word: int) -> None:
    if needs_no_search(game):
        keep_only_as(game, agent, obj, word, 1)
    else:
        keep_only(game, agent, obj, word)


@compilable
def _hearer_has_the_word(game: Game, episode: Episode) -> bool:
    if needs_no_search(game) and episode.reply == NONE:
        return episode.guess == episode.topic
    return count(game, episode.hearer, episode.topic, episode.heard) > 0


@compilable
def _all_commit(game: Game, episode: Episode) -> bool:
    beta = game.options.beta
    return bool(episode.others_agree and (beta >= 1 or shared_uniform(game.stream) < beta))


@compilable
def learn_as_speaker(game: Game, episode: Episode) -> None:
    if _hearer_has_the_word(game, episode) and _all_commit(game, episode):
        _keep(game, episode.speaker, episode.topic, episode.word)


@compilable
def learn_as_hearer(game: Game, episode: Episode) -> None:
    if not _hearer_has_the_word(game, episode):
        add_word(game, episode.hearer, episode.topic, episode.heard)
    elif _all_commit(game, episode):
        _keep(game, episode.hearer, episode.topic, episode.heard)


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
