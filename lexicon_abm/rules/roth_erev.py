"""Lewis signalling with Roth-Erev reinforcement (Barrett 2006; Skyrms 2010).

An agent draws from one matrix of weights to send and from another to receive. The reward is added
to the two weights that were used.
"""

import math

from lexicon_abm.rulekit import (
    NONE,
    Episode,
    Floats,
    Game,
    Int64s,
    LexiconError,
    Rule,
    State,
    at,
    compilable,
    count,
    draw_index,
    draw_object,
    n_live,
    parameter,
    total_weight,
    utility,
    with_chances,
)

_FAINTEST = 1e-290  # forgetting stops here, before arithmetic gets slow and weights vanish


@compilable
def _send(game: Game, speaker: int, topic: int) -> Floats:
    weights: Floats = game.state.send[at(speaker), at(topic)]
    return weights


@compilable
def _receive(game: Game, hearer: int, word: int) -> Floats:
    weights: Floats = game.state.receive[at(hearer), at(word)]
    return weights


@with_chances(_send)
def speak(game: Game, speaker: int, topic: int) -> int:
    total = game.state.send_sums[at(speaker), at(topic)]
    return draw_index(game, _send(game, speaker, topic), total)


@with_chances(_receive, takes_any_order=True)
def interpret(game: Game, hearer: int, word: int, context: Int64s) -> int:
    weights = _receive(game, hearer, word)
    if len(context) < game.n_objects:
        return draw_object(game, weights, context)
    return draw_index(game, weights, game.state.receive_sums[at(hearer), at(word)])


@compilable
def _reinforce(game: Game, weights: Floats, total: float, used: int, episode: Episode) -> float:
    """Returns the weights' new sum."""
    forgetting, reward = game.options.forgetting, episode.reward
    if math.isnan(reward):  # in an episode that a user's rule has made
        reward = utility(game, episode.topic, episode.guess)
    if reward < 0:
        raise LexiconError("roth-erev adds rewards to weights: give a `utility` of at least 0.")
    if forgetting > 0:
        total = 0.0
        for place in range(len(weights)):
            weights[at(place)] = max(weights[at(place)] * (1 - forgetting), _FAINTEST)
            total += weights[at(place)]
    weights[at(used)] += reward
    return total + reward


@compilable
def learn_as_speaker(game: Game, episode: Episode) -> None:
    row, sums = (at(episode.speaker), at(episode.topic)), game.state.send_sums
    sums[row] = _reinforce(game, game.state.send[row], sums[row], episode.word, episode)


@compilable
def learn_as_hearer(game: Game, episode: Episode) -> None:
    row, sums = (at(episode.hearer), at(episode.heard)), game.state.receive_sums
    # Without a reward any cell will do, and the topic's is known sooner.
    is_near_miss = episode.reward != 0 and episode.guess not in (episode.topic, NONE)
    used = episode.guess if is_near_miss else episode.topic
    sums[row] = _reinforce(game, game.state.receive[row], sums[row], used, episode)


@compilable
def sum_weights(game: Game, agent: int) -> None:
    for obj in range(game.n_objects):
        game.state.send_sums[agent, obj] = total_weight(_send(game, agent, obj), game.n_words)
    for word in range(game.n_words):
        game.state.receive_sums[agent, word] = total_weight(
            _receive(game, agent, word), game.n_objects
        )


@compilable
def adopt(game: Game, agent: int) -> None:
    """Given counts become the weights. A row or a column without any stays as it was."""
    for word in range(game.n_words):
        is_used = False
        for obj in range(game.n_objects):
            is_used |= count(game, agent, obj, word) > 0
        for obj in range(game.n_objects):
            if n_live(game, agent, obj):
                game.state.send[agent, obj, word] = count(game, agent, obj, word)
            if is_used:
                game.state.receive[agent, word, obj] = count(game, agent, obj, word)
    sum_weights(game, agent)


ROTH_EREV = Rule(
    name="roth-erev",
    speak=speak,
    interpret=interpret,
    learn_as_speaker=learn_as_speaker,
    learn_as_hearer=learn_as_hearer,
    state={
        "send": State(("n_objects", "n_words"), fill=1),
        "receive": State(("n_words", "n_objects"), fill=1),
        "send_sums": State("n_objects"),  # kept, since adding up would take as long as drawing
        "receive_sums": State("n_words"),
    },
    at_birth=sum_weights,
    adopt=adopt,
    keeps_counts=False,
    defaults={"n_words": "n_objects", "context_size": "n_objects", "until": "max-episodes"},
    options={"forgetting": parameter(0.0, 0, 1, fit=True)},
)
