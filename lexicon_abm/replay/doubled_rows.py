"""Refusing a log that has each meeting twice, once from each player's side.

Partners who agree repeat themselves, so only failures count as evidence.
"""

import pandas as pd

from lexicon_abm.replay.model_logs import Refuse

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


def refuse_doubled_rows(log: pd.DataFrame, has_rounds: bool, refuse: Refuse) -> None:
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
        mend = "" if has_rounds else ", or add a column round if they are two meetings"
        refuse(
            is_twice & has_failed,
            f"this meeting also has a row from the other's side: keep one of them{mend}",
        )
