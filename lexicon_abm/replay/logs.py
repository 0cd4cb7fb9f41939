"""Reading and checking a log of episodes, from a file or a DataFrame."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from lexicon_abm._io.cells import MISSING, TRUTH
from lexicon_abm._io.columns import Columns, Layout, advice, checked_columns, plain
from lexicon_abm._io.table_files import Table, parse_table
from lexicon_abm._io.text_files import file_error, format_of, read_bytes, read_text
from lexicon_abm._utils.checks import look_alikes
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.replay.doubled_rows import refuse_doubled_rows
from lexicon_abm.replay.model_logs import MODEL_COLUMNS, Refuse, check_sizes, refuse_unlogged

_SCRIPTED = ("speaker_scripted", "hearer_scripted")
_OPTIONAL = (
    "group",
    "condition",
    "episode",
    "round",
    "context",
    "topic",
    "heard",
    "guess",
    "reply",
    "heard_back",
    "abstained",
)
LAYOUT = Layout(
    {role: (role,) for role in ("speaker", "hearer", "word")},
    {role: (role,) for role in (*_OPTIONAL, "success", *_SCRIPTED, *MODEL_COLUMNS)} | {"keep": ()},
    several=["context", "group", "keep"],
)
WORD_COLUMNS = ["word", "reply", "heard", "heard_back"]  # in the order of `EpisodeArrays.moves`
_ONLY_OBJECT = "object"
_IN_ORDER = "put the rows in playing order, and tell populations apart in a column group"
_MAYBE_NO_ANSWER = r"na|Na|[-\u2013\u2014?]"
_ESCAPED = r"^'(?=[=+\-@])"  # as our CSV files keep a name from becoming a formula


def _as_text(cell: Any) -> str:
    if pd.api.types.is_list_like(cell):
        return "".join(f"{_as_text(name)};" for name in cell)
    if pd.isna(cell):
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _text_of(source: pd.DataFrame | Path) -> str:
    """Every log goes through the one reader of tables. A row's line is then its number + 1."""
    if isinstance(source, Path):
        if format_of(source) != ".parquet":
            return read_text(source)
        try:
            source = pd.read_parquet(io.BytesIO(read_bytes(source)))
        except (ValueError, OSError) as error:
            if isinstance(error, LexiconError):
                raise
            raise file_error(source, None, "this is not a Parquet file") from None
    return str(source.astype(object).map(_as_text).to_csv(index=False, lineterminator="\n"))


def _names(cells: pd.Series) -> pd.Series:
    return (
        cells.str.normalize("NFC")
        .str.replace(_ESCAPED, "", regex=True)
        .mask(cells.isin(MISSING), "")
    )


def _contexts(table: Table, topics: pd.Series) -> pd.Series:
    if len(places := table.roles["context"]) > 1:
        listed = table.cells[places].apply(_names).apply(tuple, axis=1)
    else:
        cells = _names(table["context"])
        is_punctuated = cells.str.contains("[;,|]")
        separator = "[;,|]" if not topics.str.contains("[,|]").any() else ";"
        is_one = is_punctuated | (cells == topics)
        listed = cells.str.split(separator, regex=True).where(is_one, cells.str.split())
    return listed.map(lambda names: tuple(filter(None, map(str.strip, names))))


def _flags(table: Table, role: str, refuse: Refuse) -> pd.Series:
    """None where a cell is empty."""
    cells = _names(table[role])
    flags = cells.str.casefold().map(TRUTH)
    refuse(flags.isna() & (cells != ""), lambda at: f"{role} is {cells[at]!r}: write TRUE or FALSE")
    return flags


def _with_known_roles(table: Table) -> Table:
    table.require()
    for place in table.unused:
        is_row_number = bool(table.headings) and table.headings[place] == ""
        if not is_row_number:
            name = table.name(place)
            roles = [role for role in LAYOUT.roles if role not in ("keep", *MODEL_COLUMNS)]
            raise file_error(
                table.path,
                max(1, int(table.cells.index[0]) - 1),
                f"the column {name!r} is unknown: rename it to one of {', '.join(roles)}, or add "
                f"{advice(ignore=name)}, or {advice(keep=name)} if it describes groups",
            )
    answers = [role for role in ("guess", "abstained") if role in table.roles]
    if "reply" in table.roles and answers:
        cause = f"reply is for naming at once, and {answers[0]} for speaker and hearer: keep one"
        raise file_error(table.path, None, cause)
    if "heard_back" in table.roles and "reply" not in table.roles:
        raise file_error(table.path, None, "a log with a column heard_back needs a column reply")
    if "topic" not in table.roles and "context" in table.roles:
        raise file_error(table.path, None, "a log with a column context needs a column topic")
    success_will_do = "success" in table.roles and "topic" not in table.roles  # with one object
    if not ("reply" in table.roles or "guess" in table.roles or success_will_do):
        cause = "it needs a column guess for the hearer's object, or reply for the hearer's word"
        raise file_error(table.path, None, cause)
    return table


def _refuse_look_alikes(log: pd.DataFrame, refuse: Refuse) -> None:
    """A spreadsheet capitalises unasked, which would make two people of one, or two words."""
    for roles in (["group"], ["condition"], ["speaker", "hearer"], ["topic"], WORD_COLUMNS):
        cells = log[log.columns.intersection(roles)]
        if pair := look_alikes(dict.fromkeys(cells.to_numpy().ravel()), any_case=True):
            first, second = pair
            cause = f"{first!r} and {second!r} look alike: spell them the same, or more differently"
            refuse((cells == second).any(axis=1), cause)


def _add_objects(table: Table, log: pd.DataFrame, refuse: Refuse) -> None:
    if "topic" not in log:
        if "guess" in log and (log["guess"] != "").any():
            raise file_error(table.path, None, "a log with guesses needs a column topic")
        log["topic"] = _ONLY_OBJECT
    refuse(log["topic"] == "", "the topic is empty")
    if "context" in table.roles:
        log["context"] = _contexts(table, log["topic"])
    else:
        objects = log.groupby("group")["topic"].unique().map(tuple)
        log["context"] = log["group"].map(objects)
    contexts = log["context"]
    refuse(contexts.map(len) > contexts.map(set).map(len), "an object is in view twice")
    for role in log.columns.intersection(["topic", "guess"]):
        names = log[role]
        outside = [
            bool(name) and name not in seen for name, seen in zip(names, contexts, strict=True)
        ]
        refuse(
            pd.Series(outside, log.index),
            lambda at, role=role: (  # type: ignore[misc]
                f"the {role} {log[role][at]!r} is not in the context ({'; '.join(contexts[at])})"
            ),
        )


def _add_heard(log: pd.DataFrame, heard: str, said: str, refuse: Refuse) -> None:
    cells = log.get(heard, log[said])
    log[heard] = cells.mask(cells == "", log[said])
    refuse((log[heard] != "") & (log[said] == ""), f"{heard} is filled in, but there is no {said}")


def _add_abstentions(
    table: Table, log: pd.DataFrame, success: pd.Series | None, refuse: Refuse
) -> None:
    """An empty guess is a missing answer, unless the log says that the hearer abstained."""
    if "abstained" in table.roles:
        flags = _flags(table, "abstained", refuse)
    else:
        flags = pd.Series(None, log.index, object)
    log["abstained"] = flags.isin([True])
    has_guess, has_word = log["guess"] != "", log["word"] != ""
    refuse(log["abstained"] & has_guess, "abstained is TRUE, but there is a guess")
    refuse((has_guess | log["abstained"]) & ~has_word, "the hearer answers, but there is no word")
    if success is not None:
        has_choice = (log["context"].map(len) > 1) | log["abstained"].any()
        refuse(
            has_word & ~has_guess & has_choice & success.isin([False]) & flags.isna(),
            "a failure with no guess may be a choice or a missing answer: in a column abstained, "
            "write TRUE if the hearer chose to make none, and FALSE if the answer is missing",
        )


def _add_answers(table: Table, log: pd.DataFrame, refuse: Refuse) -> None:
    success = _flags(table, "success", refuse) if "success" in table.roles else None
    for role in log.columns.intersection(WORD_COLUMNS):
        refuse(
            log[role].str.fullmatch(_MAYBE_NO_ANSWER),
            f"the {role} may stand for no answer: empty the cell, or spell a real word otherwise",
        )
    _add_heard(log, "heard", "word", refuse)
    if "reply" in log:
        _add_heard(log, "heard_back", "reply", refuse)
        is_match = (log["heard"] == log["reply"]) & (log["heard_back"] == log["word"])
        log["success"] = is_match & (log["word"] != "") & (log["reply"] != "")
    else:
        if "guess" not in table.roles or "topic" not in table.roles:
            if success is None:
                raise file_error(table.path, None, "with one object, it needs a column success")
            refuse(success.isna() & (log["word"] != ""), "success is empty: write TRUE or FALSE")
            log["guess"] = log["topic"].where(success.isin([True]), "")
        _add_abstentions(table, log, success, refuse)
        log["success"] = log["guess"] == log["topic"]
    if success is not None:
        by = "the word and the reply" if "reply" in log else "the topic and the guess"
        refuse(
            success.notna() & (success != log["success"]),
            lambda at: f"success is {table['success'][at]}, which {by} contradict",
        )


def _add_episodes(table: Table, log: pd.DataFrame, refuse: Refuse) -> None:
    """Rows with one number are a speaker and several hearers."""
    if "episode" not in table.roles:
        log["episode"] = log.groupby("group").cumcount() + 1
        return
    log["episode"] = table.numbers("episode", table["episode"])
    steps = log.groupby("group")["episode"].diff()
    refuse(steps < 0, f"the episode is earlier than the one above: {_IN_ORDER}")
    shared = log[["speaker", "topic", "word", "speaker_scripted"]].assign(
        seen=log["context"].map(sorted).map(tuple)
    )
    differs = (shared != shared.groupby(log["group"]).shift()).any(axis=1) | ("reply" in log)
    refuse(
        (steps == 0) & (differs | log.duplicated(["group", "episode", "hearer"])),
        (
            "this episode has a row above, and is not the same word to a further hearer: give it "
            "its own number, or call the column round"
        ),
    )


def _add_rounds(table: Table, log: pd.DataFrame, refuse: Refuse) -> None:
    """Without a column, a row's round is how many episodes its speaker has been in."""
    if "round" not in table.roles:
        sides = (log.assign(agent=log[side]) for side in ("speaker", "hearer"))
        turns = pd.concat(sides, ignore_index=True).groupby(["group", "agent"])["episode"]
        log["round"] = turns.rank(method="dense").to_numpy(int)[: len(log)]
        return
    log["round"] = table.numbers("round", table["round"])
    refuse((log["round"] < 0) | (log["round"] % 1 > 0), "a round is a whole number")
    log["round"] = log["round"].astype(int)
    if log["round"].min() == 0:
        log["round"] += 1
    steps = log.groupby(["group", "speaker"])["round"].diff()
    refuse(steps < 0, lambda at: f"{log['speaker'][at]} has a later round above: {_IN_ORDER}")
    _refuse_sorting_by_speaker(log, refuse)


def _refuse_sorting_by_speaker(log: pd.DataFrame, refuse: Refuse) -> None:
    """Sheets that go player by player. Partners may well be in different rounds."""
    turns = log.melt(["group", "round"], ["speaker", "hearer"], ignore_index=False).sort_index()
    is_late = turns["round"] < turns.groupby(["group", "value"])["round"].cummax()
    speakers = log.groupby("group")["speaker"]
    n_stretches = (log["speaker"] != speakers.shift()).sum()
    n_speakers = speakers.nunique().sum()
    if n_stretches == n_speakers and n_speakers < len(log):
        refuse(is_late, "the rows are sorted by speaker: put them in playing order")


def read_log(source: pd.DataFrame | Path, columns: Columns) -> tuple[pd.DataFrame, list[str], str]:
    """The completed log, its columns that describe populations, and how it was read."""
    path = source if isinstance(source, Path) else Path("The log")
    given = checked_columns(columns, LAYOUT.keys)
    table = _with_known_roles(parse_table(path, _text_of(source), LAYOUT, given))

    def refuse(faulty: pd.Series, cause: str | Callable[[Any], str]) -> None:
        if faulty.any():
            line = faulty.idxmax()
            raise file_error(path, line, cause if isinstance(cause, str) else cause(line))

    named = ["group", "condition", "speaker", "hearer", "topic", "word", "heard", "guess", "reply"]
    named += ["heard_back", *MODEL_COLUMNS]
    log = pd.DataFrame({role: _names(table[role]) for role in named if role in table.roles})
    if "group" not in log:
        log.insert(0, "group", "1")
    labels = ["condition"] if "condition" in log else []
    for place in table.roles.get("keep", ()):
        name = table.name(place)
        if plain(name) in map(plain, LAYOUT.roles):
            raise table.ask(f"{name} is the name of a role: rename the column to keep it")
        log[name] = table.cells[place]
        labels.append(name)
    for role in ("group", "speaker", "hearer", *labels):
        refuse(log[role] == "", f"the {role} is empty")
    for name in labels:
        differs = log[name] != log.groupby("group")[name].transform("first")
        refuse(differs, f"{name} changes within a group")
    refuse(log["speaker"] == log["hearer"], lambda at: f"{log['speaker'][at]} meets themselves")
    for role in _SCRIPTED:
        log[role] = _flags(table, role, refuse).isin([True]) if role in table.roles else False
    refuse_unlogged(log, refuse)
    _refuse_look_alikes(log, refuse)
    _add_objects(table, log, refuse)
    _add_answers(table, log, refuse)
    _add_episodes(table, log, refuse)
    _add_rounds(table, log, refuse)
    check_sizes(log, WORD_COLUMNS, refuse)
    if not ("sizes" in log and "episode" in table.roles):  # a model numbers each meeting once
        refuse_doubled_rows(log, "round" in table.roles, refuse)
    return log.reset_index(drop=True), labels, table.describe()
