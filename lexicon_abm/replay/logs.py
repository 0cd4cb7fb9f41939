"""Checking a log of episodes, and filling in what it leaves out."""

import pandas as pd

from lexicon_abm._io.columns import Columns
from lexicon_abm._io.file_errors import file_error
from lexicon_abm._io.table import Table
from lexicon_abm._io.table_files import Source
from lexicon_abm.replay import log_doubts
from lexicon_abm.replay.log_columns import (
    BY_PLAYER,
    SCRIPTED,
    WORD_COLUMNS,
    log_table,
    typed_columns,
)
from lexicon_abm.replay.model_logs import MODEL_COLUMNS, check_sizes, refuse_unlogged
from lexicon_abm.replay.player_rows import meetings_of_players

_ONLY_OBJECT = "object"
_IN_ORDER = "put the rows in playing order, and tell populations apart in a column group"
_COLUMN_ORDER = [
    *("group", "episode", "round", "speaker", "hearer", "context", "topic", "word", "heard"),
    *("guess", "abstained", "reply", "heard_back", "success", *SCRIPTED, *MODEL_COLUMNS),
]


def _refuse_mixed_games(table: Table, log: pd.DataFrame) -> None:
    answers = [role for role in ("guess", "abstained") if role in log]
    if "reply" in log and (answers or "role" in table):
        other = answers[0] if answers else "role"
        cause = f"reply is for naming at once, and {other} for speaker and hearer: keep one"
        raise file_error(table.path, None, cause)
    if "heard_back" in log and "reply" not in log:
        raise file_error(table.path, None, "a log with a column heard_back needs a column reply")


def _add_objects(table: Table, log: pd.DataFrame) -> None:
    if "topic" not in log:
        if "guess" in log and (log["guess"] != "").any():
            raise file_error(table.path, None, "a log with guesses needs a column topic")
        log["topic"] = _ONLY_OBJECT
    table.refuse(log["topic"] == "", "the topic is empty")
    mend = ""
    if "context" not in log:
        log["context"] = log["group"].map(log.groupby("group")["topic"].unique().map(tuple))
        mend = (
            ", which is all of the group's topics: add a column context, with the objects in view"
        )
    contexts = log["context"]
    table.refuse(contexts.map(len) > contexts.map(set).map(len), "an object is in view twice")
    for role in log.columns.intersection(["topic", "guess"]):
        pairs = zip(log[role].tolist(), contexts.tolist(), strict=True)
        is_outside = pd.Series([bool(name) and name not in seen for name, seen in pairs], log.index)
        if is_outside.any():
            at = is_outside.idxmax()
            cause = (
                f"the {role} {log[role][at]!r} is not in the context ({'; '.join(contexts[at])})"
            )
            raise file_error(table.path, at, cause + mend)


def _add_heard(table: Table, log: pd.DataFrame, heard: str, said: str) -> None:
    cells = log.get(heard, log[said])
    log[heard] = cells.mask(cells == "", log[said])
    is_from_nothing = (log[heard] != "") & (log[said] == "")
    table.refuse(is_from_nothing, f"{heard} is filled in, but there is no {said}")


def _add_abstentions(table: Table, log: pd.DataFrame, success: pd.Series | None) -> None:
    """An empty guess is a missing answer, unless the log says that the hearer abstained."""
    flags = log.get("abstained", pd.Series(None, log.index, object))
    log["abstained"] = abstained = flags.isin([True])
    has_guess, has_word = log["guess"] != "", log["word"] != ""
    table.refuse(abstained & has_guess, "abstained is TRUE, but there is a guess")
    table.refuse((has_guess | abstained) & ~has_word, "the hearer answers, but there is no word")
    if success is not None:
        has_choice = (log["context"].map(len) > 1) | abstained.any()
        table.refuse(
            has_word & ~has_guess & has_choice & success.isin([False]) & flags.isna(),
            "a failure with no guess may be a choice or a missing answer: in a column abstained, "
            "write TRUE if the hearer chose to make none, and FALSE if the answer is missing",
        )


def _add_answers(table: Table, log: pd.DataFrame) -> None:
    success = log.pop("success") if "success" in log else None
    _add_heard(table, log, "heard", "word")
    if "reply" in log:
        _add_heard(table, log, "heard_back", "reply")
        is_match = (log["heard"] == log["reply"]) & (log["heard_back"] == log["word"])
        log["success"] = is_match & (log["word"] != "") & (log["reply"] != "")
    else:
        if "guess" not in table or "topic" not in table:
            if success is None:
                raise file_error(table.path, None, "with one object, it needs a column success")
            is_open = success.isna() & (log["word"] != "")
            table.refuse(is_open, "success is empty: write TRUE or FALSE")
            log["guess"] = log["topic"].where(success.isin([True]), "")
        _add_abstentions(table, log, success)
        log["success"] = log["guess"] == log["topic"]
    if success is not None:
        by = "the word and the reply" if "reply" in log else "the topic and the guess"
        table.refuse(
            success.notna() & (success != log["success"]),
            lambda at: f"success is {str(success[at]).upper()}, which {by} contradict",
        )


def _add_episodes(table: Table, log: pd.DataFrame) -> None:
    """Rows with one number are a speaker and several hearers."""
    if "episode" not in log:
        log["episode"] = log.groupby("group").cumcount() + 1
        return
    steps = log.groupby("group")["episode"].diff()
    table.refuse(steps < 0, f"the episode is earlier than the one above: {_IN_ORDER}")
    shared = log[["speaker", "topic", "word", "speaker_scripted"]].assign(
        seen=log["context"].map(sorted).map(tuple)
    )
    differs = (shared != shared.groupby(log["group"]).shift()).any(axis=1) | ("reply" in log)
    table.refuse(
        (steps == 0) & (differs | log.duplicated(["group", "episode", "hearer"])),
        "this episode has a row above, and is not the same word to a further hearer: give it its "
        "own number, or call the column round",
    )


def _add_rounds(table: Table, log: pd.DataFrame) -> None:
    """Without a column, a row's round is how many episodes its speaker has been in."""
    if "round" not in log:
        sides = (log.assign(agent=log[side]) for side in ("speaker", "hearer"))
        turns = pd.concat(sides, ignore_index=True).groupby(["group", "agent"])["episode"]
        log["round"] = turns.rank(method="dense").to_numpy(int)[: len(log)]
        return
    steps = log.groupby(["group", "speaker"])["round"].diff()
    table.refuse(
        steps < 0, lambda at: f"player {log['speaker'][at]} has a later round above: {_IN_ORDER}"
    )


def read_log(source: Source, columns: Columns) -> tuple[pd.DataFrame, list[str], str]:
    """The completed log, its columns that describe populations, and how it was read."""
    table = log_table(source, columns)
    (log, labels), how = typed_columns(table), table.describe()
    _refuse_mixed_games(table, log)
    if is_by_player := table.layout is BY_PLAYER:
        log, n_left_out = meetings_of_players(table, log)
        how += (
            f"; rows without a partner or of unplayed rounds, which are left out: {n_left_out:,}"
            * bool(n_left_out)
        )
    speakers = log["speaker"]
    table.refuse(speakers == log["hearer"], lambda at: f"{speakers[at]} meets themselves")
    for role in SCRIPTED:
        log[role] = log[role].isin([True]) if role in log else False
    refuse_unlogged(table, log)
    _add_objects(table, log)
    _add_answers(table, log)
    _add_episodes(table, log)
    _add_rounds(table, log)
    check_sizes(table, log, WORD_COLUMNS)
    if "sizes" not in log:
        log_doubts.refuse_changes_of_group(table, log)
    if not is_by_player:
        if "round" in table:
            log_doubts.refuse_sorting_by_speaker(table, log)
        if not ("sizes" in log and "episode" in table):  # a model numbers each meeting once
            log_doubts.refuse_doubled_rows(table, log)
    return log.filter([*_COLUMN_ORDER, *labels]).reset_index(drop=True), labels, how
