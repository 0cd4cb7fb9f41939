"""Lists of contacts: a time and two people in each row."""

import re
from pathlib import Path

import pandas as pd

from lexicon_abm._io.cells import DATE, MISSING, are_numbers, are_times, parse_dates
from lexicon_abm._io.columns import Columns, Given, advice, checked_columns
from lexicon_abm._io.rows import BLANKS, SEPARATORS
from lexicon_abm._io.table_files import Layout, Table, parse_table
from lexicon_abm._io.text_files import file_error, read_text, tell
from lexicon_abm.networks.contacts import DIRECTED, UNDIRECTED
from lexicon_abm.networks.formats import link_lists
from lexicon_abm.networks.formats.link_lists import SOURCES, TARGETS, TIMES, shared
from lexicon_abm.networks.formats.listing import refuse_look_alikes, settle_direction

CONTACTS = Layout(
    {
        "time": TIMES,
        "i": ["i", *SOURCES, "person1", "a", "u"],
        "j": ["j", *TARGETS, "person2", "b", "v"],
    },
    link_lists.DIRECTION_HEADINGS,
    ranked=["t"],  # SocioPatterns repeats it as DateTime
    several=["time"],
    is_list=True,
    comments_with=SEPARATORS + BLANKS,
)
CONTACT_KEYS = (*CONTACTS.keys, "dates", "nobody")
_MEMORY_PER_BYTE = 40


def _roles_by_format(table: Table, is_konect: bool) -> dict[str, list[int]]:
    cells = table.cells
    if is_konect:
        return {"time": [3], "i": [0], "j": [1]} if 3 in cells else {}
    if (time := link_lists.time_place(cells)) is None:
        return {}
    i, j = (1, 2) if time == 0 else (0, 1)
    # Further columns are safe to pass over where they can be neither the time nor a person.
    are_people = are_numbers(set(cells[i])) or shared(cells[i], cells[j])
    for _, other in cells.iloc[:, 3:].items():
        is_time = are_times(set(other) - MISSING)
        if is_time or not are_people or shared(other, cells[i]) or shared(other, cells[j]):
            return {}
    return {"time": [time], "i": [i], "j": [j]}


def _is_somebody(table: Table, given: Given) -> pd.Series:
    """Which rows have two people. Loggers write -1 or NA where a device saw no other."""
    people = pd.concat([table["i"], table["j"]])
    lines = dict(zip(people, people.index, strict=True))
    nobody = {"" if name == "empty" else name for name in given.get("nobody", ()) if name != "none"}
    if "" in lines.keys() - nobody:
        cause = f"this contact lacks one of its two people: add {advice(nobody='empty')}"
        raise file_error(table.path, lines[""], f"{cause} to leave out such rows")
    refuse_look_alikes(table.path, lines)
    odd = sorted(
        name for name in lines if name in MISSING - {""} or re.fullmatch(r"-[0-9.]+", name)
    )
    if odd and given.get("nobody", ["empty"]) == ["empty"]:
        raise table.ask(
            f"{', '.join(odd[:10])} may mean nobody: add {advice(nobody=odd[:10])} to leave out "
            f"those rows, or {advice(nobody='none')} if they are people"
        )
    if absent := sorted(nobody - lines.keys()):
        raise table.ask(f"no person is called {absent[0]!r}: correct nobody in `columns`")
    return ~(table["i"].isin(nobody) | table["j"].isin(nobody))


def read_contacts(
    path: str | Path, *, directed: bool | None = None, columns: Columns = None
) -> pd.DataFrame:
    """The contacts in a file, gzipped or not, as a table of `time`, `i` and `j` for `contacts`.

    With `directed`, i speaks, and the columns are `speaker` and `hearer`. `columns` says what the
    file does not, as in "time=3, i=caller, j=callee". Dates become seconds since 1970.
    """
    path, given = Path(path), checked_columns(columns, CONTACT_KEYS)
    text = read_text(path, _MEMORY_PER_BYTE)
    preamble = link_lists.read_preamble(path, text)
    table = parse_table(path, text, CONTACTS, given)
    link_lists.check_whole(table, preamble)
    if not (table.headings or table.roles):
        table.roles = _roles_by_format(table, preamble.konect is not None)
    table.cells = table.cells[_is_somebody(table.require(), given)]
    by_format = None if preamble.konect is None else preamble.directed
    stated = {by_format if one is None else one for one in link_lists.directions(table)}
    if len(stated) != 1:
        mixed = "only some contacts are directed: make all alike"
        raise file_error(path, None, mixed if stated else "no contact has two people")
    directed = settle_direction(path, stated, directed)
    cells = table["time"]
    is_dated = any(map(DATE.fullmatch, set(cells)))
    times = parse_dates(path, cells, given) if is_dated else table.numbers("the time", cells)
    first, last = (cells.iloc[times.index(end(times))] for end in (min, max))
    counts = f"{len(times):,} contacts of {len({*table['i'], *table['j']}):,} people"
    how = f"{table.describe()}; times {first} to {last}"
    tell(path, f"{counts} ({'directed' if directed else 'undirected'})", how)
    lists = times, list(table["i"]), list(table["j"])
    return pd.DataFrame(dict(zip(DIRECTED if directed else UNDIRECTED, lists, strict=True)))
