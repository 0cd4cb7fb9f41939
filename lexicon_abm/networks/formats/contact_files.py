"""Lists of contacts: a time and two people in each row."""

import re

import pandas as pd

from lexicon_abm._io.cells.dates import DATE
from lexicon_abm._io.cells.names import first_lines, respelled
from lexicon_abm._io.columns import Columns, Layout, checked_columns, plain
from lexicon_abm._io.file_errors import Answer, answer, file_error
from lexicon_abm._io.rows import BLANKS, SEPARATORS
from lexicon_abm._io.table import Table
from lexicon_abm._io.table_files import FileOrFrame, fitting_formats, open_source, parse_table
from lexicon_abm._io.text_files import tell
from lexicon_abm._utils.plurals import counted
from lexicon_abm.networks.contacts import DIRECTED, UNDIRECTED
from lexicon_abm.networks.formats import link_lists
from lexicon_abm.networks.formats.link_lists import SOURCES, TARGETS, TIMES
from lexicon_abm.networks.formats.listing import settle_direction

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
    formats={
        "sociopatterns": ["time i j", "time i j - -"],
        "snap": ["i j time"],
    },
    options=["dates", "nobody", "names", "decimal"],
)
_MEMORY_PER_BYTE = 40
_NOBODY = re.compile(r"-[0-9.]*|\?|None|null|NULL")
_PERIODS = ("day", "weekday", "week", "month", "year", "session", "wave")


def _keep_contacts_of_two(table: Table) -> list[list[str]]:
    """Drop the rows that lack a person, and return the two columns of the others' names.

    Loggers write -1 or NA where a device saw no other.
    """
    people = first_lines([table["i"], table["j"]])
    if "" in people and "empty" not in table.given.get("nobody", ()):
        leave_out = answer("to leave out such rows", nobody="empty")
        raise table.ask("this contact lacks one of its two people", leave_out, line=people[""])
    nobody = table.missing(people, "nobody", filter(_NOBODY.fullmatch, people), sure=())
    if nobody & people.keys():
        table.cells = table.cells[~(table["i"].isin(nobody) | table["j"].isin(nobody))]
    (names,) = table.same_names({name: at for name, at in people.items() if name not in nobody})
    return [respelled(table[end], names).tolist() for end in "ij"]


def _times(table: Table) -> pd.Series:
    times, cells = table.times("time"), table["time"]
    for name in map(table.name, table.unused):
        if plain(name) not in _PERIODS:
            continue
        periods = table.cells[table.headings.index(name)]
        spans = times.groupby(periods).agg(["min", "max"]).sort_values(["min", "max"])
        is_time_of_day = ":" in cells.iloc[0][:3]
        if len(spans) > 1 and (is_time_of_day or (spans["min"] < spans["max"].shift()).any()):
            joined = answer(time=[name, *table.names_of("time")])
            is_dated = is_time_of_day and DATE.fullmatch(periods.iloc[0])
            raise table.ask(
                f"its times may start again with each {name}",
                joined if is_dated else Answer("columns", None, "write times that run on"),
                answer(f"to play all as one {name}", ignore=name),
            )
    return times


def read_contacts(
    path: FileOrFrame, *, directed: bool | None = None, columns: Columns = None
) -> pd.DataFrame:
    """Read a list of contacts, as a table of `time`, `i` and `j` for the setting `contacts`.

    A header names the columns, in any order: `time`, `t`, `timestamp` or `date`, and `i j`, `source
    target`, `sender recipient` or the like. People are text. Other columns are ignored, and so are
    lines that begin with `#` or `%`, unless one could be a row, which is refused.

    KONECT's lists (`i j weight time`) are told by their first line, and each row is one contact,
    whatever its weight. Any other list without a header needs `format=sociopatterns` (`time i j`,
    and perhaps two classes), `format=snap` (`i j time`), or its columns' numbers.

    Dates become seconds since 1970, in UTC if they have no time zone, and times of day alone become
    seconds since midnight. These cases need an entry in `columns`:

    - The date and the clock in two columns: `time=date+clock`.
    - Ambiguous dates: `dates=day-first`, `dates=month-first` or `dates=year-first`.
    - Times that may start again with each `day`, `week`, `session` or the like: `time=day+time` if
      the days are dates, or `ignore=day` for one period.
    - `NA`, `None`, `null`, `?`, `-`, a negative number or an empty cell as a person: `nobody=-1+NA`
      or `nobody=empty` leaves out those rows, and `nobody=none` keeps them as people.

    Args:
        path: The file, or a DataFrame.
        directed: Whether `i` speaks; the columns are then `speaker` and `hearer`. By default the
            file says, by those two headings, a column `directed` or `Type`, or KONECT's `% asym`.
        columns: What the file does not say, as in "time=3, i=caller, j=callee". The keys are
            `time`, `i`, `j`, `type`, `directed`, `format`, `dates`, `nobody`, and those of all
            readers.
    """
    given, source = checked_columns(columns, CONTACTS.keys), open_source(path, _MEMORY_PER_BYTE)
    path, preamble = source.path, link_lists.read_preamble(source)
    table = parse_table(source, CONTACTS, given)
    link_lists.check_whole(table, preamble)
    if preamble.konect is not None and not (table.headings or table.roles):
        table.roles = {"time": [3], "i": [0], "j": [1]} if 3 in table.cells else {}
    table.require(instead=fitting_formats(table))
    i, j = _keep_contacts_of_two(table)
    by_format = None if preamble.konect is None else preamble.directed
    stated = {by_format if one is None else one for one in link_lists.directions(table)}
    if len(stated) != 1:
        mixed = "only some contacts are directed: make all alike"
        raise file_error(path, None, mixed if stated else "no contact has two people")
    directed = settle_direction(path, stated, directed)
    if directed is None:
        directed = [plain(table.names_of(end)[0]) for end in "ij"] == DIRECTED[1:]
    times = _times(table)
    first, last = table["time"][[times.idxmin(), times.idxmax()]]
    counts = f"{counted(len(times), 'contact')} of {len({*i, *j}):,} people"
    how = f"{table.describe()}; times {first} to {last}"
    tell(path, f"{counts} ({'directed' if directed else 'undirected'})", how)
    names = DIRECTED if directed else UNDIRECTED
    return pd.DataFrame(dict(zip(names, (times.to_numpy(), i, j), strict=True)))
