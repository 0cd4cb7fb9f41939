"""Experiments from a spreadsheet, or from a bare list of trials."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lexicon_abm._io.cells.names import MISSING, without_point
from lexicon_abm._io.cells.numbers import NUMBER, are_numbers
from lexicon_abm._io.columns import (
    Columns,
    Given,
    Layout,
    checked_columns,
    plain,
    refuse_other_keys,
)
from lexicon_abm._io.file_errors import Answer, Doubts, FileError, answer, file_error, name_columns
from lexicon_abm._io.table import Table
from lexicon_abm._io.table_files import FileOrFrame, Source, has_header, open_source, parse_table
from lexicon_abm._io.text_files import tell
from lexicon_abm.learning.choices.data import Choices
from lexicon_abm.learning.choices.files import choices_in
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.corpora.text import NO_OBJECTS, object_name, objects_in
from lexicon_abm.learning.people import cells
from lexicon_abm.learning.people.experiment import Condition, Experiment, Item, fault_of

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
_CHOSEN = {"chosen": ("chosen", "guess", "choice", "chosen object")}
_CHOICES = replace(
    _TRIALS,
    required={**_TRIALS.required, "participant": _TRIALS.optional["participant"]},
    optional={
        **{role: one for role, one in _TRIALS.optional.items() if role not in ("participant", "n")},
        **_CHOSEN,
        "asked": ("asked", "word asked"),
        "scored": ("scored",),
        "lab": ("lab", "laboratory"),
        "experiment": ("experiment",),
    },
)
_PEOPLE = re.compile(r"(participant|subject|subj|ppt|pid)(id)?")
# Remarks, and what PsychoPy notes of its loops and clocks.
_BOOKKEEPING = re.compile(
    r"(?i)notes?|comments?|remarks?|rt|thisRow\.t|.*\.(this(Rep|Trial)?N|thisIndex|started|stopped|rt)"
)
_OF_A_TRIAL = ("words", "objects", "foils", "answer", "accuracy", "percent")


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


def _about_other_columns(table: Table) -> Doubts:
    """Any column that tells trials apart could change who hears what, or what is asked."""
    of_a_trial = [at for role in _OF_A_TRIAL for at in table.roles.get(role, ())]
    is_trial = ~table.cells[of_a_trial].isin({*MISSING, "-"}).all(axis=1)
    others = []
    for place in table.unused:
        column, heading = table.cells[place], table.headings[place] if table.headings else None
        is_row_number = heading == "" and column.is_unique and are_numbers(column)
        is_bookkeeping = is_row_number or _BOOKKEEPING.fullmatch(heading or "")
        if column[(column != "") | is_trial].nunique() > 1 and not is_bookkeeping:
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
        roles = ["accuracy", "answer", "phase", "trial", *["chosen"] * ("participant" in table)]
        free = [role for role in roles if role not in table]
        ways = [adding(others[0], role) for role in (*free, "foils", "words", "objects")]
        ways = [
            adding(others[0], "condition", apart),
            *ways,
            adding(others[0], "keep", "for folds"),
        ]
    return doubts | {**table.about_unknown(others, *ways, are_all=not people)}


def _from_table(table: Table) -> list[_Draft]:
    path, lines = table.path, table.cells.index
    phases, answers = (
        list(table[role]) if role in table else [""] * len(lines) for role in ("phase", "answer")
    )
    said, seen, foils = ([*objects_in(table, role)] for role in ("words", "objects", "foils"))
    accuracy = cells.accuracies(table)
    is_trial = [
        any(row) for row in zip(said, seen, foils, answers, lines.isin(accuracy), strict=True)
    ]
    trials, counts = cells.numbers(table, "trial"), cells.numbers(table, "n", whole=True)
    kept = cells.kept_columns(table, taken=[*_TRIALS.roles, "word", "alternatives"])
    kept = kept.ffill().to_dict("index")  # an empty cell repeats the one above, as in a condition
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
        if cells.is_test(path, line, phases[row], bool(correct or foils[row]) or line in accuracy):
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


def _needs_a_sequence(table: Table) -> bool:
    """Whether it has people's single answers, and training after a test or a new object in one."""
    if "participant" not in table or "n" in table:
        return False
    if not (results := cells.accuracies(table)) or {*results.values()} - {0, 1}:
        return False
    roles = [*table.roles["participant"], *table.roles.get("condition", ())]
    labels = table.cells[roles].mask(table.cells[roles] == "").ffill().fillna("")
    tested: set[tuple[str, ...]] = set()
    seen: dict[tuple[str, ...], set[str]] = {}
    names = (objects_in(table, role) for role in ("objects", "foils", "answer"))
    phases = table["phase"] if "phase" in table else [""] * len(labels)
    for (line, *who), phase, *parts in zip(labels.itertuples(), phases, *names, strict=False):
        shown, known = {*parts[0], *parts[1]}, seen.setdefault(tuple(who), set())
        if line in results or parts[1] or parts[2] or cells.is_test(table.path, line, phase):
            tested.add(tuple(who))
            if not shown <= known:
                return True
        elif shown and tuple(who) in tested:
            return True
        known |= shown
    return False


def _table_of_choices(source: Source, given: Given) -> Table:
    refuse_other_keys(source.path, given, _CHOICES.keys)
    # These tell people apart, so they have their role even if they are only kept for folds.
    kept = [name for name in given.get("keep", []) if plain(name) not in ("lab", "experiment")]
    others = {key: names for key, names in (given | {"keep": kept}).items() if names}
    return parse_table(source, _CHOICES, others)


def _read_choices(source: Source, given: Given) -> Choices:
    table = _table_of_choices(source, given)
    choices = choices_in(table.require(_about_other_columns(table)))
    tell(source.path, choices.counts_in_words(), table.describe())
    return choices


def _has_choices(source: Source, given: Given) -> bool:
    if given.keys() - _TRIALS.keys:
        return True
    if "n" in given or not has_header(source, Layout(_CHOSEN), {}):
        return False
    table = _table_of_choices(source, given)
    values = {*table["chosen"]} if "chosen" in table else set()
    # Beside accuracies, one value in every row only describes the task.
    return bool(values - MISSING) and (len(values) > 1 or "accuracy" not in table)


def read_experiment(path: FileOrFrame, *, columns: Columns = None) -> Any:
    """Read an experiment from a table with a row for each trial, each condition's training first.

    - `words`, `objects`: what was said and shown, written as a corpus's objects are. A test trial
      has one word, and offers all of its condition's objects if it names none.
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

    That gives an `Experiment`. A table with a column `chosen` gives `Choices`, and so does one of
    single answers in which training follows a test, or a test offers a new object. It needs a
    `participant`, with each one's rows in their order, and the `objects` of every row:

    - `chosen`: the object that the person chose, on any trial. It is empty on a passive trial, or
      for "don't know" if the row has `asked`. In a phase without any choice, an `accuracy` of 1 or
      0 is scored instead, as the probability of the answer or of all the others.
    - `asked`: the word that they were asked about; by default the only word. Several questions on
      one trial have a row each, with one `trial` number.
    - `phase`, optional. Phases may alternate, and without it all is training.
    - `scored`, optional: FALSE for a choice that a learner is only told.
    - `lab`, `experiment`, `condition`, optional. A learner's memory starts afresh with each. An
      empty cell repeats the one above, but a participant's first row needs its condition.

    Any other column that differs between rows needs a role, `ignore`, or `keep` (for folds), except
    row numbers, `notes`, `comments`, `rt` and PsychoPy's counters and clocks. Rows without words,
    objects or results are passed over.

    A bare list also works, with no header and a trial such as `1 4 7` on each line, where word 4
    names object 4 and no pair comes twice. Each word is then tested against all objects.

    Args:
        path: The file, or a DataFrame.
        columns: What the headings do not say, as in "accuracy=score, condition=group+age".
    """
    given, source = (
        checked_columns(columns, dict.fromkeys(_TRIALS.keys + _CHOICES.keys)),
        open_source(path),
    )
    if _has_choices(source, given):
        return _read_choices(source, given)
    path, text, _ = source
    either = [Layout({role: names}) for role, names in _TRIALS.required.items()]
    if given or not text or any(has_header(source, one, {}) for one in (_TRIALS, *either)):
        table = parse_table(source, _TRIALS, given)
        table.require(_about_other_columns(table))
        try:
            conditions, how = [one.finish(path) for one in _from_table(table)], table.describe()
        except FileError:
            if _needs_a_sequence(table):
                return _read_choices(source, given)
            raise
    else:
        conditions = [_from_list(path, text).finish(path)]
        how = "a bare list, in which each word names its object"
    n_trials = sum(len(one.training) for one in conditions)
    n_items = sum(len(one.items) for one in conditions)
    experiment = Experiment(conditions)
    tell(
        path,
        f"{n_trials:,} training trials and {n_items:,} items",
        f"{how}; conditions: {len({one.name for one in conditions}):,}",
    )
    return experiment
