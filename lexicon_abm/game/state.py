"""The arrays that hold a game. Compiled code and Mesa's agents work on these same ones.

Each agent has an object x word matrix of counts. A *row* is one agent's counts for one object. A
word is *live* in a row while its count is above zero, and *strongest* if no other count is as high.
A *player* is an agent who has a neighbour.
"""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexicon_abm._utils.arrays import Bools, Floats, Int32s, Int64s, read_only
from lexicon_abm.game.stream import Stream

NONE = -1
"""No word, or no object, as the guess of a hearer who makes none. It is no index."""

NEVER = np.iinfo(np.int64).max
MAX_COUNT = 10**9

# A row begins with this header.
N_LIVE = 0
STRONGEST = 1  # that word; NONE in a tied or empty row
CUTOFF = 2  # a count that only the strongest word reaches; in a tied row, the highest count
NEXT_OWNED = 3  # the agent's next object that has the same strongest word
# A dense row goes on with a count for each word, and then the list of its live words.
COUNTS = 4
# A sparse row has a block in `Lexicons.pool` instead: its live words, and then their counts.
START = 4
CAPACITY = 5  # in words

# The cells of `Game.counters`.
EPISODES = 0
SUCCESSES = 1
PLACE_IN_ROUND = 2  # the scheduler's
NEXT_EVENT = 3  # the episode count at which the loop next calls its event
SETTLED = 4  # 1 once a pair's lexicon is decided; see simulation/settling.py
CONDITION_MET = 5  # 1 once the function that was given as `until` has returned True
BIRTHS = 6
NEXT_OLDEST = 7  # the place, among the agents who can die, of the one who has lived longest
WORDS_INVENTED = 8
FIRST_UNUSED = 9  # every word below this has been held by somebody
PEAK_WORDS_HELD = 10
DISAGREEING_AGENT = 11  # who stood against consensus when that was last tested
DISAGREED_OBJECT = 12  # and on what
LINK_CHANGES = 13  # since the `Network` was last brought up to date
UNFROZEN_ROWS = 14  # rows that can still change; the game is frozen when there are none
AGREED_OBJECTS = 15  # objects for which every player has the same strongest word
PLAYERS = 16
WORDS_HELD = 17  # live words, summed over all rows
POOL_USED = 18
NEEDS_RESIZE = 19  # 1 if Python must enlarge the pool, `n_words` or a list of links before going on
FURTHER_HEARERS = 20  # beyond one for each episode
NEXT_BIRTH = 21  # the episode count after which births are next due
BEGUN = 22  # the last episode that began with births; it counts from 1
LAST_HEARD_BACK = 23  # the reply as it arrived, for the log; `Episode` has no field for it
HEARER_PLACE = 24  # in its group, of the hearer for whom hooks are being called
CONTEXT_LENGTH = 25  # of the listed context that was drawn last
N_COUNTERS = 26

# The bits of `Agents.roles`.
IS_PLAYER = 1
CAN_CHANGE = 2  # takes a turn in which the rule can change its rows
COMMITTED = 4
BORN_EMPTY = 8


StaticFlag = Literal[True] | None
"""True and None differ in type, so the compiler drops the branches for the other value."""


def static_flag(flag: bool) -> StaticFlag:
    return True if flag else None


class Config(NamedTuple):
    """How the game is played. Nothing here changes while the loop runs."""

    words_run_out: bool  # or else `n_words` grows as they are invented
    words_are_strings: bool  # of symbols
    starts_empty: bool  # whether some kind of agent is born without words
    shuffles_context: bool  # False if all is in view, and no hearer breaks ties by order
    relearning: bool
    noise: float
    object_shares: Floats  # the cumulative sum of the objects' weights; empty if they are equal
    anyone_stops_learning: bool = False
    stops_when_frozen: bool = False
    stops_at_consensus: bool = False
    is_setting_up: bool = False  # then a rule may write any count, even a committed agent's


class Lexicons(NamedTuple):
    """All agents' rows, and what is kept up to date so that no episode has to search them."""

    rows: Int32s  # agent x object x cell
    pool: Int32s  # the blocks of sparse rows
    first_owned: Int32s  # agent x word: an object for which it is strongest; empty unless needed
    strongest_sums: Int64s  # object x 2: over the players, of strongest word + 1 and of its square
    ever_held: Bools  # for each word


class Agents(NamedTuple):
    """What is known of each agent besides its rows."""

    roles: NDArray[np.uint8]  # the bits IS_PLAYER, CAN_CHANGE, COMMITTED and BORN_EMPTY
    kinds: Int32s  # each agent's, as a row of `options_by_kind`
    born: Int64s  # in episodes
    learns_until: Int64s  # in episodes
    feature_cells: Int64s  # agent x cell: the features' state; see feature_state.py
    cells_at_birth: Int64s  # a newborn's first cells. It takes over the rest with its place.


class Meanings(NamedTuple):
    """Read-only tables of objects and words. One is empty where the basic game's holds."""

    similarity: Floats = read_only(np.zeros((0, 0)))  # object x object
    utility: Floats = read_only(np.zeros((0, 0)))  # topic x guess
    word_costs: Floats = read_only(np.zeros(0))
    object_weights: Floats = read_only(np.zeros(0))
    need: Floats = read_only(np.zeros(0))  # each object's share of the topics
    contexts: Int64s = read_only(np.zeros((0, 0), np.int64))  # padded with NONE


class Situation(NamedTuple):
    """What agents heed, and the arrays in which they find it; see situation.py."""

    heeds_context: bool
    heeds_partner: bool
    heeds_groups: bool
    heeds_neighbors: bool
    now: Int64s
    groups: Int64s
    link_starts: Int64s  # as in `Links`, and so empty on a complete network
    link_ends: Int64s
    neighbors: Int64s


UNHEEDED = Situation._make([False] * 4 + [np.zeros(0, np.int64)] * 5)


class Game(NamedTuple):
    """The game that a rule's functions receive. Fields that are not listed here are private.

    Attributes:
        n_agents: The number of agents, P.
        n_objects: The number of objects, N.
        n_words: The number of words, H.
        context_size: The number of objects in view, C. Under `contexts`, the most.
        resolution: The sum of an object's counts, M.
        max_count: The highest count that a word can have.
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
    max_count: int
    stream: Stream

    config: Config
    lexicons: Lexicons
    agents: Agents
    meanings: Meanings
    situation: Situation
    counters: Int64s
    object_order: Int64s  # a permutation, whose first C objects are the context
    round_order: Int64s  # the speakers of the scheduler's current round

    # The compiler's backend reads these four by name.
    checked: StaticFlag  # whether indices are checked: always, but in the loop of our own rules
    sparse: StaticFlag
    situated: StaticFlag  # whether an episode has more to do than the basic one; see `situating`
    options_by_kind: Floats

    # These differ in type between rules. They come last, so that a function that does not read
    # them is compiled once for all rules.
    options: Any
    state: Any
    structure: Any


def configured(game: Game, **changes: Any) -> Game:
    """The same arrays under another `Config`."""
    return game._replace(config=game.config._replace(**changes))


def situating(meanings: Meanings, situation: Situation) -> dict[str, Any]:
    """These two fields of a `Game`, with `situated` to match."""
    is_told = situation.heeds_context or situation.heeds_partner
    is_situated = is_told or len(meanings.contexts) > 0 or len(meanings.utility) > 0
    return {"meanings": meanings, "situation": situation, "situated": static_flag(is_situated)}


def with_lexicons(game: Game, **changes: Any) -> Game:
    """The game with some arrays of its `Lexicons` replaced."""
    return game._replace(lexicons=game.lexicons._replace(**changes))


def without_rule(game: Game) -> Game:
    """The same type for every rule, for a function of ours that only works on rows."""
    return game._replace(checked=None, options=(), state=(), structure=())


def n_guesses(game: Game) -> int:
    """One for each episode and hearer."""
    return int(game.counters[EPISODES] + game.counters[FURTHER_HEARERS])


def guesses_and_successes(game: Game) -> tuple[int, int]:
    return n_guesses(game), int(game.counters[SUCCESSES])


def _row_width(n_words: int, sparse: bool) -> int:
    return CAPACITY + 1 if sparse else COUNTS + 2 * n_words


def bytes_needed(n_agents: int, n_objects: int, n_words: int, *, sparse: bool) -> int:
    """The size of `allocate`'s arrays at first, and of what the measures make of them."""
    per_row = 4 * _row_width(n_words, sparse) + 36 + (64 if sparse else 0)
    per_word = 40 if sparse else 4 * n_agents + 24 * n_objects
    return n_agents * (n_objects * per_row + 45) + n_words * per_word


def allocate(
    n_agents: int, n_objects: int, n_words: int, *, sparse: bool, owners: bool
) -> dict[str, Any]:
    """The sizes and arrays of a `Game` whose rows are all empty, by field."""
    rows = np.zeros((n_agents, n_objects, _row_width(n_words, sparse)), np.int32)
    rows[:, :, STRONGEST] = NONE
    counters = np.zeros(N_COUNTERS, np.int64)
    counters[NEXT_BIRTH] = NEVER
    return {
        "n_agents": n_agents,
        "n_objects": n_objects,
        "n_words": n_words,
        "stream": np.zeros(1, np.uint64),
        "lexicons": Lexicons(
            rows=rows,
            pool=np.zeros(0, np.int32),
            first_owned=np.full((n_agents if owners else 0, n_words), NONE, np.int32),
            strongest_sums=np.zeros((n_objects, 2), np.int64),
            ever_held=np.zeros(n_words, np.bool_),
        ),
        "agents": Agents(
            roles=np.zeros(n_agents, np.uint8),
            kinds=np.zeros(n_agents, np.int32),
            born=np.zeros(n_agents, np.int64),
            learns_until=np.full(n_agents, NEVER, np.int64),
            feature_cells=np.zeros((n_agents, 0), np.int64),
            cells_at_birth=np.zeros(0, np.int64),
        ),
        "counters": counters,
        "object_order": np.arange(n_objects, dtype=np.int64),
        "round_order": np.zeros(n_agents, np.int64),
        "sparse": static_flag(sparse),
    }
