"""Births, deaths and lessons.

Those that are due after an episode take place as the next one begins. So measures and endings see
the population that has just played, and never a newborn who has had no chance to.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import as_guess, at
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm.game.contexts import draw_context, drawn_context, listed_objects
from lexicon_abm.game.episode import Event, guess_of, hear, say
from lexicon_abm.game.fresh_rows import reset_row
from lexicon_abm.game.links import random_partner
from lexicon_abm.game.meanings import utility
from lexicon_abm.game.rule import Episode, Turns
from lexicon_abm.game.schedulers import Contacts
from lexicon_abm.game.situation import clear_situation, set_context, set_partners
from lexicon_abm.game.state import BEGUN, BIRTHS, EPISODES, NEXT_OLDEST, NONE, Game
from lexicon_abm.game.stream import below, uniform, weighted

SumPayoffs = Callable[[Game, Contacts, Floats], None]
"""Writes the cumulative sum of the agents' payoffs into the array."""

_TRIES = 16
# A lesson is one utterance to a newborn. A stored one has these cells, and then its context,
# padded with NONE.
SPEAKER, TOPIC, WORD, HEARD, CONTEXT = range(5)


class Births(NamedTuple):
    """The settings of turnover, and its working space."""

    mortals: Int64s  # the agents who can be replaced; oldest first, if they go in that order
    rate: float  # of births, or of generations
    origin: float  # the k-th is due after origin + k / rate episodes
    oldest_first: bool
    everyone: bool  # whether a whole generation is replaced at once
    lessons: int
    teachers: int
    each_topic: bool  # whether lessons take the objects in turn
    guesses: bool  # whether a generation guesses in its lessons, which some rules never read
    learning_age: int  # negative for none
    for_learner: bool  # whether a word learner, in Python, learns from the lessons
    records: Int64s  # slot x lesson x cell: lessons that are stored, to be learned later
    pupils: Int64s  # for each slot its newborn, or NONE
    payoffs: Floats  # their cumulative sum over the agents; empty without selection


@compilable
def birth_time(origin: float, rate: float, number: int) -> int:
    # The allowance keeps 3 / 0.1 from rounding up to 31.
    return math.ceil(min((origin + number / rate) * (1 - 1e-15), 1e18))


@compilable
def _next_birth(game: Game, births: Births) -> int:
    return birth_time(births.origin, births.rate, int(game.counters[BIRTHS]) + 1)


@compilable
def _payoff(cumulative: Floats, agent: int) -> float:
    return float(cumulative[agent] - (cumulative[agent - 1] if agent else 0.0))


@compilable
def draw_teacher(game: Game, contacts: Contacts, cumulative: Floats, child: int) -> int:
    """A neighbour j, with probability ∝ payoff(j) x the link's weight; by weight if all are 0."""
    links = contacts.incoming
    if len(cumulative) == 0 or cumulative[game.n_agents - 1] == 0:
        return random_partner(game, links, child)
    is_complete = len(links.starts) == 0
    if is_complete:
        for _ in range(_TRIES):  # rejection sampling, which nearly always spares the scan below
            teacher = weighted(game.stream, cumulative, 0, game.n_agents)
            if teacher != child:
                return teacher
    low, high = (0, game.n_agents) if is_complete else (links.starts[child], links.ends[child])
    chosen, total, share_before = -1, 0.0, 0.0
    for link in range(low, high):
        other = link if is_complete else int(links.partners[link])
        share = links.shares[link] if len(links.shares) else share_before + 1
        weight, share_before = (share - share_before) * _payoff(cumulative, other), share
        if other != child and weight > 0:
            total += weight
            chosen = other if uniform(game.stream) * total < weight else chosen
    return chosen if chosen >= 0 else random_partner(game, links, child)


@compilable
def neutral(game: Game, contacts: Contacts, cumulative: Floats) -> None:
    """Leave all payoffs at zero."""


@compilable
def _reset_as_newborn(game: Game, turns: Turns, births: Births, child: int) -> None:
    game.agents.born[child] = game.counters[EPISODES]
    if births.learning_age >= 0:
        game.agents.learns_until[child] = game.counters[EPISODES] + births.learning_age
    for cell in range(len(game.agents.cells_at_birth)):
        game.agents.feature_cells[child, cell] = game.agents.cells_at_birth[cell]
    for obj in range(game.n_objects):
        reset_row(game, child, obj)
    turns.at_birth(game, child)


@compilable
def teach(
    game: Game, contacts: Contacts, turns: Turns, births: Births, child: int, slot: int
) -> None:
    """Give the child its lessons. It learns at once if `slot` is NONE; else they are stored."""
    links, speaker = contacts.incoming, NONE
    if births.lessons == 0 or (len(links.starts) and links.ends[child] == links.starts[child]):
        return
    per_teacher, left, next_object = births.lessons // births.teachers, 0, 0
    for lesson in range(births.lessons):
        if left == 0:
            speaker, left = draw_teacher(game, contacts, births.payoffs, child), per_teacher
        wanted = next_object if births.each_topic else turns.choose_topic(game, speaker)
        topic = draw_context(game, wanted)
        context = drawn_context(game)
        set_context(game, context)
        set_partners(game, speaker, child)
        word = say(game, turns, speaker, topic)
        heard = hear(game, word)
        left, next_object = left - 1, next_object + 1 if next_object + 1 < game.n_objects else 0
        # A learner has no use for the guess, but released seeds count on any draws that it takes.
        guess = as_guess(NONE) if births.everyone else guess_of(game, turns, child, heard, context)
        if slot == NONE:
            reward = utility(game, topic, guess)
            taught = Episode(speaker, child, context, topic, word, heard, guess, NONE, True, reward)
            turns.learn_as_hearer(game, taught)
        clear_situation(game)
        if slot == NONE:
            continue
        record = births.records[at(slot), at(lesson)]
        births.pupils[at(slot)], record[SPEAKER] = child, speaker
        record[TOPIC], record[WORD], record[HEARD] = topic, word, heard
        for place in range(game.context_size):
            record[at(CONTEXT + place)] = context[place] if place < len(context) else NONE


@compilable
def _learn_from_record(game: Game, turns: Turns, births: Births, slot: int) -> None:
    child, births.pupils[slot] = int(births.pupils[slot]), NONE
    for lesson in range(births.lessons):
        record = births.records[at(slot), at(lesson)]
        context, heard = listed_objects(record[CONTEXT:]), int(record[HEARD])
        speaker, topic, word = int(record[SPEAKER]), int(record[TOPIC]), int(record[WORD])
        set_context(game, context)
        set_partners(game, speaker, child)
        guess = guess_of(game, turns, child, heard, context) if births.guesses else as_guess(NONE)
        reward = utility(game, topic, guess)
        taught = Episode(speaker, child, context, topic, word, heard, guess, NONE, True, reward)
        turns.learn_as_hearer(game, taught)
        clear_situation(game)


@compilable
def _replace_one(game: Game, contacts: Contacts, turns: Turns, births: Births) -> None:
    n_mortals = len(births.mortals)
    place = (
        int(game.counters[NEXT_OLDEST]) if births.oldest_first else below(game.stream, n_mortals)
    )
    game.counters[NEXT_OLDEST], child = (place + 1) % n_mortals, int(births.mortals[place])
    _reset_as_newborn(game, turns, births, child)
    teach(game, contacts, turns, births, child, 0 if births.for_learner else NONE)


@compilable
def _replace_all(game: Game, contacts: Contacts, turns: Turns, births: Births) -> None:
    """A generation speaks before the next takes its places."""
    for slot in range(len(births.mortals)):
        teach(game, contacts, turns, births, int(births.mortals[slot]), slot)
    for slot in range(len(births.mortals)):
        _reset_as_newborn(game, turns, births, int(births.mortals[slot]))
        if births.pupils[slot] != NONE and not births.for_learner:
            _learn_from_record(game, turns, births, slot)


@lru_cache(maxsize=16)
def event_of(sum_payoffs: SumPayoffs, everyone: bool) -> Event:
    """Every 1 / rate episodes a newborn takes an agent's place, or a generation takes all."""
    replace = _replace_all if everyone else _replace_one

    @compilable
    def run_due_births(game: Game, contacts: Contacts, turns: Turns, own: Any) -> int:
        births = own.births
        game.counters[BEGUN] = game.counters[EPISODES] + 1
        while _next_birth(game, births) <= game.counters[EPISODES]:
            game.counters[BIRTHS] += 1
            sum_payoffs(game, contacts, births.payoffs)
            replace(game, contacts, turns, births)
        return _next_birth(game, births)

    return run_due_births
