"""Plays one episode slowly, and records what its two agents held before and after."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from lexicon_abm._utils.arrays import Floats
from lexicon_abm.app.observers import BirthObserver, ContextObserver, Lesson
from lexicon_abm.app.pragmatics import Reasoning, reasoning_of
from lexicon_abm.game.episode import still_learns
from lexicon_abm.game.rule import Episode
from lexicon_abm.game.state import NONE, SUCCESSES, n_guesses
from lexicon_abm.game.structure import Labels
from lexicon_abm.model import LexiconModel
from lexicon_abm.model.agent import LexiconAgent

COUNTS, _SAYING, _GUESSING, _GUESSING_IN_VIEW = (
    "counts",
    "chance (%) of saying each word",
    "chance (%) of taking a word for each object, if all were in view",
    "chance (%) of taking a word for each object in view",
)


class Participant(NamedTuple):
    """The speaker or the hearer of an episode.

    Attributes:
        learns: False if it is committed or past its `learning_age`.
        unit: What `before` and `after` hold: counts, or probabilities in percent.
        before: Its table of objects by words before the episode; `after` likewise.
        state_changed: Whether its counts or its rule's state have changed at all.
    """

    role: str
    node: Hashable
    committed: bool
    learns: bool
    unit: str
    before: Floats
    after: Floats
    state_changed: bool

    @property
    def moved(self) -> Floats:
        moved: Floats = np.nan_to_num(abs(self.after - self.before))
        return moved * (moved > 1e-9)


class Births(NamedTuple):
    """Those that came before an episode, and one newborn with its lessons."""

    number: int
    node: Hashable
    n_lessons: int
    lessons: Sequence[tuple[Hashable, Lesson]]  # with the teacher's node; none under a `learner`


class EpisodeRecord(NamedTuple):
    """The record of one episode, from which it is explained."""

    number: int
    episode: Episode
    labels: Labels
    speaker: Participant
    hearer: Participant
    is_made_up: bool  # the speaker's word
    n_hearers: int
    n_right: int
    births: Births | None
    reasoning: Reasoning | None  # of a speaker who follows `rsa`

    @property
    def is_simultaneous(self) -> bool:
        return self.episode.reply != NONE


def _heeds(agent: LexiconAgent, what: str) -> bool:
    return what in (*agent._rule.heeds, *agent.heeds)


def _unit(agent: LexiconAgent, *, speaks: bool) -> str:
    """What to show of an agent: its counts if it chooses by them, or else its probabilities."""
    rule = agent._rule
    chances = (rule.speak if speaks else rule.interpret).chances
    is_situated = _heeds(agent, "context") or _heeds(agent, "partner")
    if rule.keeps_counts and not ((rule.state or is_situated) and callable(chances)):
        return COUNTS
    return _SAYING if speaks else _GUESSING_IN_VIEW if _heeds(agent, "context") else _GUESSING


def _strengths(agent: LexiconAgent, other: LexiconAgent, unit: str, context: list[int]) -> Floats:
    """The agent's table of objects by words. If it heeds the context, other objects have zeros."""
    model = agent.model
    if unit == COUNTS:
        return agent.counts.astype(float)
    shown = context if _heeds(agent, "context") else list(range(model.n_objects))
    with agent.in_situation(context=context, partner=other):
        if unit == _SAYING:
            rows = np.array([agent.speak_chances(obj) for obj in shown])
        else:
            rows = np.array([agent.interpret_chances(w)[shown] for w in range(model.n_words)]).T
            rows /= np.where(rows.any(axis=0), rows.sum(axis=0), 1)
    table = np.zeros((model.n_objects, rows.shape[1]))
    table[shown] = 100 * rows
    return table


def _state_bytes(agent: LexiconAgent) -> list[bytes]:
    return [array.tobytes() for array in (agent.counts, *vars(agent.rule_state).values())]


def _births(
    model: LexiconModel, seen: BirthObserver, pair: Sequence[LexiconAgent]
) -> Births | None:
    if not seen.n_births:
        return None
    child = next((one.index for one in pair if one.index in seen.lessons), min(seen.lessons))
    nodes, settings = model.simulation.network.nodes, model.plan.settings
    lessons = [(nodes[one.teacher], one) for one in seen.lessons[child]]
    n_lessons = settings.lessons if settings.learner is not None else len(lessons)
    return Births(seen.n_births, nodes[child], n_lessons, lessons)


def play_slowly(model: LexiconModel) -> EpisodeRecord:
    """Play the run's next episode, the very one that the compiled loop would have played."""
    with model._taking_turns_by(newborns := BirthObserver(model.turns)):
        speaker, hearer = pair = model.next_pair()
    both_speak = model.plan.settings.exchange == "simultaneous"
    sides = (
        (speaker, hearer, _unit(speaker, speaks=True)),
        (hearer, speaker, _unit(hearer, speaks=both_speak)),
    )
    game, weights = model.simulation.game, vars(speaker.rule_state).get("weights")
    weights = None if weights is None else weights.copy()
    memories = [_state_bytes(one) for one in pair]
    learners = [still_learns(game, one.index) and not one.committed for one in pair]
    counts_before, tables = (n_guesses(game), int(game.counters[SUCCESSES])), []

    def note_tables(context: list[int]) -> None:
        tables.append([_strengths(*side, context) for side in sides])

    with model._taking_turns_by(ContextObserver(model.turns, note_tables)):
        episode = speaker.talk_to(hearer)
    note_tables(episode.context.tolist())

    def widened(held: Floats) -> Floats:  # since words may have been invented
        return np.pad(held, ((0, 0), (0, model.n_words - held.shape[1])))

    first, second = (
        Participant(
            role,
            agent.node,
            agent.committed,
            learners[side],
            sides[side][2],
            widened(tables[0][side]),
            widened(tables[-1][side]),
            memories[side] != _state_bytes(agent),
        )
        for side, (role, agent) in enumerate(zip(("speaker", "hearer"), pair, strict=True))
    )
    game = model.simulation.game
    return EpisodeRecord(
        model.episodes,
        episode,
        model.simulation.labels,
        first,
        second,
        speaker._rule.makes_up_words and not first.before[episode.topic].any(),
        n_guesses(game) - counts_before[0],
        int(game.counters[SUCCESSES]) - counts_before[1],
        _births(model, newborns, pair),
        reasoning_of(speaker, weights, episode),
    )
