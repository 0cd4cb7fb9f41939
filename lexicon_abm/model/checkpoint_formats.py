"""Reading a checkpoint of any format, as the present one."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from lexicon_abm._io import plain_data
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.limits import require_memory
from lexicon_abm.game.state import NONE

FORMAT = 5

_RENAMED_IN_5 = {
    "contact_order": "features.contacts.order",
    "edges_await_births": "features.edge_changes.awaits_births",
    "log": "features.log.rows",
    "log_names": "features.log.names",
    "log_limits": "features.log.limits",
    "time_averages": "features.time_averages.progress",
    "birth_schedule": "features.turnover.schedule",
}
_STATE_IN_5 = {
    "has_played": "features.rounds.state.has_played",
    "log_people": "features.log.state.person",
}


def _from_format_1(header: dict[str, Any], arrays: dict[str, Any]) -> None:
    """It counted the founders of each word, and kept one record of the agents for a step."""
    founding = np.full(arrays["n_live"].shape, NONE)
    for words, founders in zip(founding.T, arrays["founding"], strict=True):
        words[: founders.sum()] = np.repeat(np.arange(len(founders)), founders)
    arrays |= {"founding_words": founding, "condition_met": np.array(0)}
    header["agent_moments"] = []
    if header["agent_vars"] is not None:
        sizes, episodes = (
            header["agent_vars"].groupby("Step").size(),
            header["model_vars"]["episodes"],
        )
        known = episodes if len(episodes) == len(sizes) else [NONE] * len(sizes)
        header["agent_moments"] = list(
            zip(sizes.index.tolist(), known, sizes.tolist(), strict=True)
        )


def _from_format_2(header: dict[str, Any], arrays: dict[str, Any]) -> None:
    """It told code apart by its bytecode, which is not compared, and worked out the groups anew."""
    header |= {"chosen": [], "values": {}, "sources": {}, "first_graph": None, "nodes": None}
    header["next_agent_id"] = len(arrays["born"]) + 1
    arrays.pop("groups", None)
    arrays |= {"further_hearers": np.array(0), "agent_ids": np.arange(1, header["next_agent_id"])}


def _from_format_3(header: dict[str, Any], arrays: dict[str, Any]) -> None:
    """Births took place at once, so none is due, and their schedule follows from the settings."""
    arrays["begun"] = np.array(0)


def _from_format_4(header: dict[str, Any], arrays: dict[str, Any]) -> None:
    """Features saved their values under names of their own, in types of their own."""
    for values in (arrays, header["values"]):
        for old in values.keys() & _RENAMED_IN_5.keys():
            values[_RENAMED_IN_5[old]] = values.pop(old)
    for old in arrays.keys() & _STATE_IN_5.keys():
        arrays[_STATE_IN_5[old]] = arrays.pop(old).astype(np.int64)
    if "death_order" in arrays:
        arrays["features.turnover.state.rank"] = np.argsort(arrays.pop("death_order"))


_MIGRATIONS = {1: _from_format_1, 2: _from_format_2, 3: _from_format_3, 4: _from_format_4}


def read_checkpoint(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """Its header and its arrays."""
    with zipfile.ZipFile(path) as archive:
        require_memory(
            4 * sum(part.file_size for part in archive.infolist()),
            str(path),
            "use a larger machine",
        )
    with np.load(path, allow_pickle=False) as file:
        if file["format"] > FORMAT:
            raise LexiconError(f"{path} has a newer format: upgrade lexicon_abm to open it.")
        arrays = dict(file)
    header = plain_data.decode(json.loads(arrays.pop("header").tobytes()), {})
    for version in range(int(arrays["format"]), FORMAT):
        _MIGRATIONS[version](header, arrays)
    return header, arrays
