"""The columns of a log of games, in either of its layouts, and the types of their cells."""

import re
from collections.abc import Collection

import pandas as pd

from lexicon_abm._io.cells.lists import literal_list, without_brackets
from lexicon_abm._io.cells.names import first_lines, respelled, without_point
from lexicon_abm._io.cells.numbers import are_numbers
from lexicon_abm._io.columns import (
    Columns,
    Given,
    Layout,
    checked_columns,
    choice,
    plain,
    refuse_other_keys,
)
from lexicon_abm._io.csv_writer import unescaped
from lexicon_abm._io.file_errors import Answer, Doubts, answer, name_columns
from lexicon_abm._io.table import Table
from lexicon_abm._io.table_files import Source, has_header, parse_table
from lexicon_abm.replay.model_logs import MODEL_COLUMNS

WORD_COLUMNS = ["word", "reply", "heard", "heard_back"]  # in the order of `EpisodeArrays.moves`
SCRIPTED = ("speaker_scripted", "hearer_scripted")


def _by_name(*roles: str) -> dict[str, tuple[str, ...]]:
    return {role: (role,) for role in roles}


_OPTIONS = ("rounds", "players", "no_answer", "names", "decimal")
_PLAYER = Layout({"player": ("player", "player id", "participant.code")})
BY_MEETING = Layout(
    _by_name("speaker", "hearer", "word"),
    _by_name("group", "condition", "episode", "round", "context", "topic", "heard", "guess")
    | _by_name("reply", "heard_back", "abstained", "success", *SCRIPTED, *MODEL_COLUMNS)
    | {"keep": ()},
    several=["context", "group", "round", "keep"],
    options=_OPTIONS,
)
BY_PLAYER = Layout(  # the longer headings are oTree's and Empirica's
    {**_PLAYER.required, **_by_name("word")},
    {
        "partner": ("partner", "partner id"),
        "pair": ("pair", "group.id_in_subsession"),
        "group": ("group", "session.code", "game id"),
        "round": ("round", "subsession.round_number", "round id"),
        "role": ("role", "player.role"),
        **_by_name("condition", "context", "topic", "guess", "reply", "abstained", "success"),
        **_by_name("scripted"),
        "keep": (),
    },
    ranked=["round"],
    several=["context", "group", "round", "keep"],
    options=(*_OPTIONS, "speaker_is", "unpaired"),
)
_KINDS_OF_NAMES = (
    ["group"],
    ["condition"],
    ["pair"],
    ["role"],
    ["speaker", "hearer", "player", "partner"],
    WORD_COLUMNS,
    ["topic", "guess"],  # last, since the contexts' objects join them
)
_FLAGS = ("success", "abstained", "scripted", *SCRIPTED)
_MAYBE_NO_ANSWER = re.compile(r"na|Na|None|null|NULL|undefined|[-\u2013\u2014?]")


def _layout_of(source: Source, given: Given) -> Layout:
    if given.keys() & {"player", "partner", "pair"}:
        return BY_PLAYER
    sides = Layout(_by_name("speaker", "hearer"))
    has_sides = given.keys() & sides.required or has_header(source, sides, {})
    return BY_PLAYER if not has_sides and has_header(source, _PLAYER, {}) else BY_MEETING


def _about_needed_columns(table: Table) -> Doubts:
    """Those that the layout cannot list as required, since others may stand in for them."""
    roles, doubts = {*table.roles, *table.rivals}, dict[str, list[Answer]]()
    is_by_player = table.layout is BY_PLAYER
    if is_by_player and not roles & {"partner", "pair"}:
        doubts["no column says who met whom"] = [
            name_columns("for the partner's id", "partner"),
            name_columns("for the pair's number in the round", "pair"),
        ]
    elif is_by_player and not roles & {"partner", "round"}:
        doubts["a pair's number needs its round"] = [name_columns("", "round")]
    has_outcome = roles & {"reply", "guess"} or ("success" in roles and "topic" not in roles)
    if not has_outcome and ("role" in roles or not is_by_player):
        ways = [name_columns("for the object that the hearer chose", "guess")]
        if not is_by_player:
            ways.append(name_columns("for the hearer's word, if both name at once", "reply"))
        doubts["it needs the hearer's answer"] = ways
    if is_by_player and "role" not in roles and roles & {"guess", "abstained"}:
        doubts["no column says which player spoke"] = [name_columns("", "role")]
    if "topic" not in roles and "context" in roles:
        doubts["a log with a column context needs a column topic"] = [name_columns("", "topic")]
    return doubts


def log_table(source: Source, columns: Columns) -> Table:
    """The log's cells, once every column has a role or is ignored."""
    given = checked_columns(columns, dict.fromkeys([*BY_MEETING.keys, *BY_PLAYER.keys]))
    layout = _layout_of(source, given)
    refuse_other_keys(source.path, given, layout.keys)
    table = parse_table(source, layout, given)
    if "role" in table and not any(table["role"]):  # oTree writes it for every game
        table.roles.setdefault("ignore", []).extend(table.roles.pop("role"))
    unknown = [place for place in table.unused if not table.headings or table.headings[place]]
    ways, instead = [], []
    if len(unknown) == 1:
        kept = [*table.names_of("keep"), table.name(unknown[0])]
        ways.append(answer("if it describes groups", keep=kept))
    if layout is BY_MEETING and "speaker" not in table:
        instead.append(name_columns("if it has a row for each player", "player", "partner"))
    doubts = _about_needed_columns(table), table.about_unknown(unknown, *ways)
    table.require(*doubts, instead=instead)
    if "'" in source.text and (source.text.startswith('"') or "sizes" in table):  # as we write it
        table.cells = table.cells.map(unescaped).astype(object)
    return table


def _objects_in_view(cells: tuple[str, ...], topics: Collection[str], marks: str) -> list[str]:
    """From a column for each object, or from one cell. Each cell may have its own separator."""
    first, *others = cells
    if others or first in topics:
        return list(filter(None, cells))
    if (members := literal_list(first)) is not None:
        return members
    first = without_brackets(first)
    parts = re.split(marks, first) if re.search("[;,|]", first) else first.split()
    return list(filter(None, map(str.strip, parts)))


def _missing_names(table: Table, log: pd.DataFrame) -> set[str]:
    """The spellings of no answer."""
    if "sizes" in table:  # a model's words are all real
        table.given = {"no_answer": ["none"]} | table.given
    in_view = [table.cells[place] for place in table.roles.get("context", ())]
    found = first_lines([*(cells for _, cells in log.items()), *in_view])
    words = first_lines(cells for _, cells in log.filter(WORD_COLUMNS).items())
    return table.missing(found, "no_answer", filter(_MAYBE_NO_ANSWER.fullmatch, words))


def _contexts(table: Table, topics: set[str], missing: set[str]) -> pd.Series:
    """A tuple of objects for each row."""
    marks = ";" if any(re.search("[,|]", topic) for topic in topics) else "[;,|]"
    rows = list(table.cells[table.roles["context"]].itertuples(index=False, name=None))
    objects = {
        cells: tuple(name for name in _objects_in_view(cells, topics, marks) if name not in missing)
        for cells in set(rows)
    }
    return pd.Series([objects[cells] for cells in rows], table.cells.index, object)


def _named_columns(table: Table) -> pd.DataFrame:
    """With one spelling for each name, and an empty cell for none."""
    roles = [role for kind in (*_KINDS_OF_NAMES, MODEL_COLUMNS) for role in kind if role in table]
    log = pd.DataFrame({role: table[role] for role in roles}, dtype=object)
    missing = _missing_names(table, log)
    log = log.mask(log.isin(missing), "")
    kinds = [[log[role] for role in kind if role in log] for kind in _KINDS_OF_NAMES]
    lines = list(map(first_lines, kinds))
    if "context" in table:
        log["context"] = _contexts(table, set(log["topic"]), missing)
        lines[-1] = first_lines([*kinds[-1], log["context"].drop_duplicates().explode().dropna()])
    spellings = table.same_names(*lines)
    for columns, names in zip(kinds, spellings, strict=True):
        log = log.assign(**{column.name: respelled(column, names) for column in columns})
    if "context" in table and (objects := spellings[-1]):
        log["context"] = log["context"].map(lambda seen: tuple(objects.get(o, o) for o in seen))
    return log


def _rounds(table: Table, groups: pd.Series) -> pd.Series:
    """From 1."""
    cells = table["round"]
    if choice(table.given, "rounds", ["named"]):
        table.refuse(cells == "", "the round is empty")
        return cells.groupby(groups).transform(lambda own: own.factorize()[0] + 1).astype(int)
    if odd := [cell for cell in cells.unique() if cell and not are_numbers([cell])]:
        table.refuse(
            cells == odd[0],
            f"round is {odd[0]!r}",
            Answer("columns", None, "write a whole number, such as 3"),
            answer(
                "if rounds have names or ids, and the rows are in playing order", rounds="named"
            ),
        )
    rounds = pd.Series(table.numbers("round", cells, whole=True), cells.index)
    table.refuse((rounds < 0) | (rounds > 10**15), "a round is a whole number, from 0 or 1")
    return rounds.astype(int) + int(rounds.min() == 0)


def typed_columns(table: Table) -> tuple[pd.DataFrame, list[str]]:
    """A column for each role, indexed by line; and those of them that describe populations."""
    log = _named_columns(table)
    if "group" not in log:
        log["group"] = "1"
    labels = ["condition"] if "condition" in log else []
    for place in table.roles.get("keep", ()):
        name = table.name(place)
        if plain(name) in map(plain, [*BY_MEETING.roles, *table.layout.roles]):
            raise table.ask(f"{name} is the name of a role: rename the column to keep it")
        log[name] = table.cells[place].map(without_point)
        labels.append(name)
    for role in ("group", "speaker", "hearer", "player", *labels):
        if role in table or role in labels:
            table.refuse(log[role] == "", f"the {role} is empty")
    for name in labels:
        differs = log[name] != log.groupby("group")[name].transform("first")
        table.refuse(differs, f"{name} changes within a group")
    log = log.assign(**{role: table.flags(role) for role in _FLAGS if role in table})
    if "episode" in table:
        log["episode"] = table.numbers("episode", table["episode"])
    if "round" in table:
        log["round"] = _rounds(table, log["group"])
    elif "rounds" in table.given:
        raise table.ask("rounds in `columns` describes a column", name_columns("", "round"))
    return log, labels
