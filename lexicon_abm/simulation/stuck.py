"""Runs that can no longer change, though some rows still have several live words.

The two rules of Fontanari and Cangelosi move a unit only between live words, and one of the two is
always the word that was said or heard. A row can therefore change just if some possible episode
brings it one of its live words. Nothing of the kind is known of other rules.
"""

import numpy as np
from scipy import sparse

from lexicon_abm._utils.arrays import Bools, Int32s
from lexicon_abm.game.chances import Pattern
from lexicon_abm.game.engine import is_users
from lexicon_abm.game.links import Links
from lexicon_abm.game.state import MAX_COUNT, NEVER
from lexicon_abm.measures.snapshot import Snapshot
from lexicon_abm.rules.supervised import SUPERVISED
from lexicon_abm.rules.unsupervised import UNSUPERVISED
from lexicon_abm.simulation.plan import Plan

_EARLIEST_TEST = 2**12
_LEARNING = [(rule.learn_as_speaker, rule.learn_as_hearer) for rule in (UNSUPERVISED, SUPERVISED)]


def first_test(units: int) -> int:
    """The first power of two from 4 P N M episodes, by when most runs have frozen."""
    return min(max(_EARLIEST_TEST, 1 << (4 * units - 1).bit_length()), NEVER)


def first_test_of(plan: Plan) -> int:
    """NEVER, unless the rules learn as those two do, and speak and interpret in one of our ways."""
    for rule in plan.rules:
        if (rule.learn_as_speaker, rule.learn_as_hearer) not in _LEARNING or is_users(rule):
            return NEVER
    return first_test(plan.n_agents * plan.n_objects * plan.resolution)


def _possible_topics(now: Snapshot, plan: Plan, counts: Int32s) -> Bools:
    """Speaker x object."""
    is_possible = np.ones(counts.shape[:2], bool)
    if plan.settings.topic == "least-known":
        strongest = counts.max(axis=2)  # of rows with one sum
        is_possible &= strongest == strongest.min(axis=1, keepdims=True)
    elif len(now.game.meanings.need):
        is_possible &= now.game.meanings.need > 0
    return is_possible


def _spoken(now: Snapshot) -> Bools:
    """Speaker x object x word: whether it would ever say that."""
    game, says = now.game, now.behaviour.says
    assert says is not None
    objects, words = now.cells
    spoken = np.zeros((game.n_agents, game.n_objects, game.n_words), bool)
    speakers = np.repeat(np.arange(game.n_agents), np.diff(says.starts))
    spoken[speakers, objects[says.cells], words[says.cells]] = True
    return spoken


def _adjacency(links: Links) -> sparse.csr_array:
    degrees = links.ends - links.starts
    starts = np.append(0, degrees.cumsum())
    places = np.repeat(links.starts - starts[:-1], degrees) + np.arange(starts[-1])
    shape = len(degrees), len(degrees)
    return sparse.csr_array((np.ones(len(places), bool), links.partners[places], starts), shape)


def _may_be_guessed(counts: Int32s, heard: Bools, context_size: int) -> Bools:
    """Whether a context can hold the object, the word's topic, and no stronger object."""
    weakest_topic = np.where(heard, counts, MAX_COUNT + 1).min(axis=1, keepdims=True)
    weakest_context = np.sort(counts, axis=1)[:, [context_size - 1]]
    return np.asarray(counts >= np.maximum(weakest_topic, weakest_context))


def _said_and_heard(now: Snapshot, plan: Plan, counts: Int32s) -> tuple[Bools, Bools]:
    """Agent x object x word, twice: whether some episode has it say, or hear, that."""
    network, both_speak = now.network, plan.settings.exchange == "simultaneous"
    topics = _possible_topics(now, plan, counts)[:, :, None]
    if both_speak:  # on the partner's topic
        topics = np.any(topics, axis=0, keepdims=True)
    said = _spoken(now) & topics
    sent = np.broadcast_to(topics, said.shape) if now.game.config.noise else said
    if network.is_complete or callable(plan.settings.scheduler):
        return said, sent.sum(axis=0) > sent
    links = _adjacency(network.outgoing)
    links = links + links.T if both_speak else links
    has_hearer = links.sum(axis=1) > 0
    heard = links.T @ sent.reshape(len(sent), -1)
    return said & has_hearer[:, None, None], heard.reshape(sent.shape)


def is_stuck(now: Snapshot, plan: Plan) -> bool:
    """Whether no episode can change any count. A user's scheduler or topic may choose anything."""
    game, counts = now.game, now.counts
    said, heard = _said_and_heard(now, plan, counts)
    in_view = heard if game.context_size == 1 else heard.any(axis=1, keepdims=True)
    is_live = counts > 0
    is_open = (is_live.sum(axis=2) > 1) & ~now.roster.committed[:, None]
    if len(contexts := game.meanings.contexts):
        is_open &= np.isin(np.arange(game.n_objects), contexts)
    for kind, rule in enumerate(plan.rules):
        if rule.learn_as_hearer is UNSUPERVISED.learn_as_hearer:
            involved = in_view
        elif plan.settings.exchange == "simultaneous":  # where only the topic is ever guessed
            involved = said | heard
        elif rule.interpret.chances is Pattern.STRONGEST and not plan.settings.contexts:
            involved = said | in_view & _may_be_guessed(counts, heard, game.context_size)
        else:
            involved = said | in_view
        if ((involved & is_live).any(axis=2) & is_open)[game.agents.kinds == kind].any():
            return False
    return True
