"""Asking about a log that is valid as it stands, but probably means something else."""

import pandas as pd

from lexicon_abm._io.columns import choice
from lexicon_abm._io.file_errors import Answer, answer, name_columns
from lexicon_abm._io.table import Table

_SIDES = ["speaker", "word", "hearer", "reply"]
_OTHER_SIDES = ["hearer", "reply", "speaker", "word"]
_FEWEST_FAILURES = 10  # fewer may be repeated by chance


def _is_mirrored(log: pd.DataFrame, when: list[str]) -> pd.Series:
    own, mirrored = (pd.MultiIndex.from_frame(log[[*when, *s]]) for s in (_SIDES, _OTHER_SIDES))
    return pd.Series(own.isin(mirrored), log.index)


def _holds_for_the_pair(log: pd.DataFrame, flags: pd.Series) -> pd.Series:
    """Whether it holds in every row of the same two players."""
    is_ordered = log["speaker"] < log["hearer"]
    first = log["speaker"].where(is_ordered, log["hearer"])
    second = log["hearer"].where(is_ordered, log["speaker"])
    return flags.groupby([log["group"], first, second]).transform("all")


def _is_copied(log: pd.DataFrame, turns: pd.Series, when: list[str]) -> pd.Series:
    """Whether a speaker's first and second rows with a hearer are alike, and so on."""
    columns = ["group", "speaker", "hearer", "topic", "word", "guess", *when]
    return log[columns].assign(meeting=turns // 2).duplicated(keep=False)


def refuse_doubled_rows(table: Table, log: pd.DataFrame) -> None:
    """Ask if each meeting seems to be there twice, once from each player's side.

    Partners who agree repeat themselves, so only failures count as evidence.
    """
    has_rounds = "round" in table
    turns = log.groupby(["group", "speaker", "hearer"]).cumcount()
    has_failed = ~log["success"] & (log["word"] != log.get("reply", ""))
    if "reply" not in log:
        # With one object, a speaker who keeps to its word may well fail alike again and again.
        is_telling = has_rounds or log["topic"].nunique() > 1
        if not is_telling or has_failed.sum() < _FEWEST_FAILURES:
            return
        is_twice = _holds_for_the_pair(log, _is_copied(log, turns, ["round"] * has_rounds))
    elif has_rounds:
        is_twice = _is_mirrored(log, ["group", "round", "topic"])
    else:  # a pair's k-th row from one side would be its k-th from the other
        in_turn = _is_mirrored(log.assign(turn=turns), ["group", "turn", "topic"])
        is_twice = _holds_for_the_pair(log, in_turn)
    if is_twice[has_failed].mean() > 0.5:
        when = "if it has a row for each player"
        ways = [name_columns(when, "player", "partner", "role")]
        if "reply" in log:
            when += ", in place of speaker and hearer" * ("speaker" in table.given)
            ways = [
                answer(when, player=table.names_of("speaker"), partner=table.names_of("hearer"))
            ]
        if not has_rounds:
            ways.append(Answer("columns", None, "add a column round if they are two meetings"))
        table.refuse(
            is_twice & has_failed, "this meeting also has a row from the other's side", *ways
        )


def refuse_sorting_by_speaker(table: Table, log: pd.DataFrame) -> None:
    """Sheets that go player by player. Partners may well be in different rounds."""
    speakers = log.groupby("group")["speaker"]
    n_stretches = (log["speaker"] != speakers.shift()).sum()
    if n_stretches == speakers.nunique().sum() < len(log):
        turns = _turns(log)
        is_late = turns["round"] < turns.groupby(["group", "value"])["round"].cummax()
        table.refuse(is_late, "the rows are sorted by speaker: put them in playing order")


def _turns(log: pd.DataFrame) -> pd.DataFrame:
    """Two rows for each of the log's, with one of its players as `value`."""
    turns = log.melt(["group", "round"], ["speaker", "hearer"], ignore_index=False)
    return turns.sort_index(kind="stable")


def refuse_changes_of_group(table: Table, log: pd.DataFrame) -> None:
    """Ask if `group` seems to number the pairs of a round, as oTree's does, and not populations.

    Populations that merely reuse their players' ids have one id in two groups in the same round.
    """
    if choice(table.given, "players", ["per-group"]) or "group" not in table:
        return
    if "round" not in table:  # the k-th row with a pair's number would be of round k
        log = log.assign(round=log.groupby("group").cumcount())
    turns = _turns(log)
    members = turns.drop_duplicates(["group", "value"])
    if not (has_moved := members.duplicated("value")).any():
        return
    present = turns.drop_duplicates(["group", "round", "value"])
    is_doubtful = not present.duplicated(["round", "value"]).any()
    # Pairs' numbers within several sessions can have one id twice in a round too.
    if "round" in table:
        are_pairs = present.groupby(["group", "round"]).size().max() == 2
        is_doubtful |= are_pairs and members.groupby("group").size().max() > 2
    else:
        rows_alternate = (log["group"] != log["group"].shift()).sum() > log["group"].nunique()
        is_doubtful = rows_alternate and (is_doubtful or len(table.roles["group"]) > 1)
    if is_doubtful:
        when = "if it numbers the pairs of each round"
        not_a_group = answer(when, ignore=table.names_of("group"))
        if "group" in table.given:
            not_a_group = Answer("columns", None, f"take it out of group in `columns` {when}")
        table.refuse(
            has_moved,
            f"player {members['value'][has_moved].iloc[0]} changes "
            f"{'+'.join(table.names_of('group'))}, though a group is a separate population",
            not_a_group,
            answer("if one id in two groups is two people", players="per-group"),
        )
