"""Which methods of the agents are a user's, and what the run must know of them."""

from operator import attrgetter

import numpy as np

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.game.state import NONE, STRONGEST
from lexicon_abm.measures.tabulator import Overrides
from lexicon_abm.model.agent import METHODS, TURN_METHODS, LexiconAgent
from lexicon_abm.model.population import Population
from lexicon_abm.simulation.run_state import RunState

PLAYED_IN_PYTHON = TURN_METHODS | {"next_pair"}

_OWN = {name: getattr(LexiconAgent, name) for name in METHODS}
_methods_of = attrgetter(*_OWN)
_OUR_METHODS = _methods_of(LexiconAgent)


def methods_in(population: Population) -> set[str]:
    """The methods that some of the agents replace, in their class or on themselves."""
    changed: set[str] = set()
    for kind in population.classes:
        if _methods_of(kind) != _OUR_METHODS:
            changed |= {name for name, own in _OWN.items() if getattr(kind, name) is not own}
    if population.has_exceptions:
        changed |= METHODS & set().union(*map(vars, population))
    return changed


def _source_of_chances(agent: LexiconAgent, draw: str) -> str:
    """The "rule", "declared" or "unknown". A class that overrides the draw inherits none."""
    for members in (vars(agent), *map(vars, type(agent).__mro__)):
        if (chances := members.get(f"{draw}_chances")) is not None:
            return "rule" if chances is _OWN[f"{draw}_chances"] else "declared"
        if draw in members:
            break
    return "unknown"


def _own_choosers(population: Population, draw: str) -> Overrides | None:
    """The agents whose "speak" or "interpret" has other chances than their rule's."""
    sources = [_source_of_chances(agent, draw) for agent in population]
    agents = frozenset(index for index, source in enumerate(sources) if source != "rule")
    if not agents:
        return None
    chances = population.speak_chances if draw == "speak" else population.interpret_chances
    silent = type(population[sources.index("unknown")]).__name__ if "unknown" in sources else None
    drawing = (type(population[a]).__name__ for a in agents if population[a]._overrides(draw))
    return Overrides(
        agents, len(agents) == len(population), chances, silent, min(drawing, default=None)
    )


def admit(overridden: set[str], population: Population, run: RunState) -> None:
    speakers, hearers = (
        _own_choosers(population, draw) if overridden & {draw, f"{draw}_chances"} else None
        for draw in ("speak", "interpret")
    )
    heeds = frozenset(name for kind in population.classes for name in kind.heeds)
    run.set_overrides(PLAYED_IN_PYTHON & overridden, speakers, hearers, heeds)


def require_all_called(overridden: set[str]) -> None:
    """A user's turns may call the helpers, but our own step calls no agent's step."""
    uncalled = overridden & {"step"} if overridden & PLAYED_IN_PYTHON else overridden
    if uncalled:
        raise LexiconError(
            f"The model would never call the agents' own {min(uncalled)}(): override "
            f"{', '.join(sorted(TURN_METHODS))}, or call it from the model's step."
        )


def pass_on_counts(agent: LexiconAgent) -> None:
    """Refuse a setting's lexicon that the agent would not speak, unless its class takes it in."""
    if agent._overrides("adopt_counts"):
        agent.adopt_counts()
        return
    given = agent._game.lexicons.rows[agent.index, :, STRONGEST]
    if not agent._rule.keeps_counts:
        given = np.array([LexiconAgent.speak_chances(agent, o).argmax() for o in range(len(given))])
    if ((said := agent.lexicon) != given)[given != NONE].any():
        raise LexiconError(
            f"{type(agent).__name__} is given the words {given.tolist()} but would say "
            f"{said.tolist()}: define adopt_counts(self), which sets its own weights from "
            "self.counts."
        )
