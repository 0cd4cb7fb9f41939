"""From a plan to a `Game` whose rows are all empty."""

from typing import Any

import numpy as np

from lexicon_abm._jit.option_table import option_table
from lexicon_abm._utils.named_tuples import named_tuple
from lexicon_abm.game.declared_state import allocate_state
from lexicon_abm.game.state import UNHEEDED, Config, Game, allocate, situating
from lexicon_abm.simulation.plan import Plan


def _constants(plan: Plan) -> dict[str, Any]:
    """The fields that all runs share."""
    settings, rules = plan.settings, plan.rules
    order_matters = not all(rule.interpret.takes_any_order for rule in rules)
    return {
        "context_size": plan.context_size,
        "resolution": plan.resolution,
        "max_count": plan.max_count,
        "config": Config(
            words_run_out=not plan.words_never_run_out,
            words_are_strings=settings.symbols is not None,
            starts_empty=any(rule.starts_empty for rule in rules),
            shuffles_context=plan.context_size < plan.n_objects or order_matters,
            relearning=settings.relearning,
            noise=settings.noise,
            object_shares=np.zeros(0),
        ),
        **situating(plan.meanings, UNHEEDED),
        "checked": True,
        "options_by_kind": option_table([kind.options.values() for kind in plan.kinds]),
        "options": named_tuple(plan.kinds[0].options),
        "structure": named_tuple(plan.structure),
    }


def empty_game(plan: Plan, n_agents: int) -> Game:
    owners = any(rule.speak.tracks_owners for rule in plan.rules) and not plan.is_sparse
    arrays = allocate(n_agents, plan.n_objects, plan.n_words, sparse=plan.is_sparse, owners=owners)
    if len((of_features := plan.feature_state).of_a_newcomer):
        arrays["agents"] = arrays["agents"]._replace(
            feature_cells=np.tile(of_features.of_a_newcomer, (n_agents, 1)),
            cells_at_birth=of_features.of_a_newborn,
        )
    return Game(
        **arrays,
        **plan.cached("constants", lambda: _constants(plan)),
        state=allocate_state(n_agents, plan.layout),
    )
