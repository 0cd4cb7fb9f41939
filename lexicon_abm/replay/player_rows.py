"""Making a row for each meeting from a row for each player, as oTree and Empirica write them."""

import pandas as pd

from lexicon_abm._io.cells.names import without_point
from lexicon_abm._io.columns import choice
from lexicon_abm._io.file_errors import answer
from lexicon_abm._io.table import Table

_SPEAKERS = {"speaker", "sender", "director", "describer"}
_HEARERS = {"hearer", "listener", "receiver", "matcher", "guesser"}
_OF_THE_MEETING = ("topic", "context", "success")  # either player's row may give these
_IN_A_POPULATION = "if the file has several sessions, name their column as group in `columns`"


def _refuse_other_partners(table: Table, rows: pd.DataFrame) -> None:
    """Raise if a player's partner has met somebody else in that round."""
    partners = rows.set_index(["group", "round", "player"])["partner"]
    theirs = partners.reindex(pd.MultiIndex.from_frame(rows[["group", "round", "partner"]]))
    theirs = pd.Series(theirs.fillna("").to_numpy(), rows.index)
    table.refuse(
        (theirs != "") & (theirs != rows["player"]),
        lambda at: (
            f"{rows['player'][at]} has the partner {rows['partner'][at]}, whose row in that round "
            f"has {theirs[at]}: check that player and partner hold the same kind of id. If each "
            "player counts rounds for themselves, ignore that column"
        ),
    )


def _meeting_numbers(table: Table, rows: pd.DataFrame) -> pd.Series:
    """The same number for the rows of one meeting. A player without a partner has one alone."""
    if "round" in rows:
        table.refuse(
            rows.duplicated(["group", "round", "player"]),
            lambda at: f"{rows['player'][at]} has a row for this round above: {_IN_A_POPULATION}",
        )
    if "partner" in rows:
        player, partner = rows["player"], rows["partner"]
        table.refuse(player == partner, lambda at: f"{player[at]} meets themselves")
        if "round" in rows:
            _refuse_other_partners(table, rows)
        # Without rounds, a pair's k-th row from one side is its k-th from the other.
        turn = rows.get("round", rows.groupby(["group", "player", "partner"]).cumcount())
        is_first = player < partner
        keys = [turn, player.where(is_first, partner), partner.where(is_first, player)]
    else:
        keys = [rows["round"], rows["pair"], rows["player"].where(rows["pair"] == "", "")]
    return rows.groupby([rows["group"], *keys], sort=False).ngroup()


def _without_unpaired(table: Table, rows: pd.DataFrame, meetings: pd.Series) -> pd.DataFrame:
    """The rows that are kept. Those of players who neither answered nor had a partner are not."""
    may_keep = "partner" in rows and "role" not in rows
    told = choice(table.given, "unpaired", ["skip", "keep", "scripted"] if may_keep else ["skip"])
    size = meetings.map(meetings.value_counts())
    has_answered = (rows.filter(["word", "guess", "reply"]) != "").any(axis=1)
    was_played = (size == 2) | has_answered.groupby(meetings).transform("any")
    is_alone = was_played & (size == 1)
    has_partner = rows.get("partner", rows.get("pair")) != ""
    if is_alone.any() and not told:
        ways = [answer("to leave them out", unpaired="skip")]
        if may_keep and (is_alone & has_partner).any():
            ways.append(answer("to play those that name a partner", unpaired="keep"))
            ways.append(
                answer("if those partners are bots, whom no fit scores", unpaired="scripted")
            )
        cause = f"this player's partner has no row, as for {is_alone.sum():,} of {len(rows):,} rows"
        if not (size > 1).any():
            cause = f"no two rows are of one meeting (check what {table.describe()} says)"
            ways = ways[1:] if "reply" in rows else []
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
        ways += [answer("if both name at once", ignore=table.names_of("role"))] * (
            "guess" not in table
        )
        raise table.ask("it is not known which role is the speaker's", *ways)
    return folded.isin(_SPEAKERS)


def _is_filled(cells: pd.Series) -> pd.Series:
    return cells.notna() & cells.map(lambda cell: cell not in ("", ()))


def _agreed(table: Table, what: str, own: pd.Series, other: pd.Series) -> pd.Series:
    """What either of two rows gives. Each player may see the context in another order."""
    is_own, is_other = _is_filled(own), _is_filled(other)
    ones, others = (side.map(sorted) if what == "context" else side for side in (own, other))
    table.refuse(
        is_own & is_other & (ones != others),
        lambda at: f"the {what} is {own[at]!r} here, but {other[at]!r} in the partner's row",
    )
    return own.where(is_own | ~is_other, other)


def _speakers_and_hearers(table: Table, rows: pd.DataFrame, meetings: pd.Series) -> pd.DataFrame:
    """Each hearer's row, with what the speaker's adds to it."""
    speaks = _speaks(table, rows["role"])
    n_speakers = speaks.groupby(meetings).transform("sum")
    table.refuse(n_speakers != 1, lambda at: f"this meeting has {n_speakers[at]} speakers")
    log = rows[~speaks]
    speakers = rows[speaks].set_axis(meetings[speaks]).loc[meetings[~speaks]].set_axis(log.index)
    shared = log.columns.intersection([*_OF_THE_MEETING, "word", "guess", "abstained"])
    log = log.assign(**{name: _agreed(table, name, log[name], speakers[name]) for name in shared})
    sides = {"speaker": speakers["player"], "speaker_scripted": speakers["scripted"]}
    return log.assign(**sides, hearer=log["player"], hearer_scripted=log["scripted"])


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
    is_bot = choice(table.given, "unpaired", ["skip", "keep", "scripted"]) == "scripted"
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
