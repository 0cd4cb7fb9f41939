"""Newborns who take agents' places, one at a time or as a generation, and how they are taught."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lexicon_abm._utils.arrays import Int64s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.limits import require_memory
from lexicon_abm._utils.seeds import shuffled
from lexicon_abm.features.choices import Choices
from lexicon_abm.features.labels import Labels
from lexicon_abm.features.lexicons import give_weights, weights_of
from lexicon_abm.features.part import Move, Part, Saved, Wiring, is_new
from lexicon_abm.features.section import Section, setting
from lexicon_abm.game.births import CONTEXT, HEARD, Births, birth_time, event_of, neutral, teach
from lexicon_abm.game.rule import IgnoringTheGuess, Turns
from lexicon_abm.game.state import (
    BIRTHS,
    NEVER,
    NEXT_BIRTH,
    NEXT_OLDEST,
    NONE,
)
from lexicon_abm.game.stream import below

if TYPE_CHECKING:
    from lexicon_abm.learning.learner import Learner
    from lexicon_abm.simulation.world import World


def _as_learner(given: str | Learner) -> Learner:
    from lexicon_abm.learning.notation import as_learner

    return as_learner(given)


@dataclass(frozen=True, kw_only=True)
class TurnoverSettings(Section):
    _title = "Births and generations"

    turnover: float = setting(
        0.0,
        float,
        "The number of births per episode, evenly spaced. Each newborn replaces an agent.",
        high=10**7,
    )
    replaced: str | None = setting(
        None,
        str,
        "Whom newborns replace: a random agent (the default), the oldest, or all at once.",
        choices=("random", "oldest", "all"),
    )
    lessons: int = setting(
        0,
        int,
        "The number of utterances that a newborn hears from its teachers at birth.",
        high=10**6,
    )
    teachers: int | None = setting(
        None,
        int,
        "The number of teachers who share a newborn's lessons. By default 1.",
        low=1,
        high=10**6,
    )
    selection: str = setting(
        "neutral",
        str,
        "Whether teachers are also drawn in proportion to their payoff.",
        choices=("neutral", "payoff"),
    )
    lesson_topics: str = setting(
        "random",
        str,
        "Whether lessons have random topics, or take each object in turn.",
        choices=("random", "each"),
    )
    learner: str | Learner | None = setting(
        None,
        str,
        "A word learner by which newborns learn from their lessons, in place of the rule.",
        takes_objects=True,
    )
    learning_age: int | None = setting(
        None,
        int,
        "The age, in episodes, at which an agent stops learning. It needs turnover.",
        high=10**15,
    )

    @staticmethod
    def _resolve(chosen: Choices) -> None:
        of_lessons = ("teachers", "selection", "lesson_topics")
        if not chosen["turnover"]:
            for name in ("replaced", "lessons", "learner", "learning_age", *of_lessons):
                chosen.drop(name, "without `turnover`", by=("turnover",))
            return
        chosen.default(replaced="random")
        lessons = chosen["lessons"]
        everyone = chosen["replaced"] == "all"
        if chosen["learner"] is not None:
            _as_learner(chosen["learner"])
            if not lessons:
                raise LexiconError("A `learner` needs episodes to learn from: give `lessons`.")
            if chosen["turnover"] > 1 and not everyone:
                raise LexiconError(
                    "A `learner` takes one birth an episode, unless `replaced` is all."
                )
        if not lessons:
            for name in of_lessons:
                chosen.drop(name, "without `lessons`", by=("lessons",))
        if lessons % (chosen["teachers"] or 1):
            raise LexiconError(
                f"{chosen['teachers']:,} `teachers` cannot share {lessons:,} `lessons` equally: "
                "give a multiple."
            )
        bytes_an_object = 0 if chosen["learner"] is None else 100
        if everyone:
            bytes_an_object += 40 * chosen["n_agents"]
        n_bytes = bytes_an_object * lessons * chosen["context_size"]
        require_memory(n_bytes, "Newborns' lessons", "lower `lessons`")
        chosen.keeps_changing.append("turnover")
        chosen.usual_ending = "max-episodes"
        chosen.parts.append(Turnover)


class _Schedule(NamedTuple):
    """Birth number k, or generation number k, is due after origin + k / rate episodes."""

    rate: float
    everyone: bool
    origin: float
    past: int  # the number of the last one


def _schedule_from(run: World, now: int, earlier: _Schedule | None) -> _Schedule:
    """The schedule for the present settings and agents."""
    settings = run.plan.settings
    everyone = settings.replaced == "all"
    rate = settings.turnover / (run.game.n_agents if everyone else 1)
    if earlier and (earlier.rate, earlier.everyone) == (rate, everyone):
        return earlier
    if earlier and earlier.everyone and everyone:  # a generation keeps the share that it has left
        left = max(0.0, earlier.origin + (earlier.past + 1) / earlier.rate - now)
        return _Schedule(rate, everyone, now + left * earlier.rate / rate, -1)
    past = max(0, int(now * rate) - 2)
    while birth_time(0.0, rate, past + 1) <= now:
        past += 1
    return _Schedule(rate, everyone, 0.0, past)


def _births_of(run: World, mortals: Int64s, schedule: _Schedule) -> Births:
    settings, game = run.plan.settings, run.game
    everyone = schedule.everyone
    for_learner = settings.learner is not None
    on_record = len(mortals) if everyone else int(for_learner)
    return Births(
        mortals=mortals,
        rate=schedule.rate,
        origin=schedule.origin,
        oldest_first=settings.replaced == "oldest",
        everyone=everyone,
        lessons=settings.lessons,
        teachers=settings.teachers or (settings.lessons if for_learner else 1),
        each_topic=settings.lesson_topics == "each",
        guesses=not all(isinstance(r.learn_as_hearer, IgnoringTheGuess) for r in run.plan.rules),
        learning_age=-1 if settings.learning_age is None else settings.learning_age,
        for_learner=for_learner,
        records=np.zeros((on_record, settings.lessons, CONTEXT + game.context_size), np.int64),
        pupils=np.full(on_record, NONE),
        payoffs=np.zeros(game.n_agents if settings.selection == "payoff" else 0),
    )


def _acquire(run: World, pupil: int, lessons: Int64s, learner: Learner) -> None:
    """Give each object the learner's best word for it, from the lessons that the pupil heard."""
    from lexicon_abm.learning.corpora.corpus import Corpus

    names = Labels(*([str(label) for label in side] for side in run.labels))
    corpus = Corpus.of_tokens(
        ([str(names.words[word])] for word in lessons[:, HEARD].tolist()),
        ([str(names.objects[obj]) for obj in seen] for seen in lessons[:, CONTEXT:].tolist()),
    )
    for_learner, for_dealing = (below(run.game.stream, 2**48) for _ in range(2))
    weights = weights_of(learner.learn(corpus, for_learner).verbalization(), names)
    give_weights(run, pupil, weights, np.random.default_rng(for_dealing))


class Turnover(Part):
    def __init__(self, run: World, saved: Saved | None) -> None:
        settings, n_agents = run.plan.settings, run.game.n_agents
        if is_new(saved, "turnover") and settings.turnover > n_agents:
            raise LexiconError(f"`turnover` is at most `n_agents`, {n_agents:,} births an episode.")
        if saved and ("death_order" in saved.values or not saved.parent):
            order = saved.whole("death_order", (n_agents,), n_agents - 1)
        else:
            order = shuffled(n_agents, run.seed, "deaths")
        self._ranks: Int64s = np.argsort(order)  # each agent's place in that order
        self._next_rank = n_agents
        self._is_stale = False
        self._learner = None if settings.learner is None else _as_learner(settings.learner)
        if settings.learning_age is not None:
            run.use(run.game._replace(anyone_stops_learning=True))
        self._size_up(run)
        earlier = saved.values.get("birth_schedule") if saved else None
        self._set_schedule(run, saved.episodes if saved else 0, earlier and _Schedule(*earlier))

    def _set_schedule(self, run: World, now: int, earlier: _Schedule | None) -> None:
        self._schedule = schedule = _schedule_from(run, now, earlier)
        run.game.tally[BIRTHS] = schedule.past
        run.game.tally[NEXT_BIRTH] = birth_time(schedule.origin, schedule.rate, schedule.past + 1)

    def _present_schedule(self, run: World) -> _Schedule:
        return self._schedule._replace(past=int(run.game.tally[BIRTHS]))

    def _size_up(self, run: World) -> None:
        plan, settings, n_agents = run.plan, run.plan.settings, run.game.n_agents
        at_once = n_agents if settings.replaced == "all" else math.ceil(settings.turnover)
        self.words_at_once = (1 + at_once) * (plan.n_objects + settings.lessons)
        a_birth = settings.lessons + plan.n_objects * (1 + plan.resolution / 500)
        if settings.selection == "payoff":
            a_birth += n_agents * plan.n_objects / at_once
        self.work = settings.turnover * a_birth

    def start(self, run: World, saved: Saved | None) -> None:
        game = run.game
        order = np.argsort(self._ranks)
        mortals = order[~run.roster.committed[order]]
        if len(mortals) == 0:
            raise LexiconError("`turnover` has nobody to replace, since all agents are committed.")
        if run.plan.settings.replaced == "oldest":
            mortals = mortals[np.argsort(game.born[mortals], kind="stable")]
        self._births = births = _births_of(run, mortals, self._schedule)
        self._is_stale = False
        game.tally[NEXT_OLDEST] = 0
        if births.learning_age >= 0:
            game.learns_until[mortals] = game.born[mortals] + births.learning_age

    def before_play(self, run: World) -> None:
        if self._is_stale:
            self._size_up(run)
            self._set_schedule(run, run.episodes, self._present_schedule(run))
            self.start(run, None)
            run.make_room()
            run.rewire()

    def wiring(self, run: World) -> Wiring:
        from lexicon_abm.measures.payoffs import by_payoff

        births, observer = self._births, run.observer
        if "learn_as_hearer" in run.overridden:
            births = births._replace(guesses=True)
        if len(births.payoffs) == 0:
            return Wiring(births=event_of(neutral, births.everyone), data=births)
        if unknown := observer.unknown_speech or observer.unknown_hearing:
            raise LexiconError(f"`selection` needs payoffs, but {unknown}")
        return Wiring(births=event_of(by_payoff(observer.tabulate), births.everyone), data=births)

    def next_pause(self, run: World) -> int:
        return int(run.game.tally[NEXT_BIRTH]) if self._learner else NEVER

    def between_episodes(self, run: World) -> None:
        if self._learner:
            pupils = self._births.pupils
            for slot in np.flatnonzero(pupils != NONE):
                pupil = int(pupils[slot])
                pupils[slot] = NONE
                _acquire(run, pupil, self._births.records[slot], self._learner)

    def _present_ranks(self, run: World) -> Int64s:
        births = self._births
        if self._is_stale or not (births.oldest_first and births.rate > 1):
            return self._ranks
        # With several births an episode, ages alone leave the order open.
        queue = np.roll(births.mortals, -run.game.tally[NEXT_OLDEST])
        ranks = self._ranks.copy()
        ranks[queue] = np.sort(ranks[queue])
        return ranks

    def follow(self, run: World, move: Move) -> None:
        self._ranks = move.applied_to(self._present_ranks(run), self._next_rank)
        self._next_rank += 1
        self._is_stale = True

    def welcome(self, run: World, agent: int, turns: Turns) -> None:
        from lexicon_abm.measures.payoffs import by_payoff

        if run.plan.settings.lessons == 0:
            return
        births = _births_of(run, np.array([agent]), self._schedule._replace(everyone=False))
        contacts = run.wired.contacts
        if len(births.payoffs):
            by_payoff(run.observer.tabulate)(run.game, contacts, births.payoffs)
        teach(run.game, contacts, turns, births, agent, 0 if self._learner else NONE)
        if self._learner and births.pupils[0] != NONE:
            _acquire(run, agent, births.records[0], self._learner)

    def save(self, run: World) -> dict[str, Any]:
        return {
            "death_order": np.argsort(self._present_ranks(run)),
            "birth_schedule": list(self._present_schedule(run)),
        }
