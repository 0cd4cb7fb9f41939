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
from lexicon_abm.features.draft import Draft
from lexicon_abm.features.feature import AgentChange, Feature, Hooks, Saved, is_new
from lexicon_abm.features.lexicons import set_weights, weights_of
from lexicon_abm.features.run import Run
from lexicon_abm.features.section import Section, setting
from lexicon_abm.game.births import (
    CONTEXT,
    HEARD,
    Births,
    SumPayoffs,
    birth_time,
    event_of,
    neutral,
    teach,
)
from lexicon_abm.game.declared_state import State
from lexicon_abm.game.rule import IgnoringTheGuess, Turns
from lexicon_abm.game.state import BIRTHS, NEVER, NEXT_BIRTH, NEXT_OLDEST, NONE
from lexicon_abm.game.stream import below
from lexicon_abm.game.structure import Labels

if TYPE_CHECKING:
    from lexicon_abm.learning.learner import Learner


def _as_learner(given: str | Learner) -> Learner:
    from lexicon_abm.learning.notation import as_learner

    return as_learner(given)


@dataclass(frozen=True, kw_only=True)
class TurnoverSettings(Section):
    _title = "Births and generations"

    turnover: float = setting(
        0.0,
        float,
        "Turnover",
        "The number of births per episode, evenly spaced. Each newborn replaces an agent.",
        high=10**7,
    )
    replaced: str | None = setting(
        None,
        str,
        "Replaced",
        "Whom newborns replace: a random agent (the default), the oldest, or all at once.",
        choices=("random", "oldest", "all"),
    )
    lessons: int = setting(
        0,
        int,
        "Lessons",
        "The number of utterances that a newborn hears from its teachers at birth.",
        high=10**6,
    )
    teachers: int | None = setting(
        None,
        int,
        "Teachers",
        "The number of teachers who share a newborn's lessons. By default 1.",
        low=1,
        high=10**6,
    )
    selection: str = setting(
        "neutral",
        str,
        "Selection",
        "Whether teachers are also drawn in proportion to their payoff.",
        choices=("neutral", "payoff"),
    )
    lesson_topics: str = setting(
        "random",
        str,
        "Lesson topics",
        "Whether lessons have random topics, or take each object in turn.",
        choices=("random", "each"),
    )
    learner: str | Learner | None = setting(
        None,
        str,
        "Newborns' learner",
        "A word learner by which newborns learn from their lessons, in place of the rule.",
        takes_objects=True,
    )
    learning_age: int | None = setting(
        None,
        int,
        "Learning age",
        "The age, in episodes, at which an agent stops learning. It needs turnover.",
        high=10**15,
    )

    @staticmethod
    def _resolve(draft: Draft) -> None:
        of_lessons = ("teachers", "selection", "lesson_topics")
        if not draft["turnover"]:
            for name in ("replaced", "lessons", "learner", "learning_age", *of_lessons):
                draft.drop(name, "without `turnover`", by=("turnover",))
            return
        for rule in draft.rules:
            if rule.remembers_partners:
                raise LexiconError(
                    f"The rule {rule.name} remembers each partner, and under `turnover` it would "
                    "take a newborn for the agent whom it replaces: leave that out."
                )
        draft.default(replaced="random")
        lessons = draft["lessons"]
        everyone = draft["replaced"] == "all"
        if draft["learner"] is not None:
            _as_learner(draft["learner"])
            if not lessons:
                raise LexiconError("A `learner` needs episodes to learn from: give `lessons`.")
            if draft["turnover"] > 1 and not everyone:
                raise LexiconError(
                    "A `learner` takes one birth an episode, unless `replaced` is all."
                )
        if not lessons:
            for name in of_lessons:
                draft.drop(name, "without `lessons`", by=("lessons",))
        if lessons % (draft["teachers"] or 1):
            raise LexiconError(
                f"{draft['teachers']:,} `teachers` cannot share {lessons:,} `lessons` equally: "
                "give a multiple."
            )
        bytes_an_object = 0 if draft["learner"] is None else 100
        if everyone:
            bytes_an_object += 40 * draft["n_agents"]
        n_bytes = bytes_an_object * lessons * draft["context_size"]
        require_memory(n_bytes, "Newborns' lessons", "lower `lessons`")
        draft.usual_ending = "max-episodes"
        draft.turn_on(Turnover, "turnover")


class _Schedule(NamedTuple):
    """Birth number k, or generation number k, is due after origin + k / rate episodes."""

    rate: float
    everyone: bool
    origin: float
    past: int  # the number of the last one


def _schedule_from(run: Run, now: int, earlier: _Schedule | None) -> _Schedule:
    """The schedule for the present settings and agents."""
    settings = run.settings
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


def _births_of(run: Run, mortals: Int64s, schedule: _Schedule) -> Births:
    settings, game = run.settings, run.game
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


def _learn_by_learner(run: Run, pupil: int, lessons: Int64s, learner: Learner) -> None:
    """Give each object the learner's best word for it, from the lessons that the pupil heard."""
    from lexicon_abm.learning.corpora.corpus import Corpus

    names = Labels(*([str(label) for label in side] for side in run.labels))
    corpus = Corpus.of_tokens(
        ([str(names.words[word])] for word in lessons[:, HEARD].tolist()),
        (
            [str(names.objects[obj]) for obj in seen if obj != NONE]
            for seen in lessons[:, CONTEXT:].tolist()
        ),
    )
    for_learner, for_counts = (below(run.game.stream, 2**48) for _ in range(2))
    weights = weights_of(learner.learn(corpus, for_learner).verbalization(), names)
    set_weights(run, pupil, weights, np.random.default_rng(for_counts))


class Turnover(Feature):
    name = "turnover"
    node_state = {"rank": State(kind=int)}  # among agents of one age, the lowest is replaced first

    def __init__(self, run: Run, saved: Saved | None) -> None:
        settings, n_agents = run.settings, run.game.n_agents
        if is_new(saved, "turnover") and settings.turnover > n_agents:
            raise LexiconError(f"`turnover` is at most `n_agents`, {n_agents:,} births an episode.")
        own, rank = saved.of(self) if saved else {}, run.state_of(self).rank
        if not own:
            rank[:] = np.argsort(shuffled(n_agents, run.seed, "deaths"))
        self._next_rank = int(rank.max()) + 1
        self._is_stale = False  # whether agents have changed since `start`
        self._learner = None if settings.learner is None else _as_learner(settings.learner)
        if settings.learning_age is not None:
            run.configure(anyone_stops_learning=True)
        self._estimate_costs(run)
        earlier = _Schedule(*own["schedule"]) if "schedule" in own else None
        self._set_schedule(run, saved.episodes if saved else 0, earlier)

    def _set_schedule(self, run: Run, now: int, earlier: _Schedule | None) -> None:
        self._schedule = schedule = _schedule_from(run, now, earlier)
        run.game.counters[BIRTHS] = schedule.past
        run.game.counters[NEXT_BIRTH] = birth_time(
            schedule.origin, schedule.rate, schedule.past + 1
        )

    def _present_schedule(self, run: Run) -> _Schedule:
        return self._schedule._replace(past=int(run.game.counters[BIRTHS]))

    def _estimate_costs(self, run: Run) -> None:
        settings, game = run.settings, run.game
        at_once = game.n_agents if settings.replaced == "all" else math.ceil(settings.turnover)
        self.words_at_once = (1 + at_once) * (game.n_objects + settings.lessons)
        a_birth = settings.lessons + game.n_objects * (1 + game.resolution / 500)
        if settings.selection == "payoff":
            a_birth += game.n_agents * game.n_objects / at_once
        self.extra_cost = settings.turnover * a_birth

    def start(self, run: Run, saved: Saved | None) -> None:
        game = run.game
        order = np.argsort(run.state_of(self).rank)
        mortals = order[~run.roster.committed[order]]
        if len(mortals) == 0:
            raise LexiconError("`turnover` has nobody to replace, since all agents are committed.")
        if run.settings.replaced == "oldest":
            mortals = mortals[np.argsort(game.agents.born[mortals], kind="stable")]
        self._births = births = _births_of(run, mortals, self._schedule)
        self._is_stale = False
        game.counters[NEXT_OLDEST] = 0
        if births.learning_age >= 0:
            game.agents.learns_until[mortals] = game.agents.born[mortals] + births.learning_age

    def before_play(self, run: Run) -> None:
        if self._is_stale:
            self._estimate_costs(run)
            self._set_schedule(run, run.episodes, self._present_schedule(run))
            self.start(run, None)
            run.grow_buffers()
            run.invalidate_loop_parts()

    def hooks(self, run: Run) -> Hooks:
        from lexicon_abm.measures.payoffs import by_payoff

        births, tabulator = self._births, run.tabulator
        if "learn_as_hearer" in run.overridden:
            births = births._replace(guesses=True)
        sum_payoffs: SumPayoffs = neutral
        if len(births.payoffs):
            if unknown := tabulator.unknown_speech or tabulator.unknown_hearing:
                raise LexiconError(f"`selection` needs payoffs, but {unknown}")
            sum_payoffs = by_payoff(tabulator.payoff_tables(run.game.meanings))
        return Hooks(births=event_of(sum_payoffs, births.everyone), data={"births": births})

    def next_pause(self, run: Run) -> int:
        return int(run.game.counters[NEXT_BIRTH]) if self._learner else NEVER

    def between_episodes(self, run: Run) -> None:
        if self._learner:
            pupils = self._births.pupils
            for slot in np.flatnonzero(pupils != NONE):
                pupil = int(pupils[slot])
                pupils[slot] = NONE
                _learn_by_learner(run, pupil, self._births.records[slot], self._learner)

    def _update_ranks(self, run: Run) -> None:
        """With several births an episode, ages alone do not tell who is next."""
        births = self._births
        if births.oldest_first and births.rate > 1 and not self._is_stale:
            rank = run.state_of(self).rank
            queue = np.roll(births.mortals, -run.game.counters[NEXT_OLDEST])
            rank[queue] = np.sort(rank[queue])

    def before_agent_change(self, run: Run, change: AgentChange) -> None:
        self._update_ranks(run)

    def after_agent_change(self, run: Run, change: AgentChange) -> None:
        if change.growth > 0:
            run.state_of(self).rank[change.agent] = self._next_rank
            self._next_rank += 1
        self._is_stale = True

    def teach_added_agent(self, run: Run, agent: int, turns: Turns) -> None:
        from lexicon_abm.measures.payoffs import by_payoff

        if run.settings.lessons == 0:
            return
        births = _births_of(run, np.array([agent]), self._schedule._replace(everyone=False))
        contacts = run.contacts
        if len(births.payoffs):
            tables = run.tabulator.payoff_tables(run.game.meanings)
            by_payoff(tables)(run.game, contacts, births.payoffs)
        teach(run.game, contacts, turns, births, agent, 0 if self._learner else NONE)
        if self._learner and births.pupils[0] != NONE:
            run.grow_buffers()  # the teacher may have invented words
            _learn_by_learner(run, agent, births.records[0], self._learner)

    def save(self, run: Run) -> dict[str, Any]:
        self._update_ranks(run)
        return {"schedule": list(self._present_schedule(run))}
