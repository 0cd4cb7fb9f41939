"""Stand-ins for a model's turns, which pass each on and note what the page wants to tell."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from lexicon_abm.game.contexts import drawn_context
from lexicon_abm.game.rule import Episode, Turns
from lexicon_abm.game.state import Game


class Lesson(NamedTuple):
    teacher: int
    topic: int
    heard: int


class _Observer:
    def __init__(self, turns: Turns) -> None:
        self._turns = turns

    def __getattr__(self, name: str) -> Any:
        return getattr(self._turns, name)


class BirthObserver(_Observer):
    """Notes who is born, and the lessons from which each learns by its rule."""

    def __init__(self, turns: Turns) -> None:
        super().__init__(turns)
        self.n_births = 0
        self.lessons: dict[int, list[Lesson]] = defaultdict(list)

    def at_birth(self, game: Game, child: int) -> None:
        self.n_births, self.lessons[child] = self.n_births + 1, []
        self._turns.at_birth(game, child)

    def learn_as_hearer(self, game: Game, episode: Episode) -> None:
        self.lessons[episode.hearer].append(Lesson(episode.speaker, episode.topic, episode.heard))
        self._turns.learn_as_hearer(game, episode)


class ContextObserver(_Observer):
    """Calls `notice` with the objects in view, once they are drawn and before anybody learns."""

    def __init__(self, turns: Turns, notice: Callable[[list[int]], None]) -> None:
        super().__init__(turns)
        self._notice = notice

    def speak(self, game: Game, speaker: int, topic: int) -> int:
        self._notice(drawn_context(game).tolist())
        return self._turns.speak(game, speaker, topic)
