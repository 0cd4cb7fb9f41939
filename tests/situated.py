"""A rule and an agent class that heed all of their situation, and their chances by hand."""

import numpy as np

from lexicon_abm import LexiconAgent, Rule, State
from lexicon_abm.rulekit import (
    context_of,
    count,
    group_of,
    interpret_by,
    n_neighbors,
    neighbor,
    partner_of,
    similarity,
    speak_by,
    word_cost,
)


def _values(game, agent):
    """Object x word: the weights for this partner's group, bent by everything else."""
    partner = partner_of(game, agent)
    values = game.state.weights[agent, group_of(game, partner)] + 0.2
    values[:, partner % game.n_words] += 0.5
    for place in range(n_neighbors(game, agent)):
        values[:, 0] += 0.3 * (neighbor(game, agent, place) == partner)
    return values


def to_say(game, speaker, topic):
    values, rivals = _values(game, speaker), np.zeros(game.n_words)
    for obj in context_of(game):
        rivals += values[obj] * (1 + similarity(game, topic, obj))
    for word in range(game.n_words):
        rivals[word] += word_cost(game, word)
    return values[topic] ** 2 / rivals


def to_guess(game, hearer, word):
    return _values(game, hearer)[:, word] ** len(context_of(game))


def _learn(game, agent, word, episode):
    group = group_of(game, partner_of(game, agent))
    game.state.weights[agent, group, episode.topic, word] += episode.reward + 1 / len(
        context_of(game)
    )


def speaker_learns(game, episode):
    _learn(game, episode.speaker, episode.word, episode)


def hearer_learns(game, episode):
    _learn(game, episode.hearer, episode.heard, episode)


def adopt(game, agent):
    for obj in range(game.n_objects):
        for word in range(game.n_words):
            game.state.weights[agent, :, obj, word] = count(game, agent, obj, word)


SITUATED = Rule(
    name="situated",
    speak=speak_by(to_say),
    interpret=interpret_by(to_guess),
    learn_as_speaker=speaker_learns,
    learn_as_hearer=hearer_learns,
    heeds=["context", "partner", "groups", "neighbors"],
    state={"weights": State((2, "n_objects", "n_words"))},
    adopt=adopt,
    keeps_counts=False,
    defaults={"until": "max-episodes"},
)


def values_by_hand(weights, agent, partner):
    values = weights[int(partner.group)] + 0.2
    values[:, partner.index % values.shape[1]] += 0.5
    values[:, 0] += 0.3 * (partner in agent.neighbors)
    return values


def say_by_hand(values, topic, context, alike, costs):
    rivals = (1 + alike[topic, context]) @ values[context] + costs
    return values[topic] ** 2 / rivals


class Situated(LexiconAgent):
    """The same agent in plain Python."""

    heeds = ("context", "partner")

    def at_birth(self):
        self.weights = np.zeros((2, self.model.n_objects, self.model.n_words))

    def adopt_counts(self):
        self.weights[:] = self.counts

    def speak_chances(self, topic):
        values, model = values_by_hand(self.weights, self, self.situation.partner), self.model
        alike = model.plan.meanings.similarity
        alike = alike if len(alike) else np.eye(model.n_objects)
        return say_by_hand(values, topic, self.situation.context, alike, model.word_costs or 0)

    def interpret_chances(self, word):
        values = values_by_hand(self.weights, self, self.situation.partner)
        assert self.situation.context.tolist() == sorted(self.situation.context)
        return values[:, word] ** len(self.situation.context)

    def _note(self, word, episode):
        gain = episode.reward + 1 / len(self.situation.context)
        self.weights[int(self.situation.partner.group), episode.topic, word] += gain

    def learn_as_speaker(self, episode):
        self._note(episode.word, episode)

    def learn_as_hearer(self, episode):
        self._note(episode.heard, episode)
