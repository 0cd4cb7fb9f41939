"""Kinds of agent, and the functions that call the right kind's in a mixed population."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at
from lexicon_abm._jit.option_table import with_options
from lexicon_abm._utils.named_tuples import named_tuple
from lexicon_abm.game.options import OptionTypes
from lexicon_abm.game.rule import Episode, Rule, Turns
from lexicon_abm.game.state import Game

Turn = Callable[..., Any]


class Kind(NamedTuple):
    """A rule with its speaker, hearer and options, for all agents or for one group."""

    rule: Rule  # with its speaker and hearer in place
    settings: dict[str, Any]  # those that make it, with no choice left open; None if unused

    @property
    def options(self) -> dict[str, Any]:
        """As the rule's functions read them."""
        stored = self.settings["rule_options"] or {}
        return {name: self.rule.option(name).in_game(value) for name, value in stored.items()}

    @property
    def option_types(self) -> OptionTypes:
        return tuple((name, self.rule.option(name)) for name in self.rule.options)


def example_options(types: OptionTypes) -> Any:
    """A named tuple of those types, for `with_options`."""
    return named_tuple({name: option.example for name, option in types})


@compilable
def _the_agent(agent: int) -> int:
    return agent


@compilable
def _the_speaker(episode: Episode) -> int:
    return episode.speaker


@compilable
def _the_hearer(episode: Episode) -> int:
    return episode.hearer


def _either(kinds: tuple[int, ...], theirs: Turn, others: Turn, agent_in: Turn) -> Turn:
    @compilable
    def either(game: Game, *arguments: Any) -> Any:
        if game.agents.kinds[at(agent_in(arguments[0]))] in kinds:
            return theirs(game, *arguments)
        return others(game, *arguments)

    return either


def _with_its_options(turn: Turn, options: OptionTypes, agent_in: Turn) -> Turn:
    like = example_options(options)

    @compilable
    def with_its_options(game: Game, *arguments: Any) -> Any:
        kind = game.agents.kinds[at(agent_in(arguments[0]))]
        return turn(with_options(game, kind, like), *arguments)

    return with_its_options


@cache
def by_kind(
    turns: tuple[Turn, ...], options: tuple[OptionTypes, ...], agent_in: Turn = _the_agent
) -> Turn:
    """One function that calls the turn of the agent's kind, with that kind's options.

    `agent_in` finds the agent in the argument after the game.
    """
    if len(turns) == 1:
        return turns[0]
    of_kinds = list(zip(turns, options, strict=True))
    first, *others = dict.fromkeys(of_kinds)  # kinds that differ only in values share a branch
    combined = _with_its_options(*first, agent_in)
    for other in others:
        kinds = tuple(kind for kind, own in enumerate(of_kinds) if own == other)
        combined = _either(kinds, _with_its_options(*other, agent_in), combined, agent_in)
    return combined


def mixed(turns: Sequence[Turns], options: tuple[OptionTypes, ...]) -> Turns:
    """The same for all of the kinds' turns. The choice of a topic is common to them."""
    speak, interpret, as_speaker, as_hearer, at_birth, choose_topic = zip(*turns, strict=True)
    return Turns(
        by_kind(speak, options),
        by_kind(interpret, options),
        by_kind(as_speaker, options, _the_speaker),
        by_kind(as_hearer, options, _the_hearer),
        by_kind(at_birth, options),
        choose_topic[0],
    )
