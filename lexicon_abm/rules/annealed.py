"""A shared lexicon on a network, with no feedback: the paper's learner, cooled.

The hearer ties the word to everything in view, and the speaker is the exclusive one. The share of a
row that one update moves acts as a temperature: too high and nothing is kept, too low and dialects
set. So each agent lowers it with its own experience, the turns that it has spoken for each object.
"""

from lexicon_abm.rulekit import (
    Episode,
    Game,
    Rule,
    State,
    compilable,
    exclusive_word,
    parameter,
    random_live_word,
    transfer,
    uniform,
)


@compilable
def learn_as_speaker(game: Game, episode: Episode) -> None:
    game.state.spoken[episode.speaker] += 1


@compilable
def learn_as_hearer(game: Game, episode: Episode) -> None:
    hearer, options = episode.hearer, game.options
    passed = min(1.0, game.state.spoken[hearer] / max(1.0, options.cooling * game.n_objects))
    cooled = passed * passed * passed  # dialects merge fastest just below the heat of chaos
    share = min(1.0, options.hot + (options.cold - options.hot) * cooled)
    balls = int(share * game.resolution + uniform(game.stream))  # rounded at random
    for place in range(len(episode.context)):
        obj = episode.context[place]
        transfer(game, hearer, obj, random_live_word(game, hearer, obj), episode.heard, balls)


ANNEALED = Rule(
    name="annealed",
    speak=exclusive_word,
    learn_as_speaker=learn_as_speaker,
    learn_as_hearer=learn_as_hearer,
    state={"spoken": State(kind=int)},
    defaults={"n_words": "n_objects", "resolution": 20},
    fewest_agents=10,  # fewer cool into fewer words than objects, and a pair into one
    options={
        "hot": parameter(0.205, 0, 1, fit=True),
        "cold": parameter(0.1, 0, 1, fit=True),
        "cooling": parameter(30_000.0, 0, 10**12),
    },
)
