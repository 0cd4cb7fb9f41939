"""The columns `sizes`, `unlogged`, `unrepeatable` and `tables`, which only a model's log has."""

import pandas as pd

from lexicon_abm._io.log_sizes import LogSizes
from lexicon_abm._io.table import Table
from lexicon_abm.features.log_limits import UNLOGGED, UNREPEATABLE

MODEL_COLUMNS = ("sizes", UNLOGGED, UNREPEATABLE, "tables")


def refuse_unlogged(table: Table, log: pd.DataFrame) -> None:
    if UNLOGGED not in log:
        return
    causes = log[UNLOGGED]
    is_first = ~log["group"].duplicated()
    table.refuse(
        causes != "",
        lambda at: (
            f"the log does not show the effect of {causes[at]} on the agents, so a fit would be "
            "wrong: log a run without that"
            + ("" if is_first[at] else f", or keep only the rows in which {UNLOGGED} is empty")
        ),
    )


def check_sizes(table: Table, log: pd.DataFrame, word_columns: list[str]) -> None:
    """Each population must be one run of a model, whole from its first episode."""
    if "sizes" not in log:
        return
    texts, groups = log["sizes"], log["group"]
    parsed = {text: LogSizes.parse(text) for text in texts.unique()}
    table.refuse(
        texts.isin([text for text, sizes in parsed.items() if sizes is None]),
        lambda at: f"sizes is {texts[at]!r}, which no model wrote: restore it, or drop the column",
    )
    table.refuse(
        texts != texts.groupby(groups).transform("first"),
        "sizes changes within a group: tell the runs apart in a column group",
    )
    steps = log["episode"] - log.groupby("group")["episode"].shift(fill_value=0)
    table.refuse(
        steps > 1,
        "episodes of the model are missing above this row, and agents learned from them: keep all "
        "from the first, with their column episode",
    )
    said = log.melt("group", log.columns.intersection(word_columns), ignore_index=False)
    n_used = said[said["value"] != ""].groupby("group")["value"].nunique()
    n_words = {text: sizes.n_words for text, sizes in parsed.items() if sizes and sizes.n_words}
    table.refuse(
        groups.map(n_used) > texts.map(n_words),
        "this group uses more words than sizes says: restore them, or drop that column",
    )


def sizes_of(population: pd.DataFrame) -> LogSizes | None:
    """The sizes of the model that wrote these rows; None in a log of people."""
    return LogSizes.parse(population["sizes"].iloc[0]) if "sizes" in population else None


def tables_of(log: pd.DataFrame) -> set[str]:
    """The arguments that `read_games` needs for this log of a model."""
    cells = log["tables"].unique() if "tables" in log and "sizes" in log else ()
    return {name for cell in cells for name in cell.split()}


def why_unrepeatable(log: pd.DataFrame) -> str | None:
    """Why agents who replay the log's meetings would not have the model's success."""
    causes = [cause for cause in log[UNREPEATABLE].unique() if cause] if UNREPEATABLE in log else []
    if not causes:
        return None
    return (
        f"under {causes[0]} the logged episodes may depend on what the agents knew, so that other "
        "agents cannot replay them: log a run without that"
    )
