"""The arrays that hold a game. Compiled code and Mesa's agents work on these same ones."""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexicon_abm._utils.arrays import Bools, Floats, Int32s, Int64s
from lexicon_abm.game.stream import Stream

NONE = -1
"""No word, or no object."""

NEVER = np.iinfo(np.int64).max
MAX_COUNT = 10**9

# A row begins with this header.
N_LIVE = 0
LEADER = 1  # the word with the strictly highest count; NONE in a tied or empty row
DIVIDE = 2  # only the leader's count reaches this, so only a move across it can change the leader
NEXT_LED = 3  # the agent's next object with the same leader
# A dense row goes on with a count for each word, and then the list of its live words.
COUNTS = 4
# A sparse row has a block in `Game.pool` instead: its live words, and then their counts.
START = 4
ROOM = 5  # for so many words

# The cells of `Game.tally`.
EPISODES = 0
SUCCESSES = 1
PLACE_IN_ROUND = 2  # the scheduler's
NEXT_EVENT = 3  # the episode count at which the loop next calls its event
SETTLED = 4
CONDITION_MET = 5  # the function that was given as `until` has said so
BIRTHS = 6
NEXT_OLDEST = 7  # the place, among the mortals, of the one who has lived longest
WORDS_INVENTED = 8
FIRST_UNUSED = 9  # every word below this has been held by somebody
PEAK_WORDS_HELD = 10
DISSENTER = 11  # an agent who stood against consensus when that was last tested
DISPUTED = 12  # and the object
LINK_CHANGES = 13  # since the network last took note of them
OPEN_ROWS = 14  # rows that can still change
AGREED_OBJECTS = 15  # objects for which every player has the same leader
PLAYERS = 16
WORDS_HELD = 17  # live words, summed over all rows
POOL_USED = 18
CRAMPED = 19  # the pool, the stock of words or an agent's links need room before the next episode
FURTHER_HEARERS = 20  # beyond one for each episode
NEXT_BIRTH = 21  # the episode count after which births are next due
BEGUN = 22  # the last episode that began with births; it counts from 1
LAST_HEARD_BACK = 23  # the reply as it arrived, for the log; `Episode` has no field for it
TALLY_SIZE = 24

# The bits of `Game.roles`.
PLAYS = 1  # has a neighbour
CHANGES = 2  # takes a turn in which the rule can change its rows
COMMITTED = 4
BORN_EMPTY = 8


Fact = Literal[True] | None
"""A flag that shows in the game's type, so that only the branches for its value are compiled."""


def fact(flag: bool) -> Fact:
    return True if flag else None


class Game(NamedTuple):
    """The game that a rule's functions receive. Fields that are not listed here are private.

    Attributes:
        n_agents: The number of agents, P.
        n_objects: The number of objects, N.
        n_words: The number of words, H.
        context_size: The number of objects in view, C.
        resolution: The sum of an object's counts, M.
        stream: The run's random numbers, for `below`, `uniform` and `shared_uniform`.
        options: The rule's options, as `options.NAME`.
        state: The rule's own arrays, as `state.NAME[agent]`. In a mixed population, the parts of
            agents who follow other rules mean nothing.
        structure: With structured meanings, `features[obj, place]` and `symbols[word, place]`, each
            numbered from 0, and whatever the rule's `derive` returned.
    """

    n_agents: int
    n_objects: int
    n_words: int
    context_size: int
    resolution: int
    stream: Stream
    checked: Fact  # whether indices are checked: always, but in the loop of our own rules
    sparse: Fact
    words_run_out: bool  # or else `n_words` grows as they are invented
    words_are_strings: bool
    max_count: int
    starts_empty: bool  # for some kind of agent
    shuffles_context: bool  # False if all is in view, and no hearer breaks ties by order
    object_shares: Floats  # the running sum of the objects' weights; empty if they are equal
    relearning: bool
    noise: float
    anyone_stops_learning: bool
    stops_when_frozen: bool
    stops_at_consensus: bool
    rows: Int32s  # agent x object x row
    pool: Int32s
    first_led: Int32s  # agent x word: an object that the word leads; empty unless a rule asks
    leader_sums: Int64s  # object x 2: over the players, of leader + 1 and of its square
    ever_held: Bools  # for each word
    roles: NDArray[np.uint8]
    kinds: Int32s  # each agent's, as a row of `options_by_kind`
    options_by_kind: Floats
    born: Int64s  # in episodes
    learns_until: Int64s  # in episodes
    scene: Int64s  # the objects in some order; a context is its beginning
    round_order: Int64s  # the speakers of the scheduler's current round
    tally: Int64s
    # These come last, so that what does not read them is compiled once for all rules.
    options: Any  # the rule's, by name
    state: Any  # the rule's own arrays, by name, each with the agent as its first index
    structure: (
        Any  # objects' `features`, words' `symbols` and what a rule derives, if there are any
    )


OF_AN_AGENT = {"rows": 0, "roles": 0, "kinds": 0, "born": 0, "learns_until": NEVER}
"""The arrays that always have the agent as their first index, and how a newcomer's cells begin."""


def n_guesses(game: Game) -> int:
    """One for each episode and hearer."""
    return int(game.tally[EPISODES] + game.tally[FURTHER_HEARERS])


def without_rule(game: Game) -> Game:
    """The same type for every rule, for a function of ours that only works on rows."""
    return game._replace(checked=None, options=(), state=(), structure=())


def _row_width(n_words: int, sparse: bool) -> int:
    return ROOM + 1 if sparse else COUNTS + 2 * n_words


def bytes_needed(n_agents: int, n_objects: int, n_words: int, *, sparse: bool) -> int:
    """The size of `allocate`'s arrays at first, and of what the measures make of them."""
    per_row = 4 * _row_width(n_words, sparse) + 36 + (64 if sparse else 0)
    per_word = 40 if sparse else 4 * n_agents + 24 * n_objects
    return n_agents * (n_objects * per_row + 45) + n_words * per_word


def allocate(
    n_agents: int, n_objects: int, n_words: int, *, sparse: bool, owners: bool
) -> dict[str, Any]:
    """The sizes and arrays of a `Game` whose rows are all empty."""
    rows = np.zeros((n_agents, n_objects, _row_width(n_words, sparse)), np.int32)
    rows[:, :, LEADER] = NONE
    tally = np.zeros(TALLY_SIZE, np.int64)
    tally[NEXT_BIRTH] = NEVER
    return {
        "n_agents": n_agents,
        "n_objects": n_objects,
        "n_words": n_words,
        "stream": np.zeros(1, np.uint64),
        "sparse": fact(sparse),
        "rows": rows,
        "pool": np.zeros(0, np.int32),
        "first_led": np.full((n_agents if owners else 0, n_words), NONE, np.int32),
        "leader_sums": np.zeros((n_objects, 2), np.int64),
        "ever_held": np.zeros(n_words, np.bool_),
        "roles": np.zeros(n_agents, np.uint8),
        "kinds": np.zeros(n_agents, np.int32),
        "born": np.zeros(n_agents, np.int64),
        "learns_until": np.full(n_agents, NEVER, np.int64),
        "scene": np.arange(n_objects, dtype=np.int64),
        "round_order": np.zeros(n_agents, np.int64),
        "tally": tally,
    }
