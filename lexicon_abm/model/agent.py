"""The Mesa agent: a view of one member's rows, with its turns as methods."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from functools import partial
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import mesa
import numpy as np
from numpy.typing import ArrayLike

from lexicon_abm._jit.intrinsics import whole_number
from lexicon_abm._utils.arrays import Floats, Int32s, Int64s, read_only
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.named_tuples import named_tuple
from lexicon_abm.features.lexicons import checked_counts
from lexicon_abm.game import by_counts, rows
from lexicon_abm.game.chances import Pattern, draw_object, draw_word
from lexicon_abm.game.declared_state import named_arrays
from lexicon_abm.game.links import random_partner
from lexicon_abm.game.meanings import utility
from lexicon_abm.game.rule import Episode, Rule
from lexicon_abm.game.situation import checked_context, checked_heeds
from lexicon_abm.game.speech import new_distribution, production_of
from lexicon_abm.game.state import NONE, STRONGEST, Game
from lexicon_abm.game.whole_rows import read_counts
from lexicon_abm.model.agent_situation import SituationAttribute, over_partners, situated
from lexicon_abm.simulation import membership

if TYPE_CHECKING:
    import pandas as pd

    from lexicon_abm.model import LexiconModel

TURN_METHODS = frozenset(
    {"speak", "interpret", "learn_as_speaker", "learn_as_hearer", "at_birth", "talk_to"}
    | {"speak_chances", "interpret_chances", "adopt_counts"}
)
METHODS = TURN_METHODS | {"step", "move", "random_live_word"}
_lexicon_was_read: ContextVar[list[bool] | None] = ContextVar("lexicon_was_read", default=None)


class _Removed:
    """Stands in for the `index` that a removed agent has lost."""

    def __get__(self, agent: Any, kind: type | None = None) -> Any:
        if agent is None:
            return self
        raise LexiconError(f"The agent {agent.node!r} has been removed from its model.")


class LexiconAgent(mesa.Agent):
    """A member of the population.

    Override `speak` or `speak_chances`, `interpret` or `interpret_chances`, `learn_as_speaker`,
    `learn_as_hearer`, `talk_to`, `at_birth` or `adopt_counts`, and the model calls your method, at
    Python's speed. Measures follow a `speak` or an `interpret` of yours only if its class also
    gives its chances.

    Args:
        model: The model that it belongs to.
        node: Its label in the graph.

    Attributes:
        index: The agent's number in the game's arrays and in an `Episode`. The last agent
            takes over that of one who is removed.
        heeds: In a subclass, what its methods read of `situation`: "context", "partner" or both.
        situation: Its `context`, the objects in view, and its `partner`, an agent.

    Example:
        >>> from lexicon_abm import LexiconAgent, LexiconModel
        >>> class Shown(LexiconAgent):  # it is told the topic
        ...     def learn_as_hearer(self, episode):
        ...         other = self.random_live_word(episode.topic)
        ...         self.move(episode.topic, other, episode.heard)
        >>> model = LexiconModel(agent_class=Shown, n_objects=3, resolution=20, rng=1)
        >>> model.run_model()
        >>> [agent.lexicon.tolist() for agent in model.population]
        [[6, 5, 1], [6, 5, 1]]
    """

    model: LexiconModel
    index: int = _Removed()  # type: ignore[assignment]
    heeds: Sequence[str] = ()
    situation = SituationAttribute()
    _own_cell: Any = None

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls.heeds = checked_heeds(cls.heeds)

    def __init__(self, model: LexiconModel, node: Hashable) -> None:
        super().__init__(model)
        self.node = node
        self.index = model.simulation.network.index(node)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in METHODS or name == "__class__":  # which spares a search of all at every step
            self.model.population.has_exceptions = True
        super().__setattr__(name, value)

    @property
    def _game(self) -> Game:
        game: Game = self.model.simulation.game
        if len(game.options_by_kind) == 1:
            return game
        kind = self.model.plan.kinds[game.agents.kinds[self.index]]
        return game._replace(options=named_tuple(kind.options))

    @property
    def _rule(self) -> Rule:
        simulation = self.model.simulation
        rule: Rule = simulation.plan.rules[simulation.game.agents.kinds[self.index]]
        return rule

    def _take_turn(self, turn: Any, *arguments: Any) -> Any:
        answer = turn(self._game, *arguments)
        self.model.simulation.after_edit()
        return answer

    def _learn(self, change: Any, *arguments: Any) -> None:
        self._take_turn(change, *arguments)
        self.model.simulation.edits += 1

    def _learn_from(self, turn: Any, episode: Episode) -> None:
        game = self._game
        if self.model.population.lacks_reward(episode):
            episode = episode._replace(reward=utility(game, episode.topic, int(episode.guess)))
        with situated(game, episode.context, (episode.speaker, episode.hearer)):
            self._learn(turn, episode)

    def in_situation(
        self, *, context: Iterable[int] | None = None, partner: LexiconAgent | None = None
    ) -> AbstractContextManager[None]:
        """Within `with`, this agent and its partner choose as they would in such an episode.

        Args:
            context: The objects in view. By default all of them.
            partner: The other agent. By default there is none, and the `speak_chances` of a rule
                that heeds it are the mean over all others.
        """
        if not (partner is None or partner in self.model.population) or partner is self:
            raise LexiconError(f"A `partner` is another of model.population, not {partner!r}.")
        self.model._register_overrides()
        objects = range(self._game.n_objects) if context is None else context
        pair = (NONE, NONE) if partner is None else (self.index, partner.index)
        return situated(self._game, checked_context(self._game, objects), pair)

    def _overrides(self, name: str) -> bool:
        return getattr(getattr(self, name), "__func__", None) is not vars(LexiconAgent)[name]

    @property
    def counts(self) -> Int32s:
        """A read-only copy of the object x word counts. Assign a whole matrix to change them."""
        return read_only(read_counts(self._game, self.index, self.index + 1)[0])

    @counts.setter
    def counts(self, counts: ArrayLike) -> None:
        simulation, agents = self.model.simulation, np.array([self.index])
        counts = checked_counts(counts, simulation, agents)
        if self.model.population.is_talking or simulation.is_in_episode:
            simulation.allow_for_assigned_counts(revives=bool(counts[self.counts == 0].any()))
        simulation.set_counts(agents, counts)
        simulation.edits += 1
        simulation.roster.has_given_rows[self.index] = False
        self.adopt_counts()

    def _own_speech(self) -> Floats | None:
        """Its own `speak_chances`, unless those are made from a lexicon or a verbalization."""
        if (was_read := _lexicon_was_read.get()) is not None:
            was_read.append(True)
            return None
        if not self._overrides("speak_chances"):
            return None
        token = _lexicon_was_read.set(was_read := [])
        try:
            shares = self._naming(self.speak_chances)
        finally:
            _lexicon_was_read.reset(token)
        return None if was_read else shares

    def _naming(self, speak_chances: Callable[[int], Floats]) -> Floats:
        """Object x word, as the measures take it: with all in view, and over all partners."""
        game = self._game

        def shares() -> Floats:
            weights = np.array([speak_chances(obj) for obj in range(game.n_objects)], float)
            sums = weights.sum(axis=1, keepdims=True)
            return np.asarray(weights / np.where(sums, sums, 1))

        with situated(game, range(game.n_objects), (NONE, NONE)):
            return over_partners(game, self.index, shares)

    @property
    def verbalization(self) -> Floats:
        """The N x H matrix whose rows sum to 1. A row with no word yet is all zero.

        It has the shares of the counts, or else the `speak_chances` of an agent that has its own.
        """
        if (own := self._own_speech()) is not None:
            return read_only(own)
        if not self._rule.keeps_counts:
            return read_only(self._naming(partial(LexiconAgent.speak_chances, self)))
        counts = self.counts
        return read_only(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))

    @property
    def lexicon(self) -> Int32s:
        """The strongest word for each object, or -1 where there is a tie or no word."""
        shares = self._own_speech()
        if shares is None and self._rule.keeps_counts:
            return self._game.lexicons.rows[self.index, :, STRONGEST].copy()
        shares = self.verbalization if shares is None else shares
        is_single = (shares == shares.max(axis=1, keepdims=True)).sum(axis=1) == 1
        return np.where(is_single, shares.argmax(axis=1), -1).astype(np.int32)

    @property
    def language(self) -> pd.DataFrame:
        """Its likeliest `word` for each object, with the objects' `features` as the index."""
        from lexicon_abm.measures.structure import language_of

        return language_of(self.model.snapshot(), self.index)

    @property
    def rule_state(self) -> SimpleNamespace:
        """Read-only copies of the arrays that the agent's rule declares, by name."""
        arrays = named_arrays(self._game)
        own = {name: read_only(arrays[name][[self.index]])[0] for name in self._rule.state}
        return SimpleNamespace(**own)

    @property
    def accuracy(self) -> float:
        """How well this agent understands all the others."""
        return float(self.model.snapshot().totals.understood[self.index])

    @property
    def age(self) -> int:
        """Episodes since this place's present holder was born."""
        return rows.age(self._game, self.index)

    @property
    def group(self) -> Hashable:
        """The name of its group. Assign another to move it there."""
        roster = self.model.simulation.roster
        return roster.group_names[int(roster.groups[self.index])]

    @group.setter
    def group(self, group: Hashable) -> None:
        membership.set_group(self.model.simulation, self.index, group)
        self.model._reconsider_ending()

    @property
    def committed(self) -> bool:
        """Whether it never learns or dies. Assign True or False to change that."""
        return bool(self.model.simulation.roster.committed[self.index])

    @committed.setter
    def committed(self, committed: bool) -> None:
        membership.set_committed(self.model.simulation, self.index, committed)
        self.model._reconsider_ending()

    @property
    def is_removed(self) -> bool:
        """Whether it has left its model."""
        return "index" not in vars(self)

    @property
    def neighbors(self) -> list[LexiconAgent]:
        """The agents to whom this one can speak."""
        others = self.model.simulation.network.neighbors(self.index)
        return [self.model.population[other] for other in others]

    @property
    def cell(self) -> Any:
        """The agent's cell in `model.grid`. In a space of your own, assign one to move there."""
        return self._own_cell if self.model._users_space else self.model.grid[self.node]

    @cell.setter
    def cell(self, cell: Any) -> None:
        if not self.model._users_space:
            raise LexiconError(
                "Agents move only in a space of your own: assign it to `grid` first."
            )
        if cell is not self._own_cell:
            cell.add_agent(self)  # first, since a full cell refuses
            if self._own_cell is not None:
                self._own_cell.remove_agent(self)
            self._own_cell = cell

    def speak_chances(self, topic: int) -> Floats:
        """For each word, the chance of saying it. Override it with any weights of at least 0."""
        return over_partners(self._game, self.index, partial(self._rule_speak_chances, topic))

    def _rule_speak_chances(self, topic: int) -> Floats:
        game, speaker = self._game, self._rule.speak
        rows.row_of(game, self.index, topic)  # checks the topic
        if speaker.chances is None:
            return np.full(game.n_words, np.nan)
        chances, listed = (
            np.zeros(rows.words_so_far(game)),
            new_distribution(rows.words_so_far(game)),
        )
        found = production_of(speaker.chances, speaker.invents)(game, self.index, topic, listed)
        chances[listed.items[:found]] = listed.chances[:found]
        return chances

    def interpret_chances(self, word: int) -> Floats:
        """For each object, the chance of taking the word for it. Override it likewise.

        Only the weights of the objects in view count, in proportion to each other.
        """
        return over_partners(self._game, self.index, partial(self._rule_interpret_chances, word))

    def _rule_interpret_chances(self, word: int) -> Floats:
        game, weigh = self._game, self._rule.interpret.chances
        weights = np.full(game.n_objects, np.nan)
        if isinstance(weigh, Pattern):
            column = np.array([rows.count(game, self.index, o, word) for o in range(len(weights))])
            weights = (column == max(column.max(), 1)).astype(float)
        elif weigh:
            weights = np.array(weigh(game, self.index, word), float)
        chances: Floats = weights / (weights.sum() or 1)
        return chances

    def speak(self, topic: int) -> int:
        """The word that this agent says for an object."""
        if self._overrides("speak_chances"):
            weights = np.asarray(self.speak_chances(topic), float)
            if weights.any() or not self._rule.speak.invents:
                return draw_word(self._game, weights)
        return whole_number(self._take_turn(self._rule.speak, self.index, topic), "speak")

    def interpret(self, word: int, context: Sequence[int] | Int64s) -> int:
        """The object in the context that this agent takes the word to name."""
        objects = np.asarray(context, np.int64)
        with situated(self._game, objects):
            return self._guess(word, objects)

    def _guess(self, word: int, objects: Int64s) -> int:
        if self._overrides("interpret_chances"):
            return draw_object(self._game, np.asarray(self.interpret_chances(word), float), objects)
        if not self.model.population.has_drawn(objects):
            # Rules break ties by the random order in which an episode's context comes.
            objects = self.model.rng.permutation(objects)
        return whole_number(
            self._take_turn(self._rule.interpret, self.index, word, objects), "interpret"
        )

    def learn_as_speaker(self, episode: Episode) -> None:
        """Learn from an episode in which this agent spoke. By default its rule does that."""
        if episode.speaker != self.index:
            episode = episode._replace(speaker=self.index)
        self._learn_from(self._rule.learn_as_speaker, episode)

    def learn_as_hearer(self, episode: Episode) -> None:
        """Learn from an episode in which this agent heard. By default its rule does that."""
        if episode.hearer != self.index:
            episode = episode._replace(hearer=self.index)
        self._learn_from(self._rule.learn_as_hearer, episode)

    def at_birth(self) -> None:
        """Called for a founder, and when a newborn takes this place: set its own memory here."""

    def adopt_counts(self) -> None:
        """Called when it has been given `counts`, as by `lexicons`: set its own weights by them."""

    def talk_to(self, hearer: LexiconAgent) -> Episode:
        """Play one episode as the speaker. Under `group_size`, other neighbours listen too."""
        if hearer.model is not self.model:
            raise LexiconError("Agents of different models cannot talk to each other.")
        self.model._note_rows()
        self.model._run_due_births()
        return self.model.simulation.play(self.index, hearer.index, self.model.turns)

    def step(self) -> None:
        """Talk to a random neighbour, if there is one: for `model.agents.shuffle_do("step")`."""
        simulation = self.model.simulation
        if not (self.is_removed or simulation.stop_reason) and simulation.network.degree(
            self.index
        ):
            self.model._run_due_births()
            hearer = random_partner(self._game, simulation.network.outgoing, self.index)
            self.model.population.let_talk(self, self.model.population[hearer])

    def random_live_word(self, obj: int) -> int:
        """A uniform draw from the words whose count for the object is above zero."""
        return int(by_counts.random_live_word(self._game, self.index, obj))

    def move(self, obj: int, source: int, target: int) -> None:
        """Move one unit of an object's count between two words, unless either count is zero."""
        self._learn(rows.move, self.index, obj, source, target)

    def remove(self) -> None:
        """Leave the population, with all its edges."""
        if not self.is_removed:
            self.model.deregister_agent(self)
