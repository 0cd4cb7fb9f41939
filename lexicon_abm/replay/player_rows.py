"""Making a row for each meeting from a row for each player, as oTree and Empirica write them.

A *meeting* is the players who talk to each other in one round, and becomes one episode. A log's
`group` is an independent population, such as a session.
"""

import pandas as pd

from lexicon_abm._io.cells.names import without_point
from lexicon_abm._io.columns import choice
from lexicon_abm._io.file_errors import answer, name_columns
from lexicon_abm._io.table import Table

_SPEAKERS = {"speaker", "sender", "director", "describer"}
_HEARERS = {"hearer", "listener", "receiver", "matcher", "guesser"}
_OF_THE_MEETING = ("topic", "context", "success")  # either player's row may give these
_IN_A_POPULATION = "if the file has several sessions, name their column as group in `columns`"
_FEWEST_MEETINGS = 5  # from which it is no chance that none has two different words


def _in_that_round(rows: pd.DataFrame, key: str, value: str, wanted: str) -> pd.Series:
    """For each row, the `value` of the row of its round whose `key` is this row's `wanted`."""
    keys = ["group", "round", key]
    values = rows.drop_duplicates(keys).set_index(keys)[value]
    found = values.reindex(pd.MultiIndex.from_frame(rows[["group", "round", wanted]]))
    return pd.Series(found.fillna("").to_numpy(), rows.index, object)


def _complete_partners(table: Table, rows: pd.DataFrame) -> None:
    """Fill in a partner whom only the other side names. Raise if the two sides disagree."""
    named_by = _in_that_round(rows, "partner", "player", "player")
    rows["partner"] = rows["partner"].mask(rows["partner"] == "", named_by)
    theirs = _in_that_round(rows, "player", "partner", "partner")
    table.refuse(
        (theirs != "") & (theirs != rows["player"]),
        lambda at: (
            f"{rows['player'][at]} has the partner {rows['partner'][at]}, whose row in that round "
            f"has {theirs[at]}: check that player and partner hold the same kind of id. If each "
            "player counts rounds for themselves, ignore that column"
        ),
    )


def _require_equal_sides(table: Table, rows: pd.DataFrame) -> None:
    """Without rounds, one lost row would shift all later meetings of its pair."""
    sizes = rows.groupby(["group", "player", "partner"]).size()
    own, theirs = (
        sizes.reindex(pd.MultiIndex.from_frame(rows[["group", *sides]]), fill_value=0).to_numpy()
        for sides in (("player", "partner"), ("partner", "player"))
    )
    table.refuse(
        pd.Series((theirs > 0) & (own != theirs), rows.index),
        lambda at: (
            f"{rows['player'][at]} and {rows['partner'][at]} have different numbers of rows with "
            "each other, so these cannot be matched without their rounds"
        ),
        name_columns("", "round"),
    )


def _meeting_numbers(table: Table, rows: pd.DataFrame) -> pd.Series:
    """The same number for the rows of one meeting. A player without a partner has one alone."""
    if "round" in rows:
        table.refuse(
            rows.duplicated(["group", "round", "player"]),
            lambda at: (
                f"{rows['player'][at]} has a row for this round above: {_IN_A_POPULATION}. "
                "If rounds start again in each block, name both columns, as in round=block+round"
            ),
        )
    if "partner" in rows:
        table.refuse(rows["player"] == rows["partner"], "this player is their own partner")
        if "round" in rows:
            _complete_partners(table, rows)
        else:
            _require_equal_sides(table, rows)
        player, partner = rows["player"], rows["partner"]
        # Without rounds, a pair's k-th row from one side is its k-th from the other.
        turn = rows.get("round", rows.groupby(["group", "player", "partner"]).cumcount())
        is_first = player < partner
        keys = [turn, player.where(is_first, partner), partner.where(is_first, player)]
    else:
        keys = [rows["round"], rows["pair"], rows["player"].where(rows["pair"] == "", "")]
    return rows.groupby([rows["group"], *keys], sort=False).ngroup()


def _was_played(rows: pd.DataFrame, meetings: pd.Series, size: pd.Series) -> pd.Series:
    """Without any answer, a meeting counts only if it had two players, their roles and a topic."""
    was_set_up = size == 2
    if "topic" in rows:
        was_set_up &= (rows["topic"] != "").groupby(meetings).transform("any")
    if "role" in rows:
        was_set_up &= (rows["role"] != "").groupby(meetings).transform("all")
    has_answered = (rows.filter(["word", "guess", "reply"]) != "").any(axis=1)
    return was_set_up | has_answered.groupby(meetings).transform("any")


def _unpaired(table: Table) -> tuple[str | None, bool]:
    """What to do with a row whose partner has none; and whether it could be played at all."""
    may_keep = "partner" in table and "role" not in table
    ways = ["skip", "keep", "scripted"] if may_keep else ["skip"]
    return choice(table.given, "unpaired", ways), may_keep


def _without_unpaired(table: Table, rows: pd.DataFrame, meetings: pd.Series) -> pd.DataFrame:
    """The rows that are kept."""
    (told, may_keep), size = _unpaired(table), meetings.map(meetings.value_counts())
    was_played = _was_played(rows, meetings, size)
    is_alone = was_played & (size == 1)
    has_partner = rows.get("partner", rows.get("pair")) != ""
    bots = answer("if those partners are bots, whom no fit scores", unpaired="scripted")
    if not told and not (size > 1).any():
        cause = f"no two rows are of one meeting (check the kinds of id in {table.describe()})"
        table.refuse(is_alone, cause, *([bots] if may_keep and "reply" in rows else []))
    if not told:
        ways = [answer("to leave them out", unpaired="skip")]
        if may_keep and (is_alone & has_partner).any():
            ways += [answer("to play those that name a partner", unpaired="keep"), bots]
        cause = f"this player's partner has no row, as for {is_alone.sum():,} of {len(rows):,} rows"
        table.refuse(is_alone, cause, *ways)
    if "role" not in rows:
        table.refuse(
            was_played & (size > 2),
            lambda at: (
                f"this pair has {size[at]} players in its round: name the column of each one's "
                f"partner, or of their role, in `columns`; and {_IN_A_POPULATION}"
            ),
        )
    return rows[was_played & ~(is_alone & ((told == "skip") | ~has_partner))]


def _speaks(table: Table, roles: pd.Series) -> pd.Series:
    table.refuse(roles == "", "the role is empty")
    folded, told = roles.str.casefold(), table.given.get("speaker_is")
    if told:
        wanted = {without_point(name).casefold() for name in told}
        if absent := wanted - set(folded):
            raise table.ask(f"nobody has the role {min(absent)!r}: correct speaker_is in `columns`")
        return folded.isin(wanted)
    if not folded.isin(_SPEAKERS | _HEARERS).all():
        ways = [answer(speaker_is=name) for name in roles.unique()[:5]]
        if "guess" not in table:
            ways.append(answer("if both name at once", ignore=table.names_of("role")))
        raise table.ask("it is not known which role is the speaker's", *ways)
    return folded.isin(_SPEAKERS)


def _is_filled(cells: pd.Series) -> pd.Series:
    return cells.notna() & cells.map(lambda cell: cell not in ("", ()))


def _agreed(table: Table, what: str, own: pd.Series, other: pd.Series) -> pd.Series:
    """What either of two rows gives. Each player may see the context in another order."""
    is_own, is_other = _is_filled(own), _is_filled(other)
    ones, others = (side.map(sorted) if what == "context" else side for side in (own, other))
    is_optional = what in ("success", "reply")
    ways = [answer("to pass over it", ignore=table.names_of(what))] if is_optional else []
    table.refuse(
        is_own & is_other & (ones != others),
        lambda at: f"the {what} is '{own[at]}' here, but '{other[at]}' in the partner's row",
        *ways,
    )
    return own.where(is_own | ~is_other, other)


def _speakers_and_hearers(table: Table, rows: pd.DataFrame, meetings: pd.Series) -> pd.DataFrame:
    """Each hearer's row, with what the speaker's adds to it."""
    speaks = _speaks(table, rows["role"])
    n_speakers = speaks.groupby(meetings).transform("sum")
    table.refuse(n_speakers != 1, lambda at: f"this meeting has {n_speakers[at]} speakers")
    log = rows[~speaks]
    speakers = rows[speaks].set_axis(meetings[speaks]).loc[meetings[~speaks]].set_axis(log.index)
    is_reversed = (log["word"] != "") & (speakers["word"] == "")
    if "guess" in log:
        is_reversed |= (speakers["guess"] != "") & (log["guess"] == "") & (log["word"] == "")
    table.refuse(
        is_reversed,
        "the hearer has the word or the speaker the guess: check that role and speaker_is in "
        "`columns` say who spoke in each round",
    )
    shared = log.columns.intersection([*_OF_THE_MEETING, "word", "guess", "abstained"])
    log = log.assign(**{name: _agreed(table, name, log[name], speakers[name]) for name in shared})
    sides = {"speaker": speakers["player"], "speaker_scripted": speakers["scripted"]}
    return log.assign(**sides, hearer=log["player"], hearer_scripted=log["scripted"])


def _require_two_speakers(table: Table, words: pd.Series, replies: pd.Series) -> None:
    """A speaker's word may stand in one row, or be copied into both."""
    has_both = (words != "") & (replies != "")
    is_copied = (words == replies)[has_both].all() and words[has_both].nunique() > 1
    if len(words) >= _FEWEST_MEETINGS and (is_copied or not has_both.any()):
        raise table.ask(
            "no meeting has two different words, as if only one player spoke",
            name_columns("if the other guessed", "role", "topic", "guess"),
        )


def _naming_at_once(table: Table, rows: pd.DataFrame, meetings: pd.Series) -> pd.DataFrame:
    """Each meeting's first row, with the second's word as its reply."""
    is_second = meetings.duplicated()
    log = rows[~is_second]
    second = rows[is_second].set_axis(meetings[is_second]).reindex(meetings[~is_second])
    second = second.set_axis(log.index)
    has_row = second["player"].notna()
    # Where the partner has no row, the player's own stands in.
    second = second.where(has_row, log.assign(word="", reply="", player=log.get("partner")), axis=0)
    shared = log.columns.intersection(_OF_THE_MEETING)
    log = log.assign(**{name: _agreed(table, name, log[name], second[name]) for name in shared})
    reply = second["word"]
    if "reply" in rows:
        reply = _agreed(table, "reply", log["reply"], reply)
        log["word"] = _agreed(table, "word", log["word"], second["reply"])
    _require_two_speakers(table, log["word"], reply)
    is_bot = _unpaired(table)[0] == "scripted"
    sides = {
        "hearer": second["player"],
        "hearer_scripted": second["scripted"].where(has_row, is_bot),
    }
    return log.assign(**sides, reply=reply, speaker=log["player"], speaker_scripted=log["scripted"])


def meetings_of_players(table: Table, all_rows: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """The log with a row for each speaker and hearer, in playing order; and the rows left out."""
    meetings = _meeting_numbers(table, all_rows)
    rows = _without_unpaired(table, all_rows, meetings)
    if rows.empty:
        raise table.ask("it has no meeting of two players")
    if "speaker_is" in table.given and "role" not in rows:
        raise table.ask("speaker_is in `columns` needs a column role")
    meetings = meetings[rows.index]
    rows = rows.assign(scripted=rows.get("scripted", False))
    # Meetings are numbered by their first rows.
    order = pd.DataFrame(
        {"group": rows["group"].factorize()[0], "round": rows.get("round", 0)}, rows.index
    )
    order = order.assign(meeting=meetings).sort_values(["group", "round", "meeting"], kind="stable")
    if "round" not in rows or "rounds" in table.given:
        lines = pd.Series(order.index, order.index)
        table.refuse(
            lines.groupby([rows["group"], rows["player"]]).diff() < 0,
            "the rows are not in playing order: sort them, or give each round its number",
        )
    pair_up = _speakers_and_hearers if "role" in rows else _naming_at_once
    log = pair_up(table, rows, meetings)
    log = log.loc[order.index[order.index.isin(log.index)]]
    log["episode"] = (~meetings[log.index].duplicated()).groupby(log["group"]).cumsum()
    own = ["player", "partner", "pair", "role", "scripted"]
    return log.drop(columns=log.columns.intersection(own)), len(all_rows) - len(rows)
