"""Warning of stored runs that were played with a bug which a later release has fixed.

`simulation/corrections.py` lists those corrections, and the settings that each affects.
"""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping

import pandas as pd

from lexicon_abm._utils.errors import CorrectedResultsWarning, LexiconError
from lexicon_abm.experiments.runs import FAILED
from lexicon_abm.experiments.store import Store
from lexicon_abm.simulation.corrections import Correction, StoredSetting, corrections_since

_SETTINGS_NAMED = 5
_PLAY_AGAIN = "Play those settings again: sweep the study into a new folder."
_FIND_OUT = (
    "To find out, sweep the study into the same folder: that plays stored runs again, and either "
    "clears them or refuses."
)


def _stored_settings(store: Store) -> Iterator[StoredSetting]:
    """Each setting that has runs which did not fail, with their stop reasons."""
    study = store.manifest()["study"]
    stop_reasons: dict[str, set[str]] = defaultdict(set)
    for _, runs in store.parts(["setting", "stop_reason"]):
        for key, reason in runs.drop_duplicates().itertuples(index=False):
            if reason != FAILED:
                stop_reasons[key].add(reason)
    for key in study["settings"]:
        if key in stop_reasons:
            yield StoredSetting(key, study, stop_reasons[key])


def corrections_in(store: Store) -> dict[Correction, list[str]]:
    """Each correction that affects stored runs, with the keys of their settings."""
    since = corrections_since(store.manifest()["study"]["game_version"])
    settings = list(_stored_settings(store)) if since else []
    affected = {one: [setting.key for setting in settings if one.touches(setting)] for one in since}
    return {correction: keys for correction, keys in affected.items() if keys}


def _describe_settings(store: Store, keys: list[str]) -> str:
    """Settings by their keys, and by the parameters that vary in the study."""
    settings = store.manifest()["study"]["settings"]
    distinct = pd.DataFrame(settings.values()).nunique(dropna=False)
    varied = distinct.index[distinct > 1]
    names = []
    for key in keys[:_SETTINGS_NAMED]:
        cells = [f"{name} = {cell}" for name, cell in settings[key].items() if name in varied]
        names.append(f"{key} ({', '.join(cells)})" if cells else key)
    if len(keys) > _SETTINGS_NAMED:
        names.append(f"{len(keys) - _SETTINGS_NAMED:,} more")
    return ", ".join(names)


def _message(store: Store, affected: Mapping[Correction, list[str]]) -> str:
    lines = [f"{store.folder} was written by an earlier release, and has been corrected since."]
    for correction, keys in affected.items():
        verdict = "are affected" if correction.is_certain else "may be affected"
        rows = f"The rows whose `setting` is {_describe_settings(store, keys)}"
        lines.append(f"{rows} {verdict}: {correction.sentence}.")
    lines.append(_PLAY_AGAIN if any(one.is_certain for one in affected) else _FIND_OUT)
    return "\n".join(lines)


def refuse_if_corrected(store: Store) -> None:
    """Raise if stored runs are certainly affected, so that no new runs are mixed with them."""
    certain = {one: keys for one, keys in corrections_in(store).items() if one.is_certain}
    if certain:
        raise LexiconError(_message(store, certain))


def with_corrections(store: Store, table: pd.DataFrame) -> pd.DataFrame:
    """Warn of corrected rows, and mark them in a column, which outlasts the warning."""
    affected = corrections_in(store)
    if not affected:
        return table
    warnings.warn(_message(store, affected), CorrectedResultsWarning, stacklevel=3)
    sentences = defaultdict(list)
    for correction, keys in affected.items():
        for key in keys:
            sentences[key].append(correction.mark)
    cells = {key: "; ".join(several) for key, several in sentences.items()}
    return table.assign(correction=table["setting"].map(cells))
