"""What a feature adds to a run, and when the run calls on it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from lexicon_abm._utils.arrays import longer
from lexicon_abm.game.saving import checked
from lexicon_abm.game.state import NEVER

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from lexicon_abm.game.contexts import ChooseTopic
    from lexicon_abm.game.episode import AfterEpisode, Event, Meet
    from lexicon_abm.game.rule import Turns
    from lexicon_abm.game.schedulers import Scheduler
    from lexicon_abm.networks.network import Network
    from lexicon_abm.simulation.run_state import RunState


class Saved(NamedTuple):
    """All that a run's future depends on, besides its plan."""

    network: Network
    values: Mapping[str, Any]  # arrays and other plain data
    parent: RunState | None = None  # of a fork
    changes: frozenset[str] = frozenset()  # the settings that the fork changes

    def whole(self, name: str, shape: tuple[int, ...], high: int, low: int = 0) -> Any:
        """An array of whole numbers. It may be a file's, so it is checked."""
        return checked(self.values, name, shape, high, low)

    @property
    def episodes(self) -> int:
        return int(self.whole("episodes", (), NEVER))


def is_new(saved: Saved | None, name: str) -> bool:
    """Whether a setting has just been given, and so must suit the agents who are there now."""
    return saved is None or name in saved.changes


class Hooks(NamedTuple):
    """Functions for the loop, which compiles them. The hooks get `data` as their last argument."""

    births: Event | None = None  # called as an episode begins, if `tally[NEXT_BIRTH]` says so
    after: AfterEpisode | None = None
    event: Event | None = None  # called after an episode, if `tally[NEXT_EVENT]` says so
    data: Any = 0  # a number, an array, or a named tuple of them
    choose_topic: ChooseTopic | None = None
    scheduler: Scheduler | None = None
    meet: Meet | None = None
    contact_data: Any = None  # for those two, as `contacts.data`


class Move(NamedTuple):
    """An agent arrives at the last index, or leaves its own to the last, or just changes."""

    agent: int
    growth: int  # 1, -1 or 0

    def applied_to(self, array: NDArray[Any], newcomer: Any) -> NDArray[Any]:
        """An array of the run's own with a row for each agent, as it is after the move."""
        if self.growth < 0:
            array[self.agent] = array[-1]
            return array[:-1]
        return longer(array, 1, newcomer) if self.growth else array


class Feature:
    """One run's own share of a feature. It is handed the run at each call, and does not keep it.

    Attributes:
        disturbs: Whether it voids the bounds by which a pair's game counts as settled.
        work: What it adds to an episode, in about as many episodes.
        words_at_once: The most words that it may add to rows between two episodes.
        hearers: The most that an episode has.
        speakers_hear: Whether it makes a speaker a hearer too.
        reports: Measures that say what its settings came to, which every run's results show.
    """

    disturbs = True
    work = 0.0
    words_at_once = 0
    hearers = 1
    speakers_hear = False
    reports: tuple[str, ...] = ()

    def __init__(self, run: RunState, saved: Saved | None) -> None:
        """Say who is who. The run has its network, but no rows yet."""

    @property
    def delays_ending(self) -> bool:
        """Whether the run must not freeze or agree yet. Call `run.connect` when that changes."""
        return False

    def adapt(self, network: Network) -> Network:
        """The network on which to play, given a new one."""
        return network

    def start(self, run: RunState, saved: Saved | None) -> None:
        """Go on from the rows, which are now dealt or restored."""

    def hooks(self, run: RunState) -> Hooks:
        return Hooks()

    def before_play(self, run: RunState) -> None:
        """Get ready for an episode at least. Call `run.rewire` if that changes the wiring."""

    def next_pause(self, run: RunState) -> int:
        """The episode after which the loop must next return, for `between_episodes`."""
        return NEVER

    def between_episodes(self, run: RunState) -> None:
        """Do what is due and cannot be compiled. It is called again once births have come."""

    def allow(self, run: RunState, move: Move) -> None:
        """Raise if the agent cannot come or go."""

    def follow(self, run: RunState, move: Move) -> None:
        """Apply the move, which the game and the network have made, to its own arrays."""

    def welcome(self, run: RunState, agent: int, turns: Turns) -> None:
        """Treat an agent who has been added as a newborn."""

    def save(self, run: RunState) -> dict[str, Any]:
        """What it needs of `Saved.values`, under names of its own."""
        return {}
