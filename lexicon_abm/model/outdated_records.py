"""Flagging a checkpoint's collected data if a later release has fixed a fault that affects it.

The data are not repaired. A checkpoint's `game_version` is the `GAME_VERSION` that wrote it, a
number that is raised whenever a fix changes what a seed gives.
"""

import warnings
from pathlib import Path
from typing import Any

from lexicon_abm._jit.compiling import is_ours
from lexicon_abm._utils.errors import CorrectedResultsWarning
from lexicon_abm.simulation.corrections import StoredSetting, corrections_since
from lexicon_abm.simulation.describing import columns_of


def _as_stored(model: Any) -> StoredSetting:
    """The model's setting, as a store would describe it."""
    plan, collected = model.plan, model.datacollector.model_vars
    own = [kind for kind in (type(model), *model.population.classes) if not is_ours(kind)]
    built = {"agent_class": own[0] if own else None, "episodes_per_step": model.episodes_per_step}
    study = {
        "settings": {"": columns_of(plan.settings.as_dict() | built)},
        "model_class": None,  # since its settings are known
        "measures": list(collected),
        "times": [*collected["episodes"], model.episodes],
        "open_vocabularies": [""] if plan.words_never_run_out else [],
    }
    return StoredSetting("", study, {model.stop_reason})


def mark_outdated_records(model: Any, game_version: int, path: Path) -> None:
    """Rows that are collected from now on have no `correction`."""
    collector, since = model.datacollector, corrections_since(game_version)
    setting = _as_stored(model) if since else None
    if marks := "; ".join(one.mark for one in since if setting and one.touches(setting)):
        collector.add_column("correction", earlier=marks)
        if collector.earlier_agent_vars is not None:
            collector.earlier_agent_vars["correction"] = marks
    known = (one for one in collector.model_vars.get("correction", ()) if isinstance(one, str))
    if "correction" not in model.recording["model_reporters"] and (marks := next(known, "")):
        warnings.warn(
            f"{path} holds a run that an earlier release began, which has been corrected since: "
            f"{marks}. The column `correction` marks its rows. Play it again from its seed.",
            CorrectedResultsWarning,
            stacklevel=4,
        )
