"""A newborn's rows: M units of count, dealt uniformly at random over the H words."""

from lexicon_abm._jit.compiling import compilable, compiled_when_large
from lexicon_abm._jit.intrinsics import at, borrowed, out_of_line
from lexicon_abm._utils.arrays import Int32s
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm.game.bookkeeping import refresh_row, set_n_live, set_strongest
from lexicon_abm.game.layout import clear
from lexicon_abm.game.state import BORN_EMPTY, COUNTS, NONE, Game, without_rule
from lexicon_abm.game.stream import Stream, below, count_heads


@compilable
def _multinomial(stream: Stream, units: int, counts: Int32s, spare: Int32s) -> None:
    """Add a uniform multinomial draw to `counts`, in about M log₂(H) / 64 random numbers.

    Binomial draws split the units in halves, quarters and so on, over a power of two of slots. What
    falls on slots past the last word is dealt again, and the last few units go one by one. `spare`
    is working space.
    """
    n_words, n_slots = len(counts), 1
    while n_slots < n_words:
        n_slots *= 2
    while units > 8 * n_words:
        spare[0], width, units = units, n_slots // 2, 0
        while width:
            for low in range(0, n_words, 2 * width):
                upper = count_heads(stream, int(spare[at(low)]))
                spare[at(low)] -= upper
                if low + width < n_words:
                    spare[at(low + width)] = upper
                else:
                    units += upper
            width //= 2
        for word in range(n_words):
            counts[word] += spare[word]
    for _ in range(units):
        counts[at(below(stream, n_words))] += 1


@compilable
def _fill(game: Game, agent: int, obj: int) -> None:
    out_of_line()
    row, live_list, n_live = game.lexicons.rows[at(agent), at(obj)], COUNTS + game.n_words, 0
    _multinomial(game.stream, game.resolution, row[COUNTS:live_list], row[live_list:])
    for word in range(game.n_words):
        if row[at(COUNTS + word)] > 0:
            row[at(live_list + n_live)], game.lexicons.ever_held[word] = word, True
            n_live += 1
    refresh_row(game, agent, obj, n_live)


@compilable
def reset_row(game: Game, agent: int, obj: int) -> None:
    """Give the agent a newborn's row: empty or random, as its rule says."""
    clear(game, game.lexicons.rows[at(agent), at(obj)])
    if game.agents.roles[at(agent)] & BORN_EMPTY:
        set_n_live(game, agent, obj, 0)
        set_strongest(game, agent, obj, NONE, 0)
    else:
        _fill(game, agent, obj)


def _cost_per_row(game: Game) -> int:
    """In steps of Python, roughly: it decides whether compiling pays."""
    return game.resolution // 30 + 20 * game.n_words


@compiled_when_large(lambda game, first, last: (last - first) * _cost_per_row(game))
def _reset_rows(game: Game, first: int, last: int) -> None:
    game = borrowed(game)
    for index in range(first, last):
        reset_row(game, index // game.n_objects, index % game.n_objects)


def reset_rows_of(game: Game, agent: int) -> None:
    _reset_rows(without_rule(game), agent * game.n_objects, (agent + 1) * game.n_objects)


def fill_rows(game: Game) -> None:
    """Fill a new game's rows, returning to Python often enough for Ctrl-C."""
    n_rows, at_once = game.n_agents * game.n_objects, 1 + 10**7 // _cost_per_row(game)
    if n_rows <= at_once:  # a bar would take longer than a small game
        _reset_rows(without_rule(game), 0, n_rows)
        return
    with progress_bar(n_rows, "row", shown=False) as bar:
        for first in range(0, n_rows, at_once):
            _reset_rows(without_rule(game), first, last := min(first + at_once, n_rows))
            bar.update(last - first)
