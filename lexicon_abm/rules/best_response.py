"""Best response (Centola, Becker, Brackbill and Baronchelli 2018).

An agent says the commonest of the last `memory` words that it heard for the object. Its row counts
them, and its state keeps their order.
"""

from lexicon_abm.rulekit import (
    NONE,
    Episode,
    Game,
    Rule,
    State,
    at,
    compilable,
    count,
    parameter,
    set_count,
    swap,
)


@compilable
def learn_as_hearer(game: Game, episode: Episode) -> None:
    row = at(episode.hearer), at(episode.topic)
    memory, place = game.state.heard[row], int(game.state.oldest[row])
    game.state.oldest[row] = place + 1 if place + 1 < game.options.memory else 0
    forgotten, memory[at(place)] = int(memory[at(place)]), episode.heard
    swap(game, episode.hearer, episode.topic, forgotten, episode.heard)


@compilable
def adopt(game: Game, agent: int) -> None:
    """Remember the given words; in proportion, if they are more than a memory holds."""
    size = game.options.memory
    for obj in range(game.n_objects):
        memory, total = game.state.heard[agent, obj], 0
        for word in range(game.n_words):
            total += count(game, agent, obj, word)
        memory[:], kept, running, filled = NONE, min(size, total), 0, 0
        for word in range(game.n_words):
            running += count(game, agent, obj, word)
            end = (2 * running * kept + total) // max(1, 2 * total)
            memory[filled:end] = word
            set_count(game, agent, obj, word, end - filled)
            filled = end
        game.state.oldest[agent, obj] = kept % size


BEST_RESPONSE = Rule(
    name="best-response",
    learn_as_hearer=learn_as_hearer,
    state={
        "heard": State(("n_objects", "memory"), int, fill=NONE),
        "oldest": State("n_objects", int),
    },
    adopt=adopt,
    starts_empty=True,
    invents=False,
    defaults={"n_objects": 1, "resolution": 10_000},
    ignores=("resolution",),
    options={"memory": parameter(12, 1, 10_000, fit=(1, 40))},
)
