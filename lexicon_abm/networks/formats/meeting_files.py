"""Lists of meetings: a row for each meeting, or for each of its members."""

import re
from collections.abc import Mapping, Sequence

from lexicon_abm._io.cells.lists import literal_list
from lexicon_abm._io.cells.names import MISSING
from lexicon_abm._io.columns import (
    ALL_OTHERS,
    Columns,
    Given,
    Layout,
    checked_columns,
    plain,
    refuse_other_keys,
)
from lexicon_abm._io.file_errors import answer, file_error
from lexicon_abm._io.rows import BLANKS, COMMENT, SEPARATORS
from lexicon_abm._io.table import Table
from lexicon_abm._io.table_files import FileOrFrame, Source, has_header, open_source, parse_table
from lexicon_abm._io.text_files import tell
from lexicon_abm._utils.plurals import counted
from lexicon_abm.networks.formats.meeting_json import from_json, is_json
from lexicon_abm.networks.formats.meeting_lines import WHEN, members_by_line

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
_COMMENTS_AT_THE_TOP = re.compile(r"\A(?:[ \t]*(?:[#%].*)?\n)*")
_PART_OF_A_LIST = re.compile(r"[\[({][^\])}]*|[^\[({]*[\])}]")  # with one bracket

Groups = Mapping[int, Sequence[str]]
"""Each meeting's members, by its first line."""


def _from_members(table: Table) -> Groups:
    table.refuse(table["meeting"].isin(MISSING), "this row names no meeting")
    (meetings,), members = table.names("meeting"), table["member"]
    for place in table.unused if table.headings else ():
        name, cells = table.name(place), table.cells[place]
        if plain(name) in WHEN:
            table.refuse(
                cells != cells.groupby(meetings).transform("first"),
                f"this meeting has a row with another {name} above",
                answer("if they are two meetings", meeting=[name, *table.names_of("meeting")]),
                answer("if they are one", ignore=name),
            )
    groups: dict[int, list[str]] = {}
    first_line: dict[str, int] = {}
    for line, meeting, member in zip(members.index, meetings, members, strict=True):
        groups.setdefault(first_line.setdefault(meeting, line), []).append(member)
    return groups


def _from_columns(table: Table) -> Groups:
    """One column has a list in each cell, and several have a name in each."""
    places, cells = table.roles["members"], table["members"]
    has_both = cells.str.contains(",") & cells.str.contains(";")
    if places[1:]:
        rows = table.cells[places].to_numpy().tolist()
    elif any(literal_list(cell) is None for cell in cells[has_both]):  # as "Lopez, Ana; Kim, Ben"
        is_odd = ~cells.str.fullmatch(r"([^,;]+,[^,;]+(;|$))*")
        table.refuse(is_odd, "names could be separated by commas or semicolons: use one of them")
        rows = cells.str.split(";")
    else:
        rows = table.lists("members")
    return {line: [*map(str.strip, row)] for line, row in zip(cells.index, rows, strict=True)}


def _groups_in(source: Source, given: Given) -> tuple[Groups, Table]:
    # No comment is a header. Under one, a line that begins with # may be a row.
    headed = source._replace(
        text=_COMMENTS_AT_THE_TOP.sub(lambda top: "\n" * top[0].count("\n"), source.text)
    )
    bare = source._replace(text=COMMENT.sub("", source.text))
    is_told = bool(given.keys() & {"members", *_BY_MEMBER.required})
    if given.keys() & _BY_MEMBER.required or (not is_told and has_header(bare, _BY_MEMBER, {})):
        refuse_other_keys(source.path, given, _BY_MEMBER.keys)
        table = parse_table(headed, _BY_MEMBER, given).require()
        return _from_members(table), table
    has_columns = given.get("members", [ALL_OTHERS]) != [ALL_OTHERS]
    if has_columns or (not is_told and has_header(bare, _BY_MEETING, {})):
        table = parse_table(headed, _BY_MEETING, given).require()
        return _from_columns(table), table
    return members_by_line(bare, _BY_MEETING, given)


def says_it_lists_meetings(source: Source) -> bool:
    """By being JSON, or by its headings."""
    bare = source._replace(text=COMMENT.sub("", source.text))
    first_line = bare.text.lstrip().partition("\n")[0]
    return (
        is_json(source)
        or any(has_header(bare, layout, {}) for layout in (_BY_MEMBER, _BY_MEETING))
        or bool(re.search(r"(?i)\b(member|participant)[ _.]?\d", first_line))
    )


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
    - JSON: the Hypergraph Interchange Format (HIF), or those rows as lists or objects, in one list
      or with one on each line.

    Names are text, and empty cells and `NA` are nobody. Groups of one are left out, and counted in
    the line that says what was read. Dates, labels and weights do not affect the game.

    Args:
        path: The file, or a DataFrame.
        columns: What the file does not say, as in "members=guests" or "meeting=day, member=who".
            The other keys are `nobody`, as in `read_contacts`, and those of all readers.
    """
    given = checked_columns(columns, dict.fromkeys([*_BY_MEMBER.keys, *_BY_MEETING.keys]))
    source = open_source(path)
    groups, table = _groups_in(from_json(source), given)
    found: dict[str, int] = {}
    for line, cells in groups.items():
        for name in cells:
            found.setdefault(name, line)
    if part := next(filter(_PART_OF_A_LIST.fullmatch, found), None):
        cause = f"{part!r} has one bracket, as if it were part of a list: remove the brackets"
        raise file_error(source.path, found[part], cause)
    nobody = table.missing(found, "nobody")
    (names,) = table.same_names({name: at for name, at in found.items() if name not in nobody})
    meetings = []
    for line, cells in groups.items():
        members = [names.get(cell, cell) for cell in cells if cell not in nobody]
        if len(set(members)) < len(members):
            cause = f"a group has each of its members once, unlike {' '.join(members)[:200]!r}"
            raise file_error(source.path, line, cause)
        if len(members) > 1:
            meetings.append(members)
    if not meetings:
        raise table.ask("it has no groups of two or more")
    how = f"the first is {', '.join(meetings[0])}"
    how = f"{table.describe()}; {how}" if table.roles.keys() - {"ignore"} else how
    if n_alone := len(groups) - len(meetings):
        how += f"; groups of fewer than two, which are left out: {n_alone:,}"
    people = {name for members in meetings for name in members}
    tell(source.path, f"{counted(len(meetings), 'group')} of {len(people):,} people", how)
    return meetings
