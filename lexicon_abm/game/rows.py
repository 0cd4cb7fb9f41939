"""What rules are written with: reading and changing one agent's row for one object.

Compiled code has no bounds checks, so these functions check the indices that users' code gives.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at, out_of_line, rarely
from lexicon_abm._utils.arrays import Int32s
from lexicon_abm.game.bookkeeping import (
    find_strongest,
    finish_move,
    set_n_live,
    set_strongest,
    update_live_list,
)
from lexicon_abm.game.layout import clear, count_in, holds_sets, word_at, write_count, write_entry
from lexicon_abm.game.state import (
    COMMITTED,
    COUNTS,
    CUTOFF,
    EPISODES,
    FIRST_UNUSED,
    N_LIVE,
    NEEDS_RESIZE,
    NONE,
    STRONGEST,
    WORDS_INVENTED,
    Game,
)
from lexicon_abm.game.stream import below

if TYPE_CHECKING:
    from lexicon_abm.game.rule import Episode


@compilable
def row_of(game: Game, agent: int, obj: int) -> Int32s:
    if game.checked and rarely(not (0 <= agent < game.n_agents and 0 <= obj < game.n_objects)):
        raise IndexError("Agents are numbered below n_agents and objects below n_objects, from 0.")
    row: Int32s = game.lexicons.rows[at(agent), at(obj)]
    return row


@compilable
def words_so_far(game: Game) -> int:
    """`n_words`, plus any words just invented beyond it. It grows only between episodes."""
    return max(game.n_words, int(game.counters[FIRST_UNUSED]))


@compilable
def check_word(game: Game, word: int) -> None:
    if game.checked and rarely(not 0 <= word < words_so_far(game)):
        raise IndexError("Words are numbered from 0 to n_words - 1.")


@compilable
def age(game: Game, agent: int) -> int:
    """The episodes since the agent's birth. For a founder, those since the run began.

    Args:
        game: The game being played.
        agent: The agent's index.
    """
    row_of(game, agent, 0)  # checks the index
    return int(game.counters[EPISODES] - game.agents.born[agent])


@compilable
def count(game: Game, agent: int, obj: int, word: int) -> int:
    """The agent's count for an object and a word: how strongly it associates the two.

    Args:
        game: The game being played.
        agent: The agent's index.
        obj: The object's index.
        word: The word's index.
    """
    check_word(game, word)
    return count_in(game, row_of(game, agent, obj), word)


@compilable
def n_live(game: Game, agent: int, obj: int) -> int:
    """The number of words whose count for the object is above zero.

    Args:
        game: The game being played.
        agent: The agent's index.
        obj: The object's index.
    """
    return int(row_of(game, agent, obj)[N_LIVE])


@compilable
def live_word(game: Game, agent: int, obj: int, place: int) -> int:
    """One of the words whose count for the object is above zero.

    Args:
        game: The game being played.
        agent: The agent's index.
        obj: The object's index.
        place: From 0 to `n_live` - 1. When a word's count reaches zero, the last word takes its
            place, so loop backwards if you lower counts.
    """
    row = row_of(game, agent, obj)
    if game.checked and rarely(not 0 <= place < row[N_LIVE]):
        raise IndexError("Live words are numbered from 0 to n_live - 1.")
    return word_at(game, row, place)


@compilable
def _is_committed(game: Game, agent: int) -> bool:
    if game.config.is_setting_up or not game.config.anyone_stops_learning:
        return False
    return bool(game.agents.roles[at(agent)] & COMMITTED)


@compilable
def _change(game: Game, agent: int, obj: int, word: int, had: int, value: int) -> None:
    """Change a count from `had` to `value`."""
    row = game.lexicons.rows[at(agent), at(obj)]
    if value != had:
        if had:
            write_count(game, row, word, value)
        if had == 0 or value == 0:
            update_live_list(game, agent, obj, word, value)
        # In a tied row the cutoff is the highest count, and a new word up to it changes nothing.
        if not (had == 0 and row[STRONGEST] == NONE and value <= row[CUTOFF]):
            find_strongest(game, agent, obj)


@compilable
def _set(game: Game, agent: int, obj: int, word: int, value: int) -> None:
    _change(
        game, agent, obj, word, count_in(game, game.lexicons.rows[at(agent), at(obj)], word), value
    )


@compilable
def _shift_in_block(game: Game, agent: int, obj: int, source: int, target: int) -> None:
    out_of_line()
    row = game.lexicons.rows[at(agent), at(obj)]
    if source != target and count_in(game, row, source):
        _set(game, agent, obj, source, count_in(game, row, source) - 1)
        _set(game, agent, obj, target, count_in(game, row, target) + 1)


@compilable
def _shift(game: Game, agent: int, obj: int, source: int, target: int, revives: bool) -> None:
    """Move one unit of count. `revives` says whether the target's count may be 0."""
    check_word(game, source)
    check_word(game, target)
    row = row_of(game, agent, obj)
    if game.checked and _is_committed(game, agent):
        return
    has = count_in(game, row, target)
    if game.sparse:
        if has > 0 or revives:
            _shift_in_block(game, agent, obj, int(source), int(target))
        return
    # Arithmetic instead of branches: whether a unit moves is close to a coin toss. The rare cases
    # are put right afterwards.
    unit = int((has > 0) | revives)
    row[at(COUNTS + target)] = has + unit
    left = int(row[at(COUNTS + source)]) - unit
    row[at(COUNTS + source)] = left
    cutoff = row[CUTOFF]
    crossed = (has + unit == cutoff) | (left + 1 == cutoff) | (row[STRONGEST] == NONE)
    if rarely(crossed | (left <= 0) | (revives & (has == 0))):
        finish_move(game, agent, obj, source, target, has)


@compilable
def move(game: Game, agent: int, obj: int, source: int, target: int) -> None:
    """Move one unit of count from one word to another, unless either count is zero.

    Args:
        game: The game being played.
        agent: The agent's index.
        obj: The object's index.
        source: The word that loses a unit.
        target: The word that gains it. Under `relearning` its count may be zero.
    """
    _shift(game, agent, obj, source, target, game.config.relearning)


@compilable
def _count_one_more(game: Game, agent: int, obj: int, word: int) -> None:
    out_of_line()
    set_count(game, agent, obj, word, count(game, agent, obj, word) + 1)


@compilable
def swap(game: Game, agent: int, obj: int, old: int, new: int) -> None:
    """Count one word once less and another once more, as a memory of fixed size does.

    Unlike `move`, it can revive a word, so it needs `Rule(freezes=False)`.

    Args:
        game: The game being played.
        agent: The agent's index.
        obj: The object's index.
        old: The word that is forgotten, or `NONE` while the memory has room. If its count is
            zero, nothing changes.
        new: The word that takes its place. Its count may be zero.
    """
    _check_new_count(game, agent, obj, 1)
    if rarely(old == NONE):
        _count_one_more(game, agent, obj, new)
    else:
        _shift(game, agent, obj, old, new, True)


@compilable
def transfer(game: Game, agent: int, obj: int, source: int, target: int, balls: int) -> None:
    """Move several units of count from one word to another, so that the row keeps its sum.

    Unlike `move`, it can revive a word. A rule that lets it do so declares `freezes=False`.

    Args:
        game: The game being played.
        agent: The agent's index.
        obj: The object's index.
        source: The word that loses them.
        target: The word that gains them. Its count may be zero.
        balls: The number of units, a whole number from 0. At most the source's count is moved.
    """
    had, has = count(game, agent, obj, source), count(game, agent, obj, target)
    if game.checked and rarely(not (balls >= 0 and balls == int(balls))):
        raise ValueError("`transfer` moves a whole number of balls, from 0.")
    moved = min(int(balls), had)
    if source != target and moved and not (game.checked and _is_committed(game, agent)):
        row = game.lexicons.rows[at(agent), at(obj)]
        if has:
            write_count(game, row, target, has + moved)
        else:
            _check_may_revive(game)
            update_live_list(game, agent, obj, target, moved)
        write_count(game, row, source, had - moved)
        if had == moved:
            update_live_list(game, agent, obj, source, 0)
        if (
            row[STRONGEST] == NONE
            or (has < row[CUTOFF] <= has + moved)
            or (had - moved < row[CUTOFF] <= had)
        ):
            find_strongest(game, agent, obj)


@compilable
def _check_may_revive(game: Game) -> None:
    if game.checked and game.config.stops_when_frozen and not game.config.is_setting_up:
        raise ValueError("A rule that sets counts can revive a word: give it freezes=False.")


@compilable
def _check_new_count(game: Game, agent: int, obj: int, value: int) -> None:
    row_of(game, agent, obj)
    _check_may_revive(game)
    if game.checked and not (0 <= value <= game.max_count and value == int(value)):
        raise ValueError(
            "A count is a whole number from 0; where agents invent, to the resolution. Cap it at "
            "game.resolution, raise that setting, or give the rule invents=False."
        )


@compilable
def set_count(game: Game, agent: int, obj: int, word: int, value: int) -> None:
    """Set the agent's count for an object and a word, and leave its other counts as they are.

    This can revive a word, so it needs `Rule(freezes=False)`.

    Args:
        game: The game being played.
        agent: The agent's index.
        obj: The object's index.
        word: The word's index.
        value: A whole number from 0; where agents invent words, at most `resolution`.

    Example:
        >>> from lexicon_abm import LexiconModel, Rule
        >>> from lexicon_abm.rulekit import count, set_count
        >>> def tally(game, episode):
        ...     cell = episode.hearer, episode.topic, episode.heard
        ...     set_count(game, *cell, count(game, *cell) + 1)
        >>> rule = Rule(name="tally", learn_as_hearer=tally, starts_empty=True, invents=False)
        >>> model = LexiconModel(rule=rule, engine="python", rng=1)
        >>> model.play(10)
        >>> print(sum(agent.counts.sum() for agent in model.population))
        10
    """
    check_word(game, word)
    _check_new_count(game, agent, obj, value)
    if not (game.checked and _is_committed(game, agent)):
        _set(game, agent, obj, int(word), int(value))


@compilable
def needs_no_search(game: Game) -> bool:
    """Whether this is our own naming game with one object, in which rows need not be searched.

    There every count is 1, a speaker holds the word that it said, and a hearer who holds the word
    has guessed the topic.
    """
    if game.checked or not game.sparse:
        return False
    return holds_sets(game) and game.n_objects == 1


@compilable
def holds_word(game: Game, episode: Episode) -> bool:
    """Whether the word that was heard is live in the hearer's row for the topic.

    Args:
        game: The game being played.
        episode: The episode from which the agents are learning.
    """
    if needs_no_search(game) and episode.reply == NONE:
        return episode.guess == episode.topic
    return count(game, episode.hearer, episode.topic, episode.heard) > 0


@compilable
def add_word(game: Game, agent: int, obj: int, word: int) -> None:
    """Add a word to the agent's row for an object, with the count 1.

    The word must not be live there yet. It needs `Rule(freezes=False)`.

    Args:
        game: The game being played.
        agent: The agent's index.
        obj: The object's index.
        word: The word's index.
    """
    if game.checked:
        if count(game, agent, obj, word):
            raise ValueError("`add_word` takes a word that is not live: use `set_count`.")
        set_count(game, agent, obj, word, 1)
    else:
        _change(game, agent, obj, word, 0, 1)


@compilable
def keep_only(game: Game, agent: int, obj: int, word: int) -> None:
    """Set the object's counts to zero for all words but one. It needs `Rule(freezes=False)`.

    Args:
        game: The game being played.
        agent: The agent's index.
        obj: The object's index.
        word: The word that keeps its count.
    """
    kept = 1 if needs_no_search(game) else count(game, agent, obj, word)
    _check_new_count(game, agent, obj, kept)
    row = row_of(game, agent, obj)
    if row[N_LIVE] > int(kept > 0) and not (game.checked and _is_committed(game, agent)):
        clear(game, row)
        write_entry(game, row, 0, word, kept)
        set_n_live(game, agent, obj, 1 if kept else 0)
        set_strongest(game, agent, obj, word if kept else NONE, (kept + 1) // 2)


@compilable
def first_unused_word(game: Game) -> int:
    """The lowest word that nobody has held; `n_words` or more if there is none."""
    word = int(game.counters[FIRST_UNUSED])
    while word < game.n_words and game.lexicons.ever_held[word]:
        word += 1
    return word


@compilable
def invent(game: Game, agent: int, obj: int, value: int) -> int:
    """Give the object a word that nobody has held, and return it. For `Rule(starts_empty=True)`.

    If `n_words` was set and all words have been held, it takes a random one.

    Args:
        game: The game being played.
        agent: The agent's index.
        obj: The object's index.
        value: The new word's count.
    """
    out_of_line()
    _check_new_count(game, agent, obj, value)
    counters = game.counters
    counters[FIRST_UNUSED] = word = first_unused_word(game)
    if word >= game.n_words and game.config.words_run_out:
        word = below(game.stream, game.n_words)
    else:
        counters[WORDS_INVENTED] += 1
        if word >= game.n_words:
            counters[FIRST_UNUSED], counters[NEEDS_RESIZE] = word + 1, 1
        elif game.config.words_are_strings:  # consecutive ones would look alike
            word = below(game.stream, game.n_words)
            while game.lexicons.ever_held[word]:
                word = below(game.stream, game.n_words)
    if not _is_committed(game, agent):
        _set(game, agent, obj, word, int(value))
    elif word < game.n_words:
        game.lexicons.ever_held[word] = True
    return word
