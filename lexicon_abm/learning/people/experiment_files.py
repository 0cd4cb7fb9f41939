"""Experiments from a spreadsheet, or from a bare list of trials."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from lexicon_abm._io.cells.names import MISSING, without_point
from lexicon_abm._io.cells.numbers import NUMBER, TRUTH, are_numbers, parse_numbers
from lexicon_abm._io.columns import Columns, Layout, checked_columns, plain
from lexicon_abm._io.file_errors import Answer, Doubts, answer, file_error, name_columns
from lexicon_abm._io.table import Table
from lexicon_abm._io.table_files import FileOrFrame, has_header, open_source, parse_table
from lexicon_abm._io.text_files import tell
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.corpora.text import NO_OBJECTS, object_name, objects_in
from lexicon_abm.learning.people.experiment import ROUNDING, Condition, Experiment, Item, fault_of

_TRIALS = Layout(
    {
        "words": ("words", "word", "utterance"),
        "objects": ("objects", "object", "referents", "pictures"),
    },
    {
        "condition": ("condition", "conditions", "cond", "group"),
        "participant": ("participant", "participant id"),
        "phase": ("phase", "trial type", "type", "stage"),
        "trial": ("trial", "trial number"),
        "answer": ("answer", "target", "correct object", "correct answer"),
        "foils": ("foils", "foil"),
        "accuracy": ("accuracy", "acc", "proportion correct", "mean accuracy"),
        "percent": ("accuracy (%)", "accuracy %", "% correct", "percent correct", "correct (%)"),
        "n": ("n",),
        "keep": (),
    },
    several=["words", "objects", "foils", "condition", "keep"],
    is_list=True,
    options=["names", "decimal"],
)
_PEOPLE = re.compile(r"(participant|subject|subj|ppt|pid)(id)?")
# Remarks, and what PsychoPy notes of its loops and clocks.
_BOOKKEEPING = re.compile(
    r"(?i)notes?|comments?|remarks?|rt|thisRow\.t|.*\.(this(Rep|Trial)?N|thisIndex|started|stopped|rt)"
)
_OF_A_TRIAL = ("words", "objects", "foils", "answer", "accuracy", "percent")
_TRAINING = ("train", "study", "learn", "expos")
_TEST = "test"


@dataclass
class _Draft:
    name: str
    participant: str | None = None
    said: list[list[str]] = field(default_factory=list)
    seen: list[list[str]] = field(default_factory=list)
    items: dict[int, Item] = field(default_factory=dict)
    """By line."""
    trial: float | None = None

    def finish(self, path: Path) -> Condition:
        words, objects = ({name for row in side for name in row} for side in (self.said, self.seen))
        who = f"condition {self.name!r}"
        if self.participant:
            who = f"participant {self.participant!r} in {who}"
        if not (words and objects):
            cause = f"{who} has no training trial with words and objects"
            raise file_error(path, min(self.items, default=None), cause)
        for line, item in self.items.items():
            if item.word in words and not (item.answer or item.word in objects):
                cause = f"no object is spelled {item.word!r}: name its own in a column 'answer'"
                raise file_error(path, line, cause)
            self.items[line] = item = item._replace(answer=item.answer or item.word)
            if fault := fault_of(item, words, objects):
                raise file_error(path, line, fault)
        training = Corpus.of_tokens(self.said, self.seen)
        unasked = [Item(word, word) for word in training.words.names if word in objects]
        if not (self.items or unasked):
            cause = f"{who} tests nothing: add rows with a word and its answer"
            raise file_error(path, None, cause)
        return Condition(
            self.name, training, list(self.items.values()) or unasked, self.participant
        )


def _filled(table: Table, role: str) -> pd.Series:
    cells = table[role] if role in table else pd.Series([], dtype=object)
    return cells[(cells.str.strip("-") != "") & ~cells.isin(NO_OBJECTS)]


def _numbers(table: Table, role: str, *, whole: bool = False) -> dict[int, float]:
    """The filled cells of a column, by line."""
    cells = _filled(table, role)
    return dict(zip(cells.index, table.numbers(role, cells, whole=whole), strict=True))


def _shares(table: Table, role: str) -> dict[int, float]:
    """Likewise, from 0 to 1. Three decimals, as in 0,125 or 1,000, group no thousands here."""
    cells = _filled(table, role)
    if role == "accuracy":
        cells = cells.map(
            lambda cell: f"{TRUTH[cell.lower()]:d}" if cell.lower() in TRUTH else cell
        )
    texts = [re.sub(r"^(\d*),", r"\1.", cell.removesuffix("%").strip()) for cell in cells]
    numbers = parse_numbers(table.path, role, texts, cells.index.tolist())
    return {
        line: number / 100 if cell.endswith("%") or role == "percent" else number
        for (line, cell), number in zip(cells.items(), numbers, strict=True)
    }


def _accuracies(table: Table) -> dict[int, float]:
    percents, shares = _shares(table, "percent"), _shares(table, "accuracy")
    if any(abs(percents[line] - shares[line]) > ROUNDING for line in percents.keys() & shares):
        either = (answer(ignore=table.names_of(role)) for role in ("accuracy", "percent"))
        raise table.ask("two columns disagree on the accuracy", *either)
    return percents | shares


def _is_test(path: Path, line: int, phase: str, has_result: bool) -> bool:
    if phase and not phase.casefold().startswith((*_TRAINING, _TEST)):
        raise file_error(path, line, f"the phase is {phase!r}: write train or test")
    if has_result and phase.casefold().startswith(_TRAINING):
        raise file_error(path, line, "a training trial has an answer or an accuracy: clear it")
    return has_result or phase.casefold().startswith(_TEST)


def _about_other_columns(table: Table) -> Doubts:
    """Any column that tells trials apart could change who hears what, or what is asked."""
    of_a_trial = [at for role in _OF_A_TRIAL for at in table.roles.get(role, ())]
    is_trial = ~table.cells[of_a_trial].isin({*MISSING, "-"}).all(axis=1)
    others = []
    for place in table.unused:
        cells, heading = table.cells[place], table.headings[place] if table.headings else None
        is_row_number = heading == "" and cells.is_unique and are_numbers(cells)
        is_bookkeeping = is_row_number or _BOOKKEEPING.fullmatch(heading or "")
        if cells[(cells != "") | is_trial].nunique() > 1 and not is_bookkeeping:
            others.append(place)

    def adding(place: int, role: str, when: str = "") -> Answer:
        return answer(when or f"for {role}", **{role: [*table.names_of(role), table.name(place)]})

    doubts: dict[str, Sequence[Answer]] = {}
    apart = "if it tells apart people or groups with trials of their own"
    if people := [place for place in others if _PEOPLE.fullmatch(plain(table.name(place)))][:1]:
        others.remove(place := people[0])
        ways = [adding(place, "condition", apart)]
        if "participant" not in table:
            ways.insert(0, adding(place, "participant", "for a row for each one's trial"))
        doubts["there are several participants"] = ways
    ways = []
    if len(others) == 1 and all(role in table for role in _TRIALS.required):
        free = [role for role in ("accuracy", "answer", "phase", "trial") if role not in table]
        ways = [adding(others[0], role) for role in (*free, "foils", "words", "objects")]
        ways = [
            adding(others[0], "condition", apart),
            *ways,
            adding(others[0], "keep", "for folds"),
        ]
    return doubts | {**table.about_unknown(others, *ways, are_all=not people)}


def _kept_columns(table: Table) -> dict[int, dict[str, str]]:
    """By line. An empty cell repeats the one above, as a condition's does."""
    cells = table.cells[table.roles.get("keep", [])].rename(columns=table.name)
    if taken := [name for name in cells if name in (*_TRIALS.roles, "word", "alternatives")]:
        raise table.ask(f"{taken[0]} is the name of a role: rename the column to keep it")
    cells = cells.map(without_point)
    return dict(cells.replace("", None).ffill().to_dict("index"))


def _from_table(table: Table) -> list[_Draft]:
    path, lines = table.path, table.cells.index
    phases, answers = (
        list(table[role]) if role in table else [""] * len(lines) for role in ("phase", "answer")
    )
    said, seen, foils = ([*objects_in(table, role)] for role in ("words", "objects", "foils"))
    accuracy = _accuracies(table)
    is_trial = [
        any(row) for row in zip(said, seen, foils, answers, lines.isin(accuracy), strict=True)
    ]
    trials, counts = _numbers(table, "trial"), _numbers(table, "n", whole=True)
    kept = _kept_columns(table)
    drafts: dict[tuple[str, str | None], _Draft] = {}
    labels = table.cells[table.roles.get("condition", [])].map(without_point)
    if has_people := "participant" in table:
        (labels["participant"],) = table.names("participant")
    groups = labels.to_numpy().tolist()
    group = [""] * len(groups[0])
    for row, line in enumerate(lines):
        # A merged cell is saved in its first row.
        group = [cell or above for cell, above in zip(groups[row], group, strict=True)]
        if not is_trial[row]:
            continue
        *parts, person = group if has_people else [*group, None]
        if person == "":
            raise file_error(path, line, "the participant is empty: each has their own training")
        name = " / ".join(filter(None, parts)) or path.stem
        draft = drafts.setdefault((object_name(name) or name, person), _Draft(name, person))
        correct = "" if answers[row] in NO_OBJECTS else object_name(answers[row])
        if _is_test(path, line, phases[row], bool(correct or foils[row]) or line in accuracy):
            if len(said[row]) != 1:
                raise file_error(path, line, f"a test trial has one word, not {len(said[row])}")
            is_marked = correct or foils[row] or "phase" in table
            if not is_marked and draft.said and len(draft.said[-1]) == 1 < len(draft.said[0]):
                cause = "the trial above may be a test that lacks its accuracy"
                raise file_error(path, line, f"{cause}: add a column phase, with train or test")
            offered = seen[row]
            if foils[row]:
                offered = list(dict.fromkeys([*offered, correct or said[row][0], *foils[row]]))
            n: Any = counts.get(line)
            if "n" in table and line in accuracy and n is None:
                raise file_error(path, line, "n is empty: write how many answers there were")
            results = accuracy.get(line), n, kept.get(line)
            draft.items[line] = Item(said[row][0], correct, tuple(offered), *results)
            continue
        trial = trials.get(line, draft.trial if trials else None)
        if draft.items or (trial is not None and draft.trial is not None and trial < draft.trial):
            cause = "a test trial" if draft.items else "a trial with a higher number"
            raise file_error(path, line, f"training follows {cause}: put the rows in their order")
        if trial is None or trial != draft.trial:
            draft.said.append([])
            draft.seen.append([])
        draft.said[-1] += said[row]
        draft.seen[-1] += seen[row]
        draft.trial = trial
    return list(drafts.values())


def _is_pandas_header(line: str, n_zeros: int) -> bool:
    """It heads columns without names 0, 1, 2, and has an empty cell above the rows' numbers."""
    found = re.match(r"([,;\t]?)0[,;\t]1\b", line)
    return bool(found and (found[1] or n_zeros == 1))


def _from_list(path: Path, text: str) -> _Draft:
    """Refuses what may be a table, in which a line would hold both words and objects."""
    rows = {n: row for n, row in enumerate(text.split("\n"), 1) if not row.lstrip().startswith("#")}
    listed = ((n, [*filter(None, map(object_name, re.split(r"[\s,;|]+", rows[n])))]) for n in rows)
    trials = {line: names for line, names in listed if names}
    counts = Counter(name for names in trials.values() for name in set(names))
    headings = {name for names in _TRIALS.roles.values() for name in names} - {"n"}
    for place, (line, names) in enumerate(trials.items()):
        once = [name for name in names if counts[name] == 1 and not NUMBER.fullmatch(name)]
        is_apart = place < 3 and 2 * len(once) > len(names) and max(counts.values()) > 1
        has_cells = re.search(r"[,;|\t]", rows[line].strip()) and re.search(r"\w +\w", rows[line])
        is_pandas_header = place == 0 and _is_pandas_header(rows[line], counts["0"])
        if (
            is_pandas_header
            or is_apart
            or has_cells
            or headings.intersection(names)
            or len({*names}) < len(names)
        ):
            shown = " / ".join(rows[line].strip()[:60] for line in list(trials)[:3])
            cause = (
                "this is no trial of a bare list, which has no header or title, and where each "
                f"word stands once for itself and its object (it begins {shown})"
            )
            how = "for a table, with a heading or a number for each ?, and + between several"
            raise file_error(path, line, cause, name_columns(how, "words", "objects"))
    return _Draft(path.stem, said=list(trials.values()), seen=list(trials.values()))


def read_experiment(path: FileOrFrame, *, columns: Columns = None) -> Experiment:
    """Read an experiment from a table with a row for each trial, each condition's training first.

    - `words`, `objects`: what was said and shown, written as a corpus's objects are. A test trial
      has one word, and offers all of its condition's objects if it names none. An object that was
      never trained cannot be offered.
    - `answer`: a test trial's correct object; optional where word and object are spelled alike.
    - `accuracy`: the share of people who were right, as 0.81, 0,81 or 81%, or as 81 under `accuracy
      (%)` or the role `percent`. A single answer is 1 or 0, or TRUE or FALSE.
    - `foils`, optional: the wrong objects that a test trial offers beside its answer.
    - `n`, optional: the number of answers behind the accuracy.
    - `participant`, optional. Each person then has their own training rows.
    - `condition`, optional. An empty cell repeats the one above.
    - `phase`: train or test. Without it, a row with an answer or an accuracy is a test trial. It is
      needed where a test trial without an accuracy could pass for the last of training.
    - `trial`, optional: training rows with one number are one trial.

    Any other column that differs between rows needs a role, `ignore`, or `keep` (for folds), except
    row numbers, `notes`, `comments`, `rt` and PsychoPy's counters and clocks. Rows without words,
    objects or results are passed over.

    A bare list also works, with no header and a trial such as `1 4 7` on each line, where word 4
    names object 4 and no pair comes twice. Each word is then tested against all objects.

    Args:
        path: The file, or a DataFrame.
        columns: What the headings do not say, as in "accuracy=score, condition=group+age".
    """
    given, source = checked_columns(columns, _TRIALS.keys), open_source(path)
    path, text, _ = source
    either = [Layout({role: names}) for role, names in _TRIALS.required.items()]
    if given or not text or any(has_header(source, one, {}) for one in (_TRIALS, *either)):
        table = parse_table(source, _TRIALS, given)
        table.require(_about_other_columns(table))
        drafts, how = _from_table(table), table.describe()
    else:
        drafts, how = [_from_list(path, text)], "a bare list, in which each word names its object"
    conditions = [draft.finish(path) for draft in drafts]
    n_trials = sum(len(one.training) for one in conditions)
    n_items = sum(len(one.items) for one in conditions)
    experiment = Experiment(conditions)
    tell(
        path,
        f"{n_trials:,} training trials and {n_items:,} items",
        f"{how}; conditions: {len({one.name for one in conditions}):,}",
    )
    return experiment
