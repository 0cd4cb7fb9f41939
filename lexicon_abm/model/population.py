"""A model's agents together: their order, and their methods as the turns of a rule."""

from __future__ import annotations

import math
from typing import Any, NoReturn

import numpy as np

from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.game.rule import Episode
from lexicon_abm.game.state import Game
from lexicon_abm.model.agent import METHODS, LexiconAgent

_OF_EVERY_AGENT = {"model", "unique_id", "pos", "node", "index"}
_LONGEST_SILENCE = 10**6


def own_attributes(agent: LexiconAgent) -> dict[str, Any]:
    """Those that a user has given it."""
    return {name: value for name, value in vars(agent).items() if name not in _OF_EVERY_AGENT}


class Population(list[LexiconAgent]):
    """The agents by their `index`, so users cannot change it. It answers a rule's turns by them."""

    has_exceptions = False  # whether some agent has been given a method or a class of its own
    is_talking = False
    _silent_talks = 0
    _context: Int64s | None = None
    _episode: Episode | None = None  # from which an agent is learning

    def __init__(self, agents: Any = ()) -> None:
        super().__init__(agents)
        self._classes: set[type[LexiconAgent]] = set()

    def admit(self, agent: LexiconAgent) -> None:
        list.append(self, agent)
        self._classes.add(type(agent))

    def release(self, agent: LexiconAgent) -> None:
        """The last agent takes its place."""
        list.__setitem__(self, agent.index, self[-1])
        list.pop(self).index = agent.index
        del agent.index

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise LexiconError(
            "`population` keeps the order of the graph's nodes: use add_agent, an agent's remove, "
            "or a copy of the list."
        )

    append = extend = insert = remove = pop = clear = sort = reverse = _refuse
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse

    def __reduce__(self) -> Any:
        return Population, (list(self),), vars(self)

    @property
    def classes(self) -> set[type[LexiconAgent]]:
        return set(map(type, self)) if self.has_exceptions else self._classes

    def speak_chances(self, game: Game, agent: int, topic: int) -> Floats:
        return np.asarray(self[agent].speak_chances(topic), float)

    def interpret_chances(self, game: Game, agent: int, word: int) -> Floats:
        return np.asarray(self[agent].interpret_chances(word), float)

    def has_drawn(self, context: Int64s) -> bool:
        """Whether this is the context of an episode or a lesson, rather than a user's own list."""
        return self._context is not None and np.may_share_memory(context, self._context)

    def lacks_reward(self, episode: Episode) -> bool:
        """Whether it has none, or is a user's copy with another guess and the old one's reward."""
        if (played := self._episode) is not None and episode.reward is played.reward:
            return (episode.topic, episode.guess) != (played.topic, played.guess)
        return math.isnan(episode.reward)

    def let_talk(self, speaker: LexiconAgent, hearer: LexiconAgent) -> None:
        """Call the speaker's `talk_to`, and notice if a user's plays no episodes."""
        model, before = speaker.model, speaker.model.episodes
        self.is_talking = True
        try:
            model._clock.call(model.simulation, speaker, "talk_to", lambda: speaker.talk_to(hearer))
        finally:
            self.is_talking = False
        self._silent_talks = 0 if model.episodes > before else self._silent_talks + 1
        if self._silent_talks > min(max(model.plan.settings.max_episodes, 100), _LONGEST_SILENCE):
            raise LexiconError(
                f"{type(speaker).__name__}.talk_to has played no episode {self._silent_talks:,} "
                "times running, so the run cannot reach its end: call super().talk_to(hearer)."
            )

    def choose_topic(self, game: Game, speaker: int) -> int:
        return int(self[speaker].model.simulation.loop_parts.turns.choose_topic(game, speaker))

    def speak(self, game: Game, speaker: int, topic: int) -> int:
        return self[speaker].speak(topic)

    def interpret(self, game: Game, hearer: int, word: int, context: Int64s) -> int:
        self._context = context
        return self[hearer].interpret(word, context)

    def learn_as_speaker(self, game: Game, episode: Episode) -> None:
        self._episode = episode
        self[episode.speaker].learn_as_speaker(episode)

    def learn_as_hearer(self, game: Game, episode: Episode) -> None:
        self._context, self._episode = episode.context, episode
        self[episode.hearer].learn_as_hearer(episode)

    def at_birth(self, game: Game, child: int) -> None:
        agent = self[child]
        agent.model.simulation.loop_parts.turns.at_birth(game, child)
        agent.at_birth()
        kept = sorted(own_attributes(agent).keys() - {*METHODS, "_own_cell"})
        if kept and not agent._overrides("at_birth"):
            raise LexiconError(
                f"A newborn {type(agent).__name__} would keep the {', '.join(kept)} of the agent "
                "whom it replaces: define at_birth(), which sets them anew or leaves them."
            )
