"""Lists of meetings: a row for each meeting, or for each of its members."""

import re
from itertools import islice
from pathlib import Path

from lexicon_abm._io import frames
from lexicon_abm._io.cells.dates import DATE
from lexicon_abm._io.cells.lists import SEPARATOR
from lexicon_abm._io.cells.names import (
    MISSING,
)
from lexicon_abm._io.cells.numbers import are_numbers
from lexicon_abm._io.columns import (
    ALL_OTHERS,
    Columns,
    Given,
    Layout,
    checked_columns,
    refuse_other_keys,
)
from lexicon_abm._io.file_errors import answer, file_error
from lexicon_abm._io.headers import told_header
from lexicon_abm._io.rows import (
    BLANKS,
    COMMENT,
    SEPARATORS,
    Rows,
    drop_told_title,
    split_rows,
    stated_separator,
)
from lexicon_abm._io.table import Table
from lexicon_abm._io.table_files import (
    FileOrFrame,
    Source,
    has_header,
    open_source,
    parse_table,
    table_of,
)
from lexicon_abm._io.text_files import tell
from lexicon_abm.networks.formats import meeting_json

_OPTIONS = ("nobody", "names")
_BY_MEMBER = Layout(
    {
        "meeting": ("meeting", "meeting id", "edge", "edge id", "hyperedge", "event", "group"),
        "member": ("member", "node", "node id", "person", "participant", "attendee", "agent"),
    },
    several=["meeting"],
    is_list=True,
    comments_with=SEPARATORS + BLANKS,
    options=_OPTIONS,
)
_BY_MEETING = Layout(
    {"members": ("members", "attendees", "participants", "nodes")},
    several=["members"],
    comments_with=SEPARATORS,
    options=_OPTIONS,
)
_NUMBERED_HEADING = re.compile(r"(?i)(member|person|agent|node|participant|name)[ _.]?\d+")
_WEEKDAY = re.compile(r"(?i)(mon|tues|wednes|thurs|fri|satur|sun)day")
_ROWS_CHECKED = 100

Groups = dict[int, list[str]]
"""Each meeting's members, by its first line."""


def _from_members(table: Table) -> Groups:
    table.refuse(table["meeting"].isin(MISSING), "this row names no meeting")
    (meetings,), members = table.names("meeting"), table["member"]
    groups: Groups = {}
    first_line: dict[str, int] = {}
    for line, meeting, member in zip(members.index, meetings, members, strict=True):
        groups.setdefault(first_line.setdefault(meeting, line), []).append(member)
    return groups


def _from_columns(table: Table) -> Groups:
    """One column has a list in each cell, and several have a name in each."""
    places = table.roles["members"]
    cells = table.cells[places].to_numpy().tolist() if places[1:] else table.lists("members")
    return {
        line: [*map(str.strip, row)] for line, row in zip(table.cells.index, cells, strict=True)
    }


def _separator(path: Path, text: str) -> str:
    bare = "\n".join(line.strip(" \t") for line in re.sub(r'"[^"]*"', "name", text).split("\n"))
    marks = [mark for mark in SEPARATORS if mark in bare]
    if len(marks) > 1:
        either = " or ".join(map(repr, marks))
        cause = f"names could be separated by {either}: use one, and quote names that hold another"
        raise file_error(path, None, cause)
    return marks[0] if marks else BLANKS


def _has_header(source: Source, rows: Rows, given: Given) -> bool:
    """Raises if the first row has none of the names below, though those repeat or are numbers."""
    (line, first), *others = rows.items()
    if told := told_header(_BY_MEETING, given):
        return told == "yes"
    counting = tuple(map(str, range(len(first))))
    is_pandas = first[1:] and first == ("", *counting[:-1])
    if is_pandas or any(map(_NUMBERED_HEADING.fullmatch, first)):
        return True
    names = [cell for cell in first if cell not in MISSING]
    below = [cell for _, row in others for cell in row if cell not in MISSING]
    stands_out = len(set(below)) < len(below) or are_numbers(below) != are_numbers(names)
    is_padded = any(row[-1] in MISSING or row[-1].endswith(".0") for row in rows.values())
    is_apart = below and stands_out and set(names).isdisjoint(below)
    if is_apart or not first[0] or (is_padded and first == counting):
        raise file_error(
            source.path,
            line,
            f"{' '.join(first)[:200]!r} could be a header, a title or a group",
            answer("if it is a header", header="yes"),
            answer("if it is a title", title="yes"),
            answer("if it is a group", header="no"),
        )
    return False


def _require_no_labels(top: Table, rows: Rows, place: int) -> None:
    """Ask if this column, the first that is read, may say which meeting it is and not who came."""
    firsts = [row[place] for row in rows.values() if row[place:]]
    rest = [cell for row in rows.values() for cell in row[place + 1 :] if cell not in MISSING]
    parts = [part.strip() for part in SEPARATOR.split(",".join(rest))]
    is_repeated = len({*firsts, *parts}) < len(firsts) + len(parts)
    is_apart = len(rows) > 2 and len({*firsts}) > 1 and is_repeated and {*firsts}.isdisjoint(parts)
    if is_apart or all(map(_WEEKDAY.fullmatch, firsts)):
        _ask_about_column(top, place)
    for place in top.unused:
        if any(map(DATE.fullmatch, top.cells[place])):
            _ask_about_column(top, place)


def _ask_about_column(top: Table, place: int) -> None:
    name, others = top.name(place), [top.name(at) for at in top.unused if at != place]
    ways = [answer("if so", ignore=name)]
    if len(others) == 1:
        is_listed = any(map(SEPARATOR.search, top.cells[top.unused].to_numpy().flat))
        ways = [answer("if each row has one member", meeting=name, member=others)]
        ways = [answer("if each cell lists members", members=others)] if is_listed else ways
    ways.append(answer("if all are people", members=ALL_OTHERS))
    raise top.ask(f"the column {name} may hold labels of meetings, and not people", *ways)


def _from_lines(source: Source, given: Given) -> tuple[Groups, Table]:
    """Rows of any lengths, and their first ones as a table. Every cell is a member."""
    path, text, frame = source
    if frame is None:
        text = COMMENT.sub("", text)
        stated = stated_separator(text)
        rows = split_rows(path, text, 1 if stated else 0, stated or _separator(path, text))
        drop_told_title(rows, _BY_MEETING, given)
        is_headed = bool(rows) and _has_header(source, rows, given)
    else:
        rows = frames.rows_of(frame)
        is_headed = 0 in rows
    first_rows = dict(islice(rows.items(), _ROWS_CHECKED))
    width = max(map(len, first_rows.values()), default=0)
    first_rows = {line: row + ("",) * (width - len(row)) for line, row in first_rows.items()}
    header = {"header": ["yes" if is_headed else "no"]}
    top = table_of(source, first_rows, ",", _BY_MEETING, given | header | {"members": []})
    if is_headed:
        del rows[next(iter(rows))]
        is_numbered = any(map(_NUMBERED_HEADING.fullmatch, top.headings))
        for place in top.unused:
            heading = top.headings[place]
            if not heading or (is_numbered and not _NUMBERED_HEADING.fullmatch(heading)):
                top.roles.setdefault("ignore", []).append(place)
    if top.unused and "members" not in given:
        _require_no_labels(top, rows, top.unused[0])
    if ignored := top.roles.get("ignore"):
        rows = {
            n: tuple(c for at, c in enumerate(row) if at not in ignored) for n, row in rows.items()
        }
    return {line: list(row) for line, row in rows.items()}, top


def _groups_in(source: Source, given: Given) -> tuple[Groups, Table]:
    is_told = bool(given.keys() & {"members", *_BY_MEMBER.required})
    if given.keys() & _BY_MEMBER.required or (not is_told and has_header(source, _BY_MEMBER, {})):
        refuse_other_keys(source.path, given, _BY_MEMBER.keys)
        table = parse_table(source, _BY_MEMBER, given).require()
        return _from_members(table), table
    if given.get("members", [ALL_OTHERS]) != [ALL_OTHERS] or (
        not is_told and has_header(source, _BY_MEETING, {})
    ):
        table = parse_table(source, _BY_MEETING, given).require()
        return _from_columns(table), table
    return _from_lines(source, given)


def read_meetings(path: FileOrFrame, *, columns: Columns = None) -> list[list[str]]:
    """Read a list of groups, for the setting `meetings`.

    These layouts are read:

    - A meeting on each line, with its members between spaces, tabs, commas or semicolons. Lines
      that begin with # or % are comments. A header such as `member1,member2` is recognised. A first
      line that could be another header, or a column that could hold dates or labels, is asked
      about: `ignore=1` leaves out the first cell of each line, and `members=*` keeps all.
    - A row for each meeting, with a list in a column `members`, `attendees` or `participants`.
    - A row for each member, under `meeting` (or `edge`, `event`, `group`) and `member` (or `node`,
      `person`, `participant`).
    - JSON: a list of lists, a list on each line, or the Hypergraph Interchange Format (HIF).

    Names are text, and empty cells and `NA` are nobody. Groups of one are left out, and counted in
    the line that says what was read. Dates, labels and weights do not affect the game.

    Args:
        path: The file, or a DataFrame.
        columns: What the file does not say, as in "members=guests" or "meeting=day, member=who".
            The other keys are `nobody`, as in `read_contacts`, and those of all readers.
    """
    given = checked_columns(columns, dict.fromkeys([*_BY_MEMBER.keys, *_BY_MEETING.keys]))
    source = open_source(path)
    if source.text and (frame := meeting_json.as_frame(source)) is not None:
        source = Source(source.path, frame=frame)
    groups, table = _groups_in(source, given)
    found = {name: line for line in reversed(groups) for name in groups[line]}
    found = dict(sorted(found.items(), key=lambda entry: entry[1]))
    nobody = table.missing(found, "nobody")
    (names,) = table.same_names({name: at for name, at in found.items() if name not in nobody})
    meetings = []
    for line, cells in groups.items():
        members = [names.get(cell, cell) for cell in cells if cell not in nobody]
        if len(set(members)) < len(members):
            cause = f"a group has each of its members once, unlike {' '.join(members)[:200]!r}"
            raise file_error(source.path, line, cause)
        meetings += [members] * (len(members) > 1)
    if not meetings:
        raise table.ask("it has no groups of two or more")
    how = f"the first is {', '.join(meetings[0])}"
    how = f"{table.describe()}; {how}" if table.roles.keys() - {"ignore"} else how
    if n_alone := len(groups) - len(meetings):
        how += f"; groups of fewer than two, which are left out: {n_alone:,}"
    people = {name for members in meetings for name in members}
    tell(source.path, f"{len(meetings):,} groups of {len(people):,} people", how)
    return meetings
