"""One function for a turn in a mixed population: it calls that of the agent's kind."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at, with_options
from lexicon_abm.game.rule import Episode, Turns
from lexicon_abm.game.rule_state import OptionTypes, named_tuple
from lexicon_abm.game.state import Game

Turn = Callable[..., Any]


@compilable
def _the_agent(agent: int) -> int:
    return agent


@compilable
def _the_speaker(episode: Episode) -> int:
    return episode.speaker


@compilable
def _the_hearer(episode: Episode) -> int:
    return episode.hearer


def _either(kinds: tuple[int, ...], theirs: Turn, others: Turn, whose: Turn) -> Turn:
    @compilable
    def either(game: Game, *arguments: Any) -> Any:
        if game.agents.kinds[at(whose(arguments[0]))] in kinds:
            return theirs(game, *arguments)
        return others(game, *arguments)

    return either


def _with_its_options(turn: Turn, options: OptionTypes, whose: Turn) -> Turn:
    like = named_tuple({name: kind() for name, kind in options})

    @compilable
    def with_its_options(game: Game, *arguments: Any) -> Any:
        return turn(
            with_options(game, game.agents.kinds[at(whose(arguments[0]))], like), *arguments
        )

    return with_its_options


@cache
def by_kind(
    turns: tuple[Turn, ...], options: tuple[OptionTypes, ...], whose: Turn = _the_agent
) -> Turn:
    """Each kind's turn and options. `whose` finds the agent in the argument after the game."""
    if len(turns) == 1:
        return turns[0]
    ways = list(zip(turns, options, strict=True))
    first, *others = dict.fromkeys(ways)
    chosen = _with_its_options(*first, whose)
    for way in others:
        kinds = tuple(kind for kind, own in enumerate(ways) if own == way)
        chosen = _either(kinds, _with_its_options(*way, whose), chosen, whose)
    return chosen


def mixed(turns: Sequence[Turns], options: tuple[OptionTypes, ...]) -> Turns:
    whose = (_the_agent, _the_agent, _the_speaker, _the_hearer, _the_agent)
    each = zip(zip(*turns, strict=True), whose, strict=False)  # the topic is no kind's own
    return Turns._make((*(by_kind(own, options, who) for own, who in each), turns[0].choose_topic))
