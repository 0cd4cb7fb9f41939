"""Every measure from its definition, over all pairs, with nothing but agents' counts and state.

Under `components`, the agents must be `Remembering`: the weights come from what they have heard.
"""

import itertools
import math
from collections import Counter, defaultdict

import networkx as nx
import numpy as np
import structure_by_hand

from lexicon_abm import LexiconAgent

INVENTORS = ("naming-game", "lateral-inhibition")


class Remembering(LexiconAgent):
    """Plays as any agent, and lists the (object, word) pairs that it was given and has heard."""

    def at_birth(self):
        self.given, self.heard = [], []

    def adopt_counts(self):
        """Right only for a lexicon of one word for each object, which counts as M hearings."""
        self.given, self.heard = [*enumerate(self.lexicon)] * self.model.resolution, []

    def learn_as_hearer(self, episode):
        self.heard.append((episode.topic, episode.heard))
        super().learn_as_hearer(episode)


def _best_by_components(model, agent, axis, in_view=slice(None)):
    objects, words = model.object_labels, model.word_labels
    heard, given = ([(objects[o], words[w]) for o, w in one] for one in (agent.heard, agent.given))
    scores = structure_by_hand.component_scores(objects, words, heard, given)[in_view]
    return scores == scores.max(axis, keepdims=True)


def _kind_of(model, agent):
    if model.kinds:
        return model.kinds[agent.group]
    return {name: getattr(model, name) for name in ("rule", "speaker", "hearer", "rule_options")}


def invents(model, agent):
    return _kind_of(model, agent)["rule"] in INVENTORS


def agent_class_for(settings):
    """The class whose agents keep enough for `measures`."""
    rules = [settings.get("rule"), *settings.get("kinds", {}).values()]
    return Remembering if "components" in rules else LexiconAgent


def _shares(weights, axis):
    weights = np.asarray(weights, float)
    totals = weights.sum(axis, keepdims=True)
    return weights / np.where(totals, totals, 1)


def _highest(values, axis):
    return (values == values.max(axis, keepdims=True)) & (values > 0)


def _unowned(counts):
    single = _highest(counts, 1) & (_highest(counts, 1).sum(1, keepdims=True) == 1)
    free = counts.copy()
    for obj, word in zip(*np.nonzero(counts), strict=True):
        owners = np.flatnonzero(single[:, word] & (counts[:, word] >= counts[obj, word]))
        free[obj, word] *= not set(owners) - {obj}
    return np.where(free.any(1, keepdims=True), free, counts)


def _recency(counts, state, familiarity, conformity, novelty, **_):
    known = counts**familiarity * (1 + state.echo) ** conformity * np.exp(state.habit)
    return np.where(counts > 0, known, novelty * _shares(counts == 0, 1))


def similarities(model):
    if model.space is None:
        return np.eye(model.n_objects) if model.similarity is None else np.array(model.similarity)
    side, n = math.isqrt(model.n_objects), model.n_objects
    distance = {
        "line": lambda a, b: abs(a - b),
        "circle": lambda a, b: min((a - b) % n, (b - a) % n),
        "grid": lambda a, b: math.dist(divmod(a, side), divmod(b, side)),
    }[model.space]
    distances = np.array([[distance(a, b) for b in range(n)] for a in range(n)])
    return np.exp(-(distances**2) / (2 * (model.plan.given.width or distances.max() / 10) ** 2))


def utilities(model):
    if isinstance(model.utility, str):
        return similarities(model)
    return np.eye(model.n_objects) if model.utility is None else np.array(model.utility)


def costs(model):
    return np.array(model.word_costs or [0] * model.n_words)


def situations(model):
    """Each context, with P(context, topic) for its objects."""
    weights = np.arange(1, model.n_objects + 1) ** -float(model.zipf or 0)
    weights = np.array(model.object_weights or weights)
    if model.contexts:
        return [(c, weights[c] / weights[c].sum() / len(model.contexts)) for c in model.contexts]
    contexts = [*map(list, itertools.combinations(range(model.n_objects), model.context_size))]
    total = sum(weights[context].sum() for context in contexts)
    return [(context, weights[context] / total) for context in contexts]


def need(model):
    shares = np.zeros(model.n_objects)
    for context, of_topics in situations(model):
        shares[context] += of_topics
    return np.full(len(shares), 1 / len(shares)) if model.topic else shares


def rsa_speaker(weights, costs, prior, habit, rationality, **_):
    meaning = _shares(weights + prior, 1)
    return _shares(meaning**habit * (_shares(meaning, 0) * np.exp(-costs)) ** rationality, 1)


def speech(model, agent, in_view=slice(None)):
    """Object in view x word. A row is all zero where the agent would invent a word."""
    kind, counts = _kind_of(model, agent), agent.counts
    if kind["rule"] == "rsa":
        return rsa_speaker(agent.rule_state.weights[in_view], costs(model), **kind["rule_options"])
    if kind["rule"] == "roth-erev":
        weights = agent.rule_state.send
    elif kind["rule"] == "bayesian":
        weights = structure_by_hand.bayesian_speech(counts, **kind["rule_options"])
    elif kind["rule"] == "components":
        weights = _best_by_components(model, agent, 1)
    elif kind["rule"] == "recency":
        weights = _recency(counts, agent.rule_state, **kind["rule_options"])
    elif kind["rule"] == "threshold":
        memory = kind["rule_options"]["memory"]
        passes = counts.max(1, keepdims=True) >= memory - memory / math.log(memory)
        weights = np.where(passes, _highest(counts, 1), counts)
    elif kind["rule"] == "naming-game":
        weights = counts > 0
    elif kind["rule"] == "annealed" or kind["speaker"] == "exclusive":
        weights = _highest(_unowned(counts), 1)
    elif kind["speaker"] == "matching":
        weights = counts
    elif kind["speaker"] == "obverter":
        understood = np.where(counts.any(0), _shares(counts, 0), 1 / len(counts))
        weights = understood == understood.max(1, keepdims=True)
    else:
        weights = _highest(counts, 1)
    game, says = model.simulation.game, _shares(weights, 1)
    if not invents(model, agent) or (game.config.words_run_out and game.lexicons.ever_held.all()):
        says[~says.any(1)] = 1 / model.n_words
    return says[in_view]


def hearing(model, agent, in_view=slice(None)):
    """Object in view x word. A column is all zero where the word means nothing to the agent."""
    kind, counts = _kind_of(model, agent), agent.counts
    if kind["rule"] == "rsa":
        return _shares(speech(model, agent, in_view), 0)
    if kind["rule"] == "roth-erev":
        return _shares(agent.rule_state.receive.T[in_view], 0)
    if kind["rule"] == "bayesian":
        return structure_by_hand.bayesian_hearing(counts, kind["rule_options"]["slips"], in_view)
    if kind["rule"] == "components":
        return _shares(_best_by_components(model, agent, 0, in_view), 0)
    counts = counts[in_view]
    return _shares(counts if kind["hearer"] == "matching" else _highest(counts, 0), 0)


def _guesses(model, agent, context):
    """With luck: a hearer whose rows began with counts picks some object for any word."""
    hears, kind = hearing(model, agent, context), _kind_of(model, agent)
    is_blind = kind["rule"] in ("unsupervised", "supervised", "annealed")
    if is_blind and kind["hearer"] != "matching":
        hears[:, ~hears.any(0)] = 1 / len(context)
    return hears


def arriving(model, says):
    return says * (1 - model.noise) + (1 - says) * model.noise / max(1, model.n_words - 1)


def drawn_pairs(model):
    """Speaker x hearer: how often the scheduler draws each pair; None if that is not known."""
    rates, scheduler = meeting_rates(model), model.scheduler
    if model.topic or model.exchange == "simultaneous" or model.plan.listed_network:
        return None
    if (model.group_size > 2 or scheduler == "rounds") and not model.simulation.network.is_complete:
        return None
    if scheduler == "random-edge":
        return rates
    return _shares(rates, 0 if scheduler == "random-hearer" else 1)


def context_accuracy(model):
    if (rates := drawn_pairs(model)) is None:
        return math.nan
    right = 0
    for context, shares in situations(model):
        says = arriving(model, np.array([speech(model, a, context) for a in model.population]))
        hears = np.array([_guesses(model, agent, context) for agent in model.population])
        right += np.einsum("o,sow,how->sh", shares, says, hears, optimize=True)
    return np.average(right, weights=rates)


def _has_used_every_word(model):
    """Of a vocabulary that is about to grow, in which noise is not defined."""
    return model.plan.words_never_run_out and model.simulation.game.lexicons.ever_held.all()


def _information(joint):
    independent = np.outer(joint.sum(1), joint.sum(0))
    return sum(p * math.log2(p / q) for p, q in zip(joint.flat, independent.flat, strict=True) if p)


def efficiency(model, naming):
    joint = need(model)[:, None] * naming
    if model.topic or not math.isclose(joint.sum(), 1):
        return {"complexity": math.nan, "informativeness": math.nan}
    meant = joint.T @ _shares(similarities(model), 1)
    return {"complexity": _information(joint), "informativeness": _information(meant)}


def _mean(values):
    return float(np.mean(values)) if len(values) else math.nan


def _likeliest(says):
    top = np.isclose(says, says.max(2, keepdims=True), rtol=1e-12, atol=0) & (says > 0)
    return np.where(top.sum(2) == 1, says.argmax(2), -1)


def meeting_rates(model):
    n_agents = len(model.population)
    if model.simulation.network.is_complete:
        return 1 - np.eye(n_agents)
    rates = nx.to_numpy_array(model.graph)
    np.fill_diagonal(rates, 0)
    return rates


def payoffs_of(pairs, rates):
    payoffs = []
    for agent in range(len(pairs)):
        roles = ((pairs[agent], rates[agent]), (pairs[:, agent], rates[:, agent]))
        payoffs.append(_mean([np.average(own, weights=w) for own, w in roles if w.any()]))
    return np.array(payoffs)


def measures(model, founders):
    """`founders` is each agent's word for each object at the start, or -1."""
    agents = model.population
    says, hears = (np.array([how(model, agent) for agent in agents]) for how in (speech, hearing))
    arrives = arriving(model, says)
    by_object = np.einsum("sow,how->sho", arrives, hears)
    pairs, apart, rates = by_object.mean(2), ~np.eye(len(agents), dtype=bool), meeting_rates(model)
    weights = need(model)
    rewards = np.einsum(
        "o,sow,hgw,og->sh", weights, arrives, hears, utilities(model), optimize=True
    )
    rewards -= (weights @ says @ costs(model))[:, None]
    groups, ages = np.array([str(a.group) for a in agents]), np.array([a.age for a in agents])
    together, understood = groups[:, None] == groups, (pairs * apart).sum(0) / (len(agents) - 1)
    likeliest, committed = _likeliest(says), np.array([agent.committed for agent in agents])
    theirs, payoffs = likeliest[committed.argmax()], payoffs_of(rewards, rates)
    theirs = np.where((likeliest[committed] == theirs).all(0), theirs, -1)
    repeats = [list(own).count(word) > 1 for own in likeliest for word in own if word >= 0]
    kept = [
        says[:, o, own[o]].mean()
        for own, o in itertools.product(founders, range(len(theirs)))
        if own[o] >= 0
    ]
    expected = {
        "accuracy": pairs[apart].mean(),
        "error": 1 - pairs[apart].mean(),
        "intelligibility": pairs,
        "neighbor_accuracy": np.average(pairs, weights=rates),
        "neighbor_error": 1 - np.average(pairs, weights=rates),
        "weighted_accuracy": np.average(by_object, 2, weights)[apart].mean(),
        "within_group_accuracy": math.nan if together.all() else _mean(pairs[together & apart]),
        "between_group_accuracy": _mean(pairs[~together]),
        "young_accuracy": _mean(understood[ages < ages.mean()]),
        "old_accuracy": _mean(understood[ages > ages.mean()]),
        "payoffs": payoffs,
        "payoff": np.nanmean(payoffs),
        "agreement": np.einsum("sow,how->sh", says, says)[apart].mean() / model.n_objects,
        "word_shares": says.mean(0),
        "words_in_use": (says > 1e-12).any((0, 1)).sum(),
        "synonymy": (says > 1e-12).any(0).sum() / model.n_objects,
        "homonymy": _mean(repeats),
        "retention": _mean(kept),
        "conversion": _mean((likeliest[~committed] == theirs)[:, theirs >= 0].ravel())
        if committed.any()
        else math.nan,
    }
    expected |= efficiency(model, says.mean(0))
    if len(situations(model)) < 100 and not _has_used_every_word(model):
        expected["context_accuracy"] = context_accuracy(model)
    if model.features and (likeliest >= 0).all():  # ties would be drawn
        languages = [[model.word_labels[word] for word in own] for own in likeliest]
        scores = [structure_by_hand.compositionality(model.object_labels, one) for one in languages]
        expected["compositionality"] = _mean([score for score in scores if not math.isnan(score)])
    if all(_kind_of(model, agent)["rule"] == "bayesian" for agent in agents):
        slips = [_kind_of(model, agent)["rule_options"]["slips"] for agent in agents]
        posteriors = list(map(structure_by_hand.posterior, (a.counts for a in agents), slips))
        for name in ("degenerate", "holistic", "compositional"):
            expected[f"{name}_share"] = np.mean(posteriors, 0) @ (name == structure_by_hand.CLASSES)
    if not {_kind_of(model, agent)["rule"] for agent in agents} & {
        "roth-erev",
        "components",
        "rsa",
    }:
        live = np.array([np.count_nonzero(agent.counts, axis=1) for agent in agents])
        expected |= {"words_held": live.sum(), "frozen_share": (live == 1).mean()}
    return expected


def cooccurrences(corpus):
    """By word and then by object, the times that they occur together."""
    counts = defaultdict(Counter)
    for said, seen in zip(corpus.words.by_situation(), corpus.objects.by_situation(), strict=True):
        for word, obj in itertools.product(said, seen):
            counts[corpus.words.names[word]][corpus.objects.names[obj]] += 1
    return counts


def cooccurrence_scores(corpus, gold):
    """The scores of the learner `cooc`. Tied objects share a word's credit."""
    best, credit = {}, {}
    for word, counts in cooccurrences(corpus).items():
        best[word] = max(counts.values())
        credit[word] = np.mean([(word, obj) in gold for obj in counts if counts[obj] == best[word]])

    def best_f(words):
        cuts = ([word for word in words if best[word] >= best[last]] for last in words)
        return max(2 * sum(map(credit.get, cut)) / (len(cut) + len(gold)) for cut in cuts)

    return {
        "matches": sum(credit.values()),
        "f_gold_words": best_f({word for word, _ in gold}),
        "f_all_words": best_f(best),
    }
