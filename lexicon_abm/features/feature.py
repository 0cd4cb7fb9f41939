"""What a feature declares, and when the run calls on it."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from lexicon_abm._utils.arrays import longer
from lexicon_abm.game.feature_state import saved_name
from lexicon_abm.game.state import NEVER

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from lexicon_abm.features.run import Run
    from lexicon_abm.game.contexts import ChooseTopic
    from lexicon_abm.game.declared_state import State
    from lexicon_abm.game.episode import AfterEpisode, Event, Meet
    from lexicon_abm.game.rule import Turns
    from lexicon_abm.game.schedulers import Scheduler
    from lexicon_abm.networks.network import Network


class Slot(Enum):
    """A part of the game that only one setting can decide. The value says what it decides."""

    NETWORK = "who can meet whom"
    EDGES = "how the network changes"
    SCHEDULER = "who meets whom"
    GROUP_SIZE = "how many agents meet"
    MEETING = "how an episode is played"
    TOPIC = "what is talked about"


class Hooks(NamedTuple):
    """Functions that become part of the compiled loop.

    They find the feature's `state` arrays and its `data` by name, in one named tuple. That is the
    last argument of `after`, `event` and `births`; `contacts.scheduler_data` for a scheduler; and
    `contacts.meeting_data` for a meeting.

    Attributes:
        after: (game, contacts, episode, own), for each hearer once all have learned. To act once
            an episode, test `is_first_hearer(game)`.
        event: (game, contacts, turns, own) -> the episode count at which it is next due. It is
            called after the first episode, and whenever any feature's event is due.
        births: The same, as an episode begins, if `counters[NEXT_BIRTH]` says so.
        scheduler: (game, contacts) -> (speaker, hearer). The feature must fill `Slot.SCHEDULER`.
        meet: Plays a whole episode, in place of `meet_as_a_pair`. Likewise `Slot.MEETING`.
        choose_topic: (game, speaker) -> object. Likewise `Slot.TOPIC`.
        data: Numbers, arrays or named tuples of them, by name.
    """

    after: AfterEpisode | None = None
    event: Event | None = None
    births: Event | None = None
    scheduler: Scheduler | None = None
    meet: Meet | None = None
    choose_topic: ChooseTopic | None = None
    data: Mapping[str, Any] = {}


class Saved(NamedTuple):
    """The state from which a loaded or a forked run goes on."""

    network: Network
    episodes: int
    values: Mapping[str, Any]  # arrays and other plain data
    parent: Run | None = None  # of a fork
    changes: frozenset[str] = frozenset()  # the settings that the fork changes

    def of(self, feature: Feature) -> Mapping[str, Any]:
        """What the feature's `save` returned. It is empty if the feature was off then."""
        prefix = saved_name(feature.name, "")
        own = (name for name in self.values if name.startswith(prefix))
        return {name.removeprefix(prefix): self.values[name] for name in own}


def is_new(saved: Saved | None, name: str) -> bool:
    """Whether a setting has just been given, and so must suit the agents who are there now."""
    return saved is None or name in saved.changes


class AgentChange(NamedTuple):
    """An agent is added at the last index, is removed, or changes its commitment.

    The last agent takes the index of one who is removed.
    """

    agent: int
    growth: int  # of the population: 1, -1 or 0

    def applied_to(self, array: NDArray[Any], newcomer: Any) -> NDArray[Any]:
        """An array with a row for each agent, as it is after the change. It may be reused."""
        if self.growth < 0:
            array[self.agent] = array[-1]
            return array[:-1]
        return longer(array, 1, newcomer) if self.growth else array


class Feature:
    """The base class of features. Each run makes its own instance, and passes itself to each call.

    Most features need only a `name`, perhaps some `state`, and `hooks`.

    Attributes:
        name: Under which its state is saved, and found by measures. It never changes.
        state: The arrays that each agent has. The run allocates them, resets them at birth, saves
            and forks them, and keeps them in line when agents come or go.
        node_state: The same, but a newborn takes these over from the agent whom it replaces.
        fills: The slots that it decides. Two settings that fill one slot are refused.
        needs_unfilled: The slots that it needs as they are in the basic game.
        allows_freezing: Whether a run is over once its rows have frozen. That is not so if the
            feature may revive a word or replace an agent, so a feature has to say that it is.
        allows_settling: Whether the bounds of `until="settled"` still hold with it.
        reports: Measures that say what its settings came to, which every run's results show.
        extra_cost: The time that it adds to an episode, in about as many episodes.
        words_at_once: The most words that it may add to rows between two episodes.
        most_hearers: The most that an episode has.
        speakers_hear: Whether it makes a speaker a hearer too.
    """

    name: ClassVar[str]
    state: Mapping[str, State] = {}
    node_state: Mapping[str, State] = {}
    fills: tuple[Slot, ...] = ()
    needs_unfilled: tuple[Slot, ...] = ()
    allows_freezing = allows_settling = False
    reports: tuple[str, ...] = ()
    extra_cost = 0.0
    words_at_once = 0
    most_hearers = 1
    speakers_hear = False

    def __init__(self, run: Run, saved: Saved | None) -> None:
        """Set up what the rows depend on, such as agents' groups. The rows are still empty."""

    def adapt(self, network: Network) -> Network:
        """The network on which to play, given a new one."""
        return network

    def start(self, run: Run, saved: Saved | None) -> None:
        """Set up what depends on the rows, which are now filled or restored."""

    def hooks(self, run: Run) -> Hooks:
        """It is asked again whenever agents or the network have changed."""
        return Hooks()

    @property
    def delays_ending(self) -> bool:
        """Whether the run must not freeze or agree yet. Call `set_network` when that changes."""
        return False

    def before_play(self, run: Run) -> None:
        """Get ready for one episode or more. Call `invalidate_loop_parts` if `hooks` changes."""

    def next_pause(self, run: Run) -> int:
        """The episode after which the loop must next return to Python, for `between_episodes`."""
        return NEVER

    def between_episodes(self, run: Run) -> None:
        """Do what is due and cannot be compiled. It is called again once births have come."""

    def before_agent_change(self, run: Run, change: AgentChange) -> None:
        """Raise if the change is not possible."""

    def after_agent_change(self, run: Run, change: AgentChange) -> None:
        """The game, the network and the feature's state are now in line with the change."""

    def teach_added_agent(self, run: Run, agent: int, turns: Turns) -> None:
        """Give an agent whom a user has added what a newborn would get."""

    def save(self, run: Run) -> dict[str, Any]:
        """Plain data that it needs besides its state. `Saved.of` gives it back."""
        return {}
